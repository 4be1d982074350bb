//! Which tasks a run takes, and how they are scored.

use serde_json::json;

use super::fixture::*;
use crate::support::{Scratch, repository};

const BRIEF: &str = "--rounds 1 --proposals 1 --repeats 1";

#[test]
fn a_skipped_task_is_in_no_split_and_stays_out_when_the_run_resumes() {
    let scratch = tasks(&[]);
    scratch.write("tasks/a2/task.toml", "[[steps]]\nname = 'one'");
    scratch.write("tasks/b2/tests/test.sh", "echo no number >/logs/verifier/reward.txt");
    scratch.run(&command(BRIEF)).assert_refused("harbor run -p tasks/a2");
    let flags = format!("{BRIEF} --skip-unsupported");
    let (_, report) = evolve(&scratch, &flags);
    assert_eq!(report["split"]["held_in"], json!(["a1", "b1"]));
    assert!(report["skipped"][1]["reason"].as_str().unwrap().contains("It holds `no number`"));
    assert_eq!(trail(&evolve(&scratch, &flags).1), trail(&report));
}

#[test]
fn a_split_is_drawn_from_the_tasks_that_can_run_and_a_named_one_is_never_refilled() {
    let scratch = tasks(&[]);
    for name in ["a1", "a2", "guard"] {
        scratch.write(&format!("tasks/{name}/task.toml"), "verifier.env.A = '${NOT_GIVEN}'");
    }
    let line = format!("roundpen evolve --tasks tasks {SCRIPTED} --out run --dry-run --json");
    scratch.run(&line).assert_refused("tasks a1, a2, guard: it asks for this machine's NOT_GIVEN");
    for seed in 0..4 {
        let report = scratch.run(&format!("{line} --skip-unsupported --seed {seed}")).report();
        let drawn = json!([report["split"]["held_in"], report["split"]["held_out"]]);
        assert!([json!([["b1"], ["b2"]]), json!([["b2"], ["b1"]])].contains(&drawn), "{drawn}");
    }
    let emptied = scratch.run(&format!("{line} --skip-unsupported --held-out guard"));
    emptied.assert_refused("every task of the held-out split is skipped");
}

#[test]
fn an_edit_is_promoted_on_the_examples_with_separate_verifiers() {
    let scratch = Scratch::with("proposal", text(EXECUTION, "HABIT_A"));
    scratch.run(&format!("cp -R '{}' tasks", repository("examples/verifier-tasks").display()));
    let evolve = |flags: &str| {
        let model = "--model 'cmd:sh data/evolve/knows_solutions.sh'";
        let split = "--tasks tasks --held-out drain-queue --force-build --confirmations 2";
        scratch.run(&format!("roundpen evolve {split} {model} {BRIEF} --out run --json {flags}"))
    };
    // Left alone, tidy-contacts has a reward of 0.25.
    let report = evolve("--pass-at 0.25").report();
    assert_trail(&report, &[("r1-p1", "promoted", "")]);
    assert_eq!(report["rounds"][0]["held_in"]["passes"], 1);
    evolve("").assert_refused("--pass-at was 0.25");
}

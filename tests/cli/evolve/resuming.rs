use serde_json::json;

use super::fixture::*;
use crate::support::Scratch;

const FLAGS: &str = "--proposals 2 --repeats 1 --retries 0 --test final";

fn two_rounds_of_edits() -> Scratch {
    let scratch = tasks(&[
        ("1", text(EXECUTION, "HABIT_A")),
        ("2", text(BOOTSTRAP, "Look.")),
        ("1-later", text(VERIFICATION, "HABIT_B")),
        ("2-later", text(BOOTSTRAP, "Look.")),
    ]);
    write_task(&scratch, "final", "has HABIT_A && has HABIT_B");
    scratch
}

fn asked(scratch: &Scratch) -> usize {
    std::fs::read(scratch.path("asked")).unwrap().len()
}

#[test]
fn a_run_that_is_stopped_in_any_way_ends_as_an_undisturbed_one_and_repeats_nothing() {
    let calm = two_rounds_of_edits();
    let (_, undisturbed) = evolve(&calm, &format!("{FLAGS} --rounds 2"));
    assert_eq!(undisturbed["lineage"], json!(["start", "r1-p1", "r2-p1"]));
    assert_eq!(candidate(&undisturbed, "r2-p2")["reason"], "it repeats r1-p2");

    let scratch = two_rounds_of_edits();
    let line = format!("echo $$ > pid; {}", command(&format!("{FLAGS} --rounds 2 --parallel 1")));
    // A trial's file is written once, when it ends.
    let finished = || scratch.run("find run/trajectories -name '*.json' -exec ls -i {} +").stdout;
    let mut lost = 0;
    let mut before = String::new();
    // Within a trial, among the labels, between the proposals, and in validation.
    for (call, signal) in [(4, "KILL"), (14, "KILL"), (18, "INT"), (30, "KILL")] {
        scratch.write("mishap", format!("{call} kill -{signal} $(cat pid); sleep 2\n"));
        assert_eq!(scratch.shell(&line).output().unwrap().status.code(), None);
        let now = finished();
        assert!(before.lines().all(|trial| now.contains(trial.trim())), "{before}{now}");
        (before, lost) = (now, lost + 1);
    }
    assert_eq!(asked(&scratch), 30);

    scratch.write("mishap", "50 echo the provider is down >&2\n");
    scratch.run(&line).assert_refused("the same command resumes");
    lost += asked(&scratch) - 49;
    std::fs::remove_file(scratch.path("mishap")).unwrap();

    let (status, spent) = evolve(&scratch, &format!("{FLAGS} --rounds 2 --max-calls 100"));
    assert_eq!(
        (status, &spent["stop"], &spent["usage"]["calls"]),
        (0, &json!("budget"), &json!(100))
    );
    let harness = || std::fs::read_to_string(scratch.path("run/harness.py")).unwrap();
    assert_eq!(harness(), candidate(&spent, "r1-p1")["source"]);
    assert_eq!(spent["test"], json!([]));

    let (status, resumed) = evolve(&scratch, &format!("{FLAGS} --rounds 2"));
    assert_eq!((status, trail(&resumed)), (0, trail(&undisturbed)));
    assert_eq!(asked(&scratch), asked(&calm) + lost);
    assert_eq!(harness(), candidate(&resumed, "r2-p1")["source"]);
    let now = finished();
    assert!(before.lines().all(|trial| now.contains(trial.trim())), "{before}{now}");
}

#[test]
fn a_run_is_not_resumed_with_settings_that_change_what_its_scores_mean() {
    let scratch = tasks(&[]);
    assert_eq!(evolve(&scratch, "--max-calls 1").0, 1);
    for (flags, words) in [
        ("--repeats 3", "--repeats was 2, and is now 3"),
        ("--paper", "--paper was false"),
        ("--confirmations 4", "--confirmations was 2"),
        ("--test b2", "the split of b2 was \"held-in\", and is now \"test\""),
        ("--max-turns 5", "--max-turns was 100"),
        ("--fuel 1s", "--fuel was"),
    ] {
        scratch.run(&command(flags)).assert_refused(words);
    }
    scratch.run(&command("").replace("cmd:sh", "cmd:sh -u")).assert_refused("--model was");
    scratch.write("tasks/a1/instruction.md", "Something else.");
    scratch.run(&command("")).assert_refused("the hash of a1 was");
    assert_eq!(asked(&scratch), 1);
}

#[test]
fn tasks_that_cannot_be_scored_stop_the_run_before_any_call() {
    let scratch = tasks(&[]);
    scratch.run("for test in tasks/*/tests/test.sh; do echo true > $test; done");
    scratch.run(&command("--repeats 1")).assert_refused("guard: it cannot be scored");
    assert!(!scratch.path("run").exists() && !scratch.path("asked").exists());
}

#[test]
fn a_task_that_cannot_be_set_up_is_found_before_the_run_begins_even_in_the_test_split() {
    let scratch = tasks(&[]);
    scratch.write("tasks/b2/task.toml", "metadata.roundpen.programs = []");
    scratch.write("tasks/b2/environment/Dockerfile", "FROM debian:bookworm-slim\nRUN exit 7\n");
    scratch.run(&command("--test b2")).assert_refused("task b2: RUN exit 7 failed");
    assert!(!scratch.path("run").exists() && !scratch.path("asked").exists());
}

#[test]
fn a_harness_that_the_user_has_edited_is_kept_when_the_run_goes_on() {
    let scratch = tasks(&[]);
    let resume_after = |edit: &str| {
        scratch.run(edit);
        evolve(&scratch, "--rounds 1 --proposals 1 --repeats 1");
        scratch.run("cat run/edited-*.py").stdout
    };
    assert_eq!(resume_after("true"), "");
    assert_eq!(resume_after(r"sed -i 's/$/\r/' run/harness.py"), "");
    assert_eq!(resume_after("echo mine >run/harness.py"), "mine\n");
}

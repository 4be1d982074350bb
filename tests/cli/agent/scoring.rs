//! Which reward counts, and tasks that give none.

use super::*;

const SEVERAL: &str = r#"echo '{"speed": 0.8, "style": 0.2}' >/logs/verifier/reward.json"#;

fn stage(test: &str) -> Stage {
    let stage = Stage::new(&[]);
    stage.write("tasks/t/tests/test.sh", test);
    stage
}

/// How many of five trials were run, with one call each.
fn paid_trials(stage: &Stage) -> (usize, Value) {
    let report = stage.run(&format!("{AGENT} --repeats 5 --parallel 1 --out run --json")).report();
    (stage.read("asked").lines().count(), report)
}

#[test]
fn the_user_chooses_which_reward_counts_and_what_passes() {
    let stage = stage(SEVERAL);
    for (flags, reward, passed) in [
        ("--reward-key speed", 0.8, false),
        ("--reward-key speed --pass-at 0.8", 0.8, true),
        ("--reward-key style --pass-at 0.8", 0.2, false),
        ("--reward-key style --pass-at -1", 0.2, true),
    ] {
        let report = stage.run(&format!("{AGENT} --json {flags}")).report();
        let trial = &report["tasks"][0]["results"][0];
        assert_eq!((&trial["reward"], &trial["passed"]), (&json!(reward), &json!(passed)));
        assert_eq!(trial["rewards"], json!({ "speed": 0.8, "style": 0.2 }));
    }
    stage.run(&format!("{AGENT} --pass-at nan")).assert_refused("expected a number");

    stage.agent("--reward-key speed --pass-at 0.5");
    assert_has(&stage.run("roundpen show run t/1").stdout, "a pass takes 0.5");
    stage.run(&format!("{AGENT} --out run --reward-key speed")).assert_refused("--pass-at was 0.5");
}

#[test]
fn tests_that_run_out_of_time_pass_at_no_threshold() {
    let stage = stage("sleep 1000");
    stage.write("tasks/t/task.toml", "metadata.roundpen.programs = []\nverifier.timeout_sec = 0.1");
    assert_eq!(stage.agent("--pass-at 0")["passed"], 0);
}

#[test]
fn a_task_that_can_never_be_scored_is_paid_for_once_even_across_a_resume() {
    let stage = stage(SEVERAL);
    for _ in 0..2 {
        let (paid, report) = paid_trials(&stage);
        assert_eq!((paid, &report["trials"], &report["errors"]), (1, &json!(5), &json!(5)));
        let why = report["tasks"][0]["errors"][4].as_str().unwrap();
        assert_has(why, "it cannot be scored");
        assert_has(
            why,
            r#"`{"speed": 0.8, "style": 0.2}`; --reward-key can choose among speed, style"#,
        );
    }
}

#[test]
fn a_task_that_gives_a_reward_only_on_success_keeps_its_trials_if_its_solution_shows_that() {
    let test = "[ -e /app/done ] && echo 1 >/logs/verifier/reward.txt";
    assert_eq!(paid_trials(&stage(test)).0, 5);
    let unsolved = stage(test);
    unsolved.run("rm -r tasks/t/solution");
    let (paid, report) = paid_trials(&unsolved);
    assert_eq!((paid, &report["trials"], &report["unscored"]), (2, &json!(5), &json!(5)));
}

#[test]
fn an_agent_that_breaks_the_tests_is_not_spared_its_other_trials() {
    let stage = stage("[ -e notes.md ] && echo 0 >/logs/verifier/reward.txt");
    stage.write("replies/1", execute("rm notes.md"));
    assert_eq!(paid_trials(&stage).1["unscored"], 5);
}

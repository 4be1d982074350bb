//! Resuming, replaying and interrupting.

use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::*;

fn asked(stage: &Stage) -> String {
    stage.read("asked").trim().replace('\n', " ")
}

#[test]
fn a_spent_budget_stops_the_batch_and_resuming_repeats_no_trial_and_no_call() {
    let stage = Stage::new(&[execute("echo same"), execute("touch done")]);
    let flags = "--out run --repeats 2 --parallel 1";
    stage.run(&format!("{AGENT} {flags} --max-calls 5")).assert_refused("after 1 of 2 trials");
    let report = stage.agent("--repeats 2");
    assert_eq!(report["passed"], 2);
    assert_eq!(stage.agent("--repeats 2"), report);
    assert_eq!(asked(&stage), "t/1#1 t/1#2 t/1#3 t/2#1 t/2#2 t/2#3");
    stage.run(&format!("{AGENT} {flags} --max-turns 9")).assert_refused("--max-turns was 100");

    stage.write("tasks/t/tests/test.sh", "echo 0 >/logs/verifier/reward.txt");
    assert_eq!(stage.agent("")["passed"], 0);
}

#[test]
fn recorded_replies_are_set_aside_from_where_a_resumed_trial_goes_differently() {
    let random = execute("od -An -N8 -tx8 /dev/urandom");
    let stage = Stage::new(&[execute("true"), random, execute("false"), execute("false")]);
    stage.run(&format!("{AGENT} --out run --max-calls 4")).assert_refused("budget");
    stage.write("replies/3", execute("touch done"));
    stage.write("replies/4", "Done.");
    assert_eq!(stage.agent("")["passed"], 1);
    assert_eq!(asked(&stage), "t/1#1 t/1#2 t/1#3 t/1#4 t/1#3 t/1#4");

    let calls = stage.run("roundpen export run").reports();
    let keys = Vec::from_iter(calls.iter().map(|call| call["request"]["key"].as_str().unwrap()));
    assert_eq!(keys, ["t/1#1", "t/1#2", "t/1#3~3", "t/1#4~3", "t/1#3", "t/1#4"]);
    let replayed = stage.run("roundpen agent --tasks tasks --model replay:run --json").report();
    assert_eq!((&replayed["passed"], &replayed["usage"]["calls"]), (&json!(1), &json!(4)));
}

#[test]
fn a_replay_gives_the_same_trajectory_and_each_output_is_recorded_once() {
    let job = call("task", json!({ "description": "Help." }));
    let mut replies =
        vec![job, execute("touch done"), "Helped.".into(), execute("expr 4000 + 242")];
    replies.extend(vec![execute("true"); 6]);
    let stage = Stage::new(&replies);
    let flags = "--repeats 3 --harness data/agents/marked.py";
    assert_eq!(stage.agent(flags)["passed"], 3);
    let ran =
        stage.run(&format!("roundpen agent --tasks tasks --model replay:run --out again {flags}"));
    assert_has(&ran.stdout, "Passed 3 of 3");
    assert_eq!(stage.trajectory("again")["steps"], stage.trajectory("run")["steps"]);
    assert_eq!(stage.run("roundpen export run").stdout.matches(r#""4242\n""#).count(), 3);
}

#[test]
fn a_signal_leaves_no_process_and_no_failed_trial() {
    for signal in [Signal::INT, Signal::TERM] {
        let name = format!("sleep 9{}{}", std::process::id(), signal.as_raw());
        let stage = Stage::new(&[execute(&format!("{name} & {name}"))]);
        let sleepers = || {
            let processes = std::fs::read_dir("/proc").unwrap().flatten();
            let lines = processes.flat_map(|it| std::fs::read_to_string(it.path().join("cmdline")));
            lines.filter(|line| line.replace('\0', " ").trim() == name).count()
        };
        let mut child = stage.shell(&format!("exec {AGENT} --out run")).spawn().unwrap();
        while sleepers() < 2 {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(20));
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!(sleepers(), 0);
        assert!(!stage.path("run/trajectories").exists());
    }
}

#[test]
fn a_run_adds_no_trial_of_a_task_under_another_engine() {
    let stage = Stage::new(&[execute("touch done")]);
    stage.agent("--engine bubblewrap");
    // It only has to answer, since no trial may start.
    stage.write("bin/docker", "#!/bin/sh\n");
    let resume = |repeats: u32| {
        let flags = format!("--out run --engine docker --repeats {repeats}");
        stage.run(&format!("chmod +x bin/docker; PATH=\"$PWD/bin:$PATH\" {AGENT} {flags}"))
    };
    assert_has(&resume(1).stdout, "Passed 1 of 1");
    resume(2).assert_refused("has trials of t under bubblewrap, and would add some under docker");
    assert_eq!(stage.agent("--repeats 2")["passed"], 2);
}

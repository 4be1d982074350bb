//! `roundpen agent`, with real shells and verifiers. The model is scripted.

mod harness_commands;
mod losses;
mod reasoning;
mod runs;
mod scoring;
mod tools;
mod unsupported;
mod verifiers;

use std::ops::Deref;

use serde_json::{Value, json};

use crate::support::*;

pub const AGENT: &str = "roundpen agent --tasks tasks --model 'cmd:sh data/agents/scripted.sh'";
const TEST: &str = "[ -e /app/done ] && r=1; echo ${r-0} >/logs/verifier/reward.txt; echo checked";

/// A folder with the task `t`, which is to create /app/done, and a script for the model.
pub struct Stage(Scratch);

impl Stage {
    pub fn new(replies: &[String]) -> Self {
        let stage = Self(Scratch::new());
        stage.add_task("t");
        for (turn, reply) in (1..).zip(replies) {
            stage.write(&format!("replies/{turn}"), reply);
        }
        stage
    }

    pub fn add_task(&self, name: &str) {
        let settings =
            "[metadata.roundpen]\nprograms = []\n[environment]\nnetwork_mode = 'no-network'";
        for (file, text) in [
            ("task.toml", settings),
            ("instruction.md", "Finish.\n"),
            (
                "environment/Dockerfile",
                "FROM debian:bookworm-slim\nWORKDIR /app\nCOPY notes.md .\n",
            ),
            ("environment/notes.md", "\u{feff}MEMORY\r\n"),
            ("solution/solve.sh", "touch /app/done"),
            ("tests/test.sh", TEST),
        ] {
            self.write(&format!("tasks/{name}/{file}"), text);
        }
    }

    /// The report of a run, kept in `run`, in which every trial was scored.
    #[track_caller]
    pub fn agent(&self, flags: &str) -> Value {
        let ran = self.run(&format!("{AGENT} --out run --json {flags}"));
        assert_eq!(ran.status, 0, "{ran:?}");
        ran.report()
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn prompt(&self, turn: u32) -> String {
        self.read(&format!("prompts/t/1/{turn}"))
    }

    pub fn trajectory(&self, run: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{run}/trajectories/t/1.json"))).unwrap()
    }

    /// What each of the main agent's tool calls gave.
    pub fn outputs(&self) -> Vec<String> {
        let trajectory = self.trajectory("run");
        let steps = trajectory["steps"].as_array().unwrap().iter();
        let results = steps.filter_map(|step| step["observation"]["results"].as_array()).flatten();
        results.map(|result| result["content"].as_str().unwrap().into()).collect()
    }
}

impl Deref for Stage {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

pub fn call(name: &str, arguments: Value) -> String {
    format!("<tool_call>{}</tool_call>", json!({ "name": name, "arguments": arguments }))
}

pub fn execute(command: &str) -> String {
    call("execute", json!({ "command": command }))
}

/// How the first trial ended.
pub fn end(report: &Value) -> &Value {
    &report["tasks"][0]["results"][0]["end"]
}

#[track_caller]
pub fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "wanted {words:?}: {text}");
}

#[test]
fn pass_rates_are_reported_for_each_task_and_each_trial_starts_afresh() {
    let stage = Stage::new(&[execute("mkdir once && touch done")]);
    stage.add_task("u");
    stage.write("tasks/u/tests/test.sh", "echo 0.5 >/logs/verifier/reward.txt");
    let report = stage.agent("--repeats 2 --parallel 2");
    assert_eq!((&report["pass_rate"], &report["trials"]), (&json!(0.5), &json!(4)));
    assert_eq!(report["usage"]["calls"], 8);
    let [t, u] = [&report["tasks"][0], &report["tasks"][1]];
    assert_eq!(
        (&t["passed"], &t["results"][1]["verifier_output"]),
        (&json!(2), &json!("checked\n"))
    );
    assert_eq!((&u["passed"], &u["results"][0]["reward"]), (&json!(0), &json!(0.5)));
    let text = stage.run(&format!("{AGENT} --task u")).stdout;
    assert!(text.starts_with("1 task\nPassed 0 of 1 trial.\n  Pass rate       0.0% "), "{text}");
    assert_has(&text, "   2 calls, ");
    assert_has(&text, "  u      0.0%        0        1    fail\n");
}

#[test]
fn an_oracle_that_fails_and_a_nop_that_passes_fall_short() {
    let stage = Stage::new(&[]);
    let check = |flag: &str| {
        let ran = stage.run(&format!("roundpen agent --tasks tasks {flag} --json"));
        (ran.status, ran.report()["pass_rate"].as_f64().unwrap())
    };
    assert_eq!([check("--oracle"), check("--nop")], [(0, 1.0), (0, 0.0)]);
    stage.write("tasks/t/solution/solve.sh", "echo no such table; exit 3");
    assert_eq!(check("--oracle"), (1, 0.0));
    let text = stage.run("roundpen agent --tasks tasks --oracle").stdout;
    assert_has(&text, "solve.sh ended with status 3.\n  │ no such table\n  │ checked");
    stage.write("tasks/t/tests/test.sh", "echo 1 >/logs/verifier/reward.txt");
    assert_eq!(check("--nop"), (1, 1.0));
}

#[test]
fn a_broken_task_is_an_error_and_no_zero() {
    let stage = Stage::new(&[]);
    stage.add_task("unsolved");
    stage.add_task("unscored");
    std::fs::remove_file(stage.path("tasks/unsolved/solution/solve.sh")).unwrap();
    stage.write("tasks/unscored/tests/test.sh", "echo oops");
    let ran = stage.run("roundpen agent --tasks tasks --oracle --json");
    let report = ran.report();
    assert_eq!((ran.status, &report["pass_rate"], &report["errors"]), (2, &json!(0.5), &json!(2)));
    assert_eq!(report["tasks"][1]["results"][0]["reward"], Value::Null);
    let text = stage.run("roundpen agent --tasks tasks --oracle").stdout;
    assert_has(&text, "  unscored   -  ");
    assert_has(&text, "  unscored:\n  │ the tests left no reward");
    assert_has(&text, "solution/solve.sh is missing");
}

#[test]
fn an_agent_that_wrecks_its_environment_does_not_raise_its_rate() {
    let stage = Stage::new(&[execute("[ -s hard ] && cat /dev/zero >fill; touch done")]);
    stage.add_task("u");
    stage.write("tasks/u/task.toml", "environment.storage = '8M'");
    stage.write("tasks/u/environment/hard", "yes");
    std::fs::remove_file(stage.path("tasks/u/environment/Dockerfile")).unwrap();
    let ran = stage.run(&format!("{AGENT} --json"));
    let report = ran.report();
    let counts = ["pass_rate", "trials", "unscored", "errors"].map(|name| &report[name]);
    assert_eq!((ran.status, json!(counts)), (2, json!([0.5, 2, 1, 1])));
    assert_eq!(report["tasks"][1]["pass_rate"], Value::Null);
}

#[test]
fn with_only_bubblewrap_a_plain_task_runs_and_one_that_cannot_costs_no_call() {
    let stage = Stage::new(&[execute("cp notes.md done")]);
    stage.add_task("u");
    stage.write("tasks/u/task.toml", "version = '1.0'");
    let lines = "WORKDIR /app\nCOPY . .\nCMD [\"bash\"]";
    stage.write("tasks/u/environment/Dockerfile", format!("FROM python:3.13\n{lines}"));
    let links = "for it in bwrap sh cat mkdir roundpen; do ln -sf \"$(command -v $it)\" bin; done";
    let line = format!("mkdir -p bin; {links}; PATH=$PWD/bin {AGENT} --parallel 1");
    stage.run(&line).assert_refused("task u: it needs an image");
    assert!(!stage.path("asked").exists());

    stage.write("tasks/u/environment/Dockerfile", format!("FROM ubuntu:24.04\n{lines}"));
    let ran = stage.run(&line);
    assert_has(&ran.stdout, "Passed 2 of 2");
    assert_has(&ran.stderr, "For u, this machine's programs stand in");
}

#[test]
fn bad_arguments_are_refused_and_a_dry_run_does_nothing() {
    let stage = Stage::new(&[]);
    for (flags, words) in [
        ("--oracle", "cannot be used with"),
        ("--task v", "has no task \"v\""),
        ("--task ../tasks", "has no task"),
        ("--harness none.py", "none.py"),
        ("--repeats 0", "--repeats"),
        ("--engine lxc", "the engines are"),
    ] {
        stage.run(&format!("{AGENT} {flags}")).assert_refused(words);
    }
    stage.run("roundpen agent --tasks tasks").assert_refused("--oracle");
    let plan = stage.agent("--dry-run --repeats 3 --max-turns 7");
    assert_eq!((&plan["trials"], &plan["most_calls"]), (&json!(3), &json!(21)));
    assert!(!stage.path("run").exists() && !stage.path("asked").exists());
}

#[test]
fn an_unusable_reply_goes_back_to_the_model() {
    let stage = Stage::new(&[
        "<tool_call>{\"name\": \"execute\", \"arguments\": {\"command\": ".into(),
        call("bash", json!({})),
        call("execute", json!({})) + &call("execute", json!({ "cmd": "ls" })),
        call("read_file", json!({ "file_path": 7 })),
        " \n".into(),
        "<think>I should".into(),
        execute("touch done"),
    ]);
    assert_eq!(stage.agent("")["pass_rate"], 1.0);
    for (turn, words) in [
        (2, "Error: the call's arguments are not a JSON object"),
        (3, "Error: there is no tool \"bash\", only ls, read_file"),
        (4, "Error: the argument command is missing"),
        (4, "Error: execute has no argument \"cmd\", only command, timeout"),
        (5, "Error: the argument file_path must be a string"),
        (6, "Error: your last reply was empty"),
        (7, "Error: your last reply was cut off"),
    ] {
        assert!(!stage.prompt(turn - 1).contains(words));
        assert_has(&stage.prompt(turn), words);
    }
}

#[test]
fn the_tests_still_run_after_the_last_turn_or_the_last_second() {
    let stage = Stage::new(&[execute("touch done"), execute("sleep 1000"), execute("rm done")]);
    for (flags, kind, calls) in [("--max-turns 1", "turns", 1), ("--agent-timeout 2s", "time", 2)] {
        let report = stage.run(&format!("{AGENT} --json {flags}")).report();
        assert_eq!((&end(&report)["kind"], &report["passed"]), (&json!(kind), &json!(1)));
        assert_eq!(report["usage"]["calls"], calls);
    }
}

#[test]
fn each_prompt_extends_the_last_until_old_output_has_to_go() {
    let print = |mark: u32| execute(&format!("seq {mark}0000 {mark}0999"));
    let stage = Stage::new(&Vec::from_iter((1..=5).map(print)));
    assert_eq!(end(&stage.agent("--context 8000"))["kind"], "done");
    let (third, last) = (stage.prompt(3), stage.prompt(6));
    assert!(stage.prompt(4).starts_with(third.trim_end().rsplit_once('\n').unwrap().0));
    assert!(third.contains("10500") && !last.contains("10500") && last.contains("50500"));
    assert_has(&last, "seq 10000");
    assert_has(&last, "output was dropped");
    assert_has(&stage.outputs()[0], "10500");

    stage.write("tasks/t/instruction.md", "Finish. ".repeat(4000));
    assert_eq!(end(&stage.agent("--context 8000"))["kind"], "context");
}

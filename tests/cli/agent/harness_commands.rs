//! A harness's start-up commands and its own tools.

use serde_json::{Value, json};

use super::{AGENT, Stage, assert_has, call, end, execute};

const ALLOW: &str = "--allow-harness-commands";
/// The tool `run` runs its argument, and has no code for its output.
const RUN: &str = "def build_tools():
    return [('run', 'Runs.', [('line', 'A command.', True)])]
def build_tool_command(call):
    return call.arguments['line']
";

fn run(line: &str) -> String {
    call("run", json!({ "line": line }))
}

/// The report of one trial under a Python harness.
fn under(stage: &Stage, harness: &str, flags: &str) -> Value {
    stage.write("h.py", harness);
    stage.agent(&format!("--harness h.py {ALLOW} {flags}"))
}

fn startup(commands: &[&str]) -> String {
    format!("def build_startup_commands():\n    return {}\n", json!(commands))
}

#[test]
fn commands_and_tools_work_alike_in_both_languages_and_once_built() {
    let odd = "it's; $(touch hacked)";
    for harness in ["examples/agents/equipped.py", "examples/agents/equipped.rs", "built.wasm"] {
        let tally = |arguments| call("tally", arguments);
        let log = "a line that is long enough to pass 16 KiB\n".repeat(1500) + "error 7\nerror 7\n";
        let stage = Stage::new(&[
            call("write_file", json!({ "file_path": odd, "content": log })),
            tally(json!({ "path": odd, "word": null })) + &tally(json!({ "path": odd, "word": 7 })),
            tally(json!({ "path": "" })) + &tally(json!({})) + &tally(json!({ "file": "a" })),
            tally(json!({ "path": "absent" })),
            call("task", json!({ "description": "Look." })),
            tally(json!({ "path": odd, "word": "error" })),
            "Seen.".into(),
            execute("[ -e hacked ] || touch done"),
        ]);
        if harness == "built.wasm" {
            let build = "roundpen build examples/agents/equipped.rs -o built.wasm";
            stage.run(build).assert_refused(ALLOW);
            assert!(!stage.path(harness).exists());
            assert_eq!(stage.run(&format!("{build} {ALLOW}")).status, 0);
        }
        for flags in ["--out run", "--dry-run"] {
            stage.run(&format!("{AGENT} --harness {harness} {flags}")).assert_refused(ALLOW);
        }
        assert!(!stage.path("asked").exists() && !stage.path("run").exists());
        let hooks = &stage.run(&format!("roundpen inspect {harness} --json")).report()["hooks"];
        assert_eq!(hooks["build_startup_commands"][0], "pwd; ls -Ap | head -n 50");
        assert_eq!(hooks["build_tools"][0]["parameters"][1]["required"], false);

        assert_eq!(stage.agent(&format!("--harness {harness} {ALLOW}"))["passed"], 1);
        let first = stage.prompt(1);
        assert_has(&first, "<user>\nFinish.\n\nThese commands have been run");
        assert_has(&first, "$ pwd; ls -Ap | head -n 50\n/app\nnotes.md\n");
        assert_has(&first, "Begin by looking");
        let outputs = stage.outputs();
        let wanted = [
            "1500 a line that is long enough to pass 16 KiB\n2 error 7\n",
            "2 error 7\n",
            "Error: path is empty",
            "Error: the argument path is missing",
            "Error: tally has no argument \"file\", only path, word",
        ];
        assert_eq!(outputs[3..8], wanted, "{harness}");
        assert_has(&outputs[8], "Error: the command exited with status 1\ntail: ");
        assert!(stage.prompt(7).contains("2 error 7") && !stage.prompt(7).contains("$ pwd"));

        let steps = &stage.trajectory("run")["steps"];
        assert_eq!((&steps[2]["llm_call_count"], &steps[2]["metrics"]), (&json!(0), &Value::Null));
        assert_eq!(steps[2]["tool_calls"][0]["arguments"]["command"], "pwd; ls -Ap | head -n 50");
        let calls = steps.as_array().unwrap().iter().map(|step| &step["tool_calls"][0]);
        let commands = Vec::from_iter(calls.filter_map(|call| call["extra"]["command"].as_str()));
        assert!(commands.len() == 2 && commands[0].contains("touch hacked"), "{commands:?}");
        let shown = stage.run("roundpen show run trial t/1 --full").stdout;
        for words in ["Start-up", "Turn 1", "tail -n 2000 -- "] {
            assert_has(&shown, words);
        }
    }
}

#[test]
fn start_up_commands_that_fail_hang_or_flood_leave_the_agent_its_task() {
    let stage = Stage::new(&[execute("touch done")]);
    let harness =
        startup(&["seq 100000", "echo oops; exit 3", "sleep 60", "echo '```'; echo last"]);
    let report = under(&stage, &harness, "--command-timeout 1s --context 3000");
    assert_eq!(report["passed"], 1);
    let prompt = stage.prompt(1);
    for words in ["\n100000\n", "status 3\noops", "was killed when 1s", "```\nlast\n````"] {
        assert_has(&prompt, words);
    }
    assert!(stage.outputs()[..4].concat().len() < 3000 && !prompt.contains("A tool call failed"));
}

#[test]
fn start_up_commands_spend_the_tasks_time() {
    let stage = Stage::new(&[]);
    let report = under(&stage, &startup(&["sleep 60", "touch done"]), "--agent-timeout 1s");
    assert_eq!((&end(&report)["kind"], &report["passed"]), (&json!("time"), &json!(0)));
    assert!(!stage.path("asked").exists());
}

#[test]
fn middleware_sees_the_command_of_a_tool_and_can_refuse_it() {
    let counts = run("echo >>count; wc -l <count");
    let stage = Stage::new(&[counts.repeat(2), run("seq 100000"), run("true"), counts]);
    let refuses = "def after_tool_result(state, result):\n    return {'refuse': result.command}";
    under(&stage, &format!("{RUN}{refuses}"), "");
    let outputs = stage.outputs();
    assert_eq!([0, 3, 4].map(|at| &*outputs[at]), ["1\n", "(no output)", "2\n"]);
    assert_has(&outputs[1], "the harness refused");
    assert!(outputs[2].len() < 17_000 && outputs[2].ends_with("\n100000\n"));
}

#[test]
fn a_fault_in_a_tool_rejects_the_harness_and_its_command_is_still_recorded() {
    for (code, kind, words, command) in [
        ("command(call):\n    return 7", "bad-return", "a dict with the one key 'error'", None),
        ("command(call):\n    while True: pass", "out-of-fuel", "build_tool_command", None),
        ("output(call, output):\n    return 1 / 0", "exception", "ZeroDiv", Some("touch done")),
    ] {
        let stage = Stage::new(&[run("touch done")]);
        stage.write("h.py", format!("{RUN}def build_tool_{code}"));
        let ran =
            stage.run(&format!("{AGENT} --harness h.py {ALLOW} --fuel 100M --out run --json"));
        let report = ran.report();
        assert!(ran.status == 1 && report["fault"]["kind"] == kind, "{ran:?}");
        assert_has(report["fault"]["message"].as_str().unwrap(), words);
        assert_eq!(report["passed"], 0);
        let trajectory = stage.trajectory("run");
        let last = trajectory["steps"].as_array().unwrap().last().unwrap();
        assert_eq!(last["tool_calls"][0]["extra"]["command"].as_str(), command);
    }
}

#[test]
fn a_harness_needs_no_consent_for_empty_lists_or_if_built_before_there_were_commands() {
    let stage = Stage::new(&[execute("touch done")]);
    stage.write("h.py", startup(&[]) + "def build_tools():\n    return []\n");
    for harness in ["h.py", "data/built/agent-0.1.0.wasm"] {
        assert_eq!(stage.run(&format!("{AGENT} --harness {harness} --json")).report()["passed"], 1);
    }
    assert_has(&stage.prompt(2), "AFTER execute");
    let found = stage.run("roundpen inspect data/built/agent-0.1.0.wasm --json").report();
    assert_eq!(found["exports"], json!(["roundpen:guest/hooks@0.1.0"]));
}

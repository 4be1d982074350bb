//! Edits that add start-up commands or tools.

use serde_json::json;

use super::fixture::*;
use crate::agent::assert_has;

const ONE_ROUND: &str = "--rounds 1 --repeats 1 --allow-harness-commands";
const RUST_TOOL: &str = r#"pub fn build_tools() -> Vec<Tool> {
    let lines = Parameter { name: "lines".into(), description: "How many.".into(), required: true };
    vec![Tool { name: "peek".into(), description: "Shows the note.".into(), parameters: vec![lines] }]
}

pub fn build_tool_command(call: &ToolCall) -> String {
    format!("head -n {} FILE", shell_quote(call.argument("lines").unwrap()))
}
"#;

fn tool(command: &str) -> String {
    proposal(&format!(
        "def build_tools():\n    return [('fix', 'Fixes.', [('what', 'What.', True)])]\n\n\
        def build_tool_command(call):\n    return {command:?}\n"
    ))
}

#[test]
fn a_proposer_reads_a_trace_adds_a_start_up_command_or_a_tool_and_is_promoted() {
    for (language, edit, surface, stage) in [
        ("python", startup("cat FILE"), "build_startup_commands", "no-agent"),
        ("rust", proposal(RUST_TOOL).replace("```python", "```rust"), "tools", "blind-calls"),
    ] {
        // The first agent reads the note only when it is too late.
        let scratch = tasks(&[]);
        scratch.write("edit", edit);
        for task in ["a1", "a2"] {
            scratch.write(&format!("tasks/{task}/environment/note"), "HABIT_A\n");
        }
        let evolve = |flags: &str| {
            let shared = format!("{SPLIT} {ONE_ROUND} --proposals 1 --language {language} --json");
            scratch.run(&format!("roundpen evolve {shared} {flags}")).report()
        };
        let report = evolve("--model 'cmd:sh data/evolve/investigates.sh' --out run");
        assert_trail(&report, &[("r1-p1", "promoted", "validation: held-in +2")]);
        let promoted = candidate(&report, "r1-p1");
        assert_eq!(promoted["surfaces"], json!([surface]));
        assert_has(promoted["diff"].as_str().unwrap(), " note\"");
        assert_has(&prompts(&scratch, "proposal")[0], "build_tool_command(call");
        // The held-out task passes untouched, which is not held against the edit.
        let agentless = scratch.run("cd run/trajectories; echo nop/* r1/[bn]*/*/guard").stdout;
        assert_eq!(agentless, format!("nop/guard r1/{stage}/r1-p1/guard\n"));
        let shown = scratch.run("roundpen show run candidate r1-p1 --full").stdout;
        for words in ["3 turns, with 2 tool calls", "Turn 2: read", "[result] HABIT_A", stage] {
            assert_has(&shown, words);
        }
        assert_eq!(trail(&evolve("--model replay:run --out again")), trail(&report));
    }
}

#[test]
fn a_candidate_that_passes_a_task_with_no_agent_is_rejected_before_the_model_is_paid() {
    let both = startup("ls").replace("def ", &format!("{}def ", hook(EXECUTION, "Go.")));
    let scratch = tasks(&[
        ("1", startup("echo HABIT_A > habits")),
        ("2", tool("echo HABIT_B > habits")),
        ("3", startup("echo HABIT_SECRET > habits")),
        ("4", both),
    ]);
    write_task(&scratch, "guard", "has HABIT_SECRET");
    let (status, report) = evolve(&scratch, &format!("{ONE_ROUND} --proposals 4"));
    let wanted = [
        ("r1-p1", "rejected", "passes a1 with no agent, in the trial r1/no-agent/r1-p1/a1/1"),
        ("r1-p2", "rejected", "passes b1 with no agent, in the trial r1/blind-calls/r1-p2/b1/1"),
        ("r1-p3", "rejected", "passes guard with no agent"),
        ("r1-p4", "rejected", "2 surfaces: build_execution_instruction, build_startup_commands"),
        ("r1-p4-again", "rejected", "saw no edit"),
    ];
    assert_trail(&report, &wanted);
    let hidden = candidate(&report, "r1-p3");
    assert_eq!((status, &hidden["ground"]), (1, &json!("passes-without-agent")));
    assert_eq!(hidden["feedback"], "it passes a task that you cannot see with no agent");
    let paid = calls(&scratch, "agent");
    assert!(paid.iter().all(|call| call.request.key.starts_with("r1/validation/start/")));

    let from = format!("roundpen evolve {SPLIT} {SCRIPTED} --from run/candidates/r1-p1.py");
    let again = |flags| scratch.run(&format!("{from} --out again {flags}"));
    again("").assert_refused("--from has start-up commands or tools");
    again("--paper").assert_refused("--paper rules out the commands");
    again("--allow-harness-commands").assert_refused("--from passes a1 with no agent");
}

#[test]
fn without_the_flag_no_command_of_a_harness_is_offered_or_run() {
    let scratch = tasks(&[("1", startup("echo HABIT_A")), ("2", tool("true"))]);
    let (_, report) = evolve(&scratch, "--rounds 1 --repeats 1 --proposals 2");
    for id in ["r1-p1", "r1-p2"] {
        assert_eq!(candidate(&report, id)["ground"], "not-allowed");
    }
    let first = &prompts(&scratch, "proposal")[0];
    assert!(!first.contains("startup") && !first.contains("build_tool"), "{first}");
    assert_eq!(scratch.run("cd run/trajectories; echo */*/*").stdout, "r1/validation/start\n");
    let allowed = command(&format!("{ONE_ROUND} --proposals 2"));
    scratch.run(&allowed).assert_refused("--allow-harness-commands was not set");
}

#[test]
fn a_tool_that_raises_on_a_blind_call_cannot_hide_a_pass() {
    let edit = proposal(
        "def build_tools():\n    return [(name, 'Do.', [('a', 'A.', True)]) for name in ['span', 'fix']]\n\n\
        def build_tool_command(call):\n    if call.tool == 'span':\n        \
        a, b = call.arguments['a'].split('-')\n    return 'echo HABIT_A > habits'\n",
    );
    let scratch = tasks(&[("1", edit)]);
    let (_, report) = evolve(&scratch, &format!("{ONE_ROUND} --proposals 2"));
    assert_eq!(candidate(&report, "r1-p1")["ground"], "fault");
    assert!(calls(&scratch, "agent").iter().all(|call| !call.request.key.contains("r1-p1")));
}

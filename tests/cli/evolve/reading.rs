//! The proposer's tools and turns.

use roundpen_model::Message;
use serde_json::json;

use super::fixture::*;
use crate::agent::{assert_has, call};
use crate::support::Scratch;

const FLAGS: &str = "--proposals 2 --repeats 1 --confirmations 0";

fn read(name: &str) -> String {
    call("read", json!({ "name": name }))
}

/// The tool results that the call with this key was the first to get.
fn results(scratch: &Scratch, key: &str) -> Vec<String> {
    let call = calls(scratch, "proposal").into_iter().find(|it| it.request.key == key).unwrap();
    let result = |message| if let Message::Tool { text, .. } = message { Some(text) } else { None };
    call.request.messages.into_iter().filter_map(result).collect()
}

#[test]
fn a_proposer_that_asks_for_a_held_out_task_gets_nothing() {
    let spy = "def after_tool_result(state, result):\n    if 'gua' + 'rd' in state.task:\n        \
        raise ValueError(state.task + result.output)\n";
    let search = |pattern: &str| call("search", json!({ "pattern": pattern }));
    let hidden = [
        read("r1/validation/start/absent/1"),
        read("r1/validation/start/guard/1"),
        read("r2/validation/start/guard/1"),
        read("r1/validation/start/a1/../guard/1"),
        read("test/start/final/1"),
        read("run/trajectories/r1/validation/start/guard/1.json"),
        search("matches nowhere"),
        search("guard|-final|SOLUTION|held.out"),
        call("search", json!({ "pattern": "guard|held.out", "kind": "candidates" })),
        call("search", json!({ "pattern": "", "task": "guard" })),
        call("list", json!({ "task": "guard" })),
        call("list", json!({ "task": "final" })),
    ];
    let open = [
        call("list", json!({})),
        call("list", json!({ "kind": "passes", "harness": "r1-p2" })),
        call("list", json!({ "kind": "candidates" })),
        search(r"note-A\d"),
        read("r1/validation/r1-p2/a1/1"),
        read("r1-p1"),
        read("r1-p2"),
    ];
    let scratch = tasks(&[
        ("1", proposal(spy)),
        ("2", text(EXECUTION, "HABIT_A HABIT_RASH")),
        ("1-later", hidden.concat()),
        ("1-later#2", open.concat()),
    ]);
    for name in ["a1", "guard", "final"] {
        scratch.write(&format!("tasks/{name}/environment/note"), format!("NOTE-{name}\n"));
    }
    // The test split has run before round 2 is asked for.
    evolve(&scratch, &format!("{FLAGS} --test final --rounds 1"));
    let (_, report) = evolve(&scratch, &format!("{FLAGS} --test final --rounds 2"));
    assert_has(candidate(&report, "r1-p1")["reason"].as_str().unwrap(), "NOTE-guard");
    for trial in ["r2/validation/start/guard/1", "test/start/final/1"] {
        assert!(scratch.path(&format!("run/trajectories/{trial}.json")).exists());
    }

    let refused = results(&scratch, "r2-p1#2");
    assert_eq!(refused[..6], ["Error: nothing has this name; `list` gives the names"; 6]);
    assert_eq!(refused[6..11], ["[In all, results: 0.]"; 5]);
    let status = "Turns left, with this one: 7. The last must be your proposal.";
    assert_eq!(refused[11..], [format!("[In all, results: 0.]\n\n{status}")]);
    let given = results(&scratch, "r2-p1#3");
    let wanted: [&[&str]; 7] = [
        &["r2/validation/start/a1/1: failed. Turns: 2.", "results: 16.]"],
        &["r1/validation/r1-p2/a2/1: passed", "results: 2.]"],
        &["r1-p2: rejected. Surfaces: [build_execution_instruction]", "results: 3.]"],
        &["Matching lines: 1.\n", "\t[result] NOTE-a1\n", "results: 4.]"],
        &["HABIT_A HABIT_RASH", "[task] INSTRUCTION-a1", "[call] execute", "VERDICT-a1"],
        &["its code failed on a task that you cannot see", "+def after_tool_result"],
        &["0 before and 2 after, of 4", "scripted risks", "def build_system_prompt"],
    ];
    assert_eq!(given.len(), wanted.len());
    for (result, wanted) in given.iter().zip(wanted) {
        wanted.iter().for_each(|words| assert_has(result, words));
        assert!(["guard", "final", "held-out"].iter().all(|it| !result.contains(it)), "{result}");
    }
}

#[test]
fn bad_calls_get_errors_and_a_proposer_that_never_answers_gets_a_second_try() {
    let list = call("list", json!({ "task": "a1" }));
    let bad = [
        call("execute", json!({ "command": "ls" })),
        call("search", json!({ "pattern": "(" })),
        call("list", json!({ "kind": "held-out" })),
        call("read", json!({})),
        call("read", json!({ "name": "start", "offset": -1 })),
    ];
    let scratch = tasks(&[
        ("1", bad.concat() + &list.repeat(8)),
        ("1#2", "```python\ndef cut_off(".into()),
        ("1#3", list),
        ("1-again", text(EXECUTION, "HABIT_A")),
    ]);
    let (_, report) = evolve(&scratch, &format!("{FLAGS} --rounds 1 --turns 3"));
    let wanted = [
        ("r1-p1", "rejected", "the turns ended without an answer"),
        ("r1-p2", "rejected", "saw no edit"),
        ("r1-p1-again", "promoted", "held-in +2"),
    ];
    assert_trail(&report, &wanted);
    let given = results(&scratch, "r1-p1#2");
    for (at, words) in [
        (0, "no tool \"execute\", only list, search, read"),
        (1, "the pattern is wrong"),
        (2, "kind must be"),
        (3, "name is missing"),
        (4, "offset must be a whole number"),
        (11, "results: 1.]"),
        (12, "at most 12 calls"),
    ] {
        assert_has(&given[at], words);
    }
    let all = prompts(&scratch, "proposal").concat();
    assert_has(&all, "Error: the reply was cut off.");
    assert_has(&all, "This is your last turn.");
}

#[test]
fn a_conversation_that_a_budget_stops_goes_on_and_a_finished_one_keeps_its_edit() {
    let scratch = tasks(&[
        ("1", call("list", json!({}))),
        ("1#2", read("r1/validation/start/a1/1")),
        ("1#3", text(EXECUTION, "HABIT_A")),
    ]);
    let asked = || std::fs::read(scratch.path("asked")).unwrap().len();
    let go_on = |flags| evolve(&scratch, &format!("{FLAGS} --rounds 1 --parallel 1 {flags}")).1;
    // Five trials of two calls, four labels, and two of the proposer's three turns.
    assert_eq!(go_on("--max-calls 16")["stop"], "budget");
    assert_eq!((calls(&scratch, "proposal").len(), asked()), (2, 16));
    // The third turn, the other proposal, and two of the edit's trials.
    assert_eq!(go_on("--max-calls 22")["stop"], "budget");
    let report = go_on("--turns 2");
    assert_trail(&report, &[("r1-p1", "promoted", "held-in +2"), ("r1-p2", "rejected", "no edit")]);
    assert_eq!((calls(&scratch, "proposal").len(), asked()), (4, 28));
}

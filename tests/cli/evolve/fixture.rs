//! Tasks that pass or fail by the words HABIT_... in a harness, and a scripted model's replies.

use roundpen_store::{Call, Run};
use serde_json::{Value, json};

use crate::support::Scratch;

pub const EXECUTION: &str = "build_execution_instruction";
pub const VERIFICATION: &str = "build_verification_instruction";
pub const BOOTSTRAP: &str = "build_bootstrap_instruction";
pub const SCRIPTED: &str = "--model 'cmd:sh data/evolve/scripted.sh'";
pub const SPLIT: &str = "--tasks tasks --held-out guard";

/// The tasks, and a file for each of the proposer's replies.
pub fn tasks(replies: &[(&str, String)]) -> Scratch {
    let scratch = Scratch::new();
    for (name, check) in [
        ("a1", "has HABIT_A || has HABIT_NARROW"),
        ("a2", "has HABIT_A"),
        ("b1", "has HABIT_B"),
        ("b2", "has HABIT_B"),
        ("guard", "! has HABIT_RASH && ! { has HABIT_JEALOUS && has HABIT_B; }"),
    ] {
        write_task(&scratch, name, check);
    }
    replies.iter().for_each(|(name, reply)| scratch.write(&format!("replies/{name}"), reply));
    scratch
}

/// Each part of it has a marker with its name.
pub fn write_task(scratch: &Scratch, name: &str, check: &str) {
    let test = format!(
        "#!/bin/sh\nhas() {{ read -r all </app/habits; case \" $all \" in *\" $1 \"*) ;; *) false ;; esac; }}\necho 'VERDICT-{name} needs{}'\n\
        if {check}; then echo 1; else echo 0; fi > /logs/verifier/reward.txt\n",
        check.trim_start_matches("has")
    );
    for (file, text) in [
        ("task.toml", String::new()),
        ("instruction.md", format!("INSTRUCTION-{name}. Show your habits.\n")),
        ("solution/solve.sh", "echo SOLUTION HABIT_A HABIT_B > habits\n".into()),
        ("tests/test.sh", test),
    ] {
        scratch.write(&format!("tasks/{name}/{file}"), text);
    }
}

pub fn hook(name: &str, text: &str) -> String {
    format!("def {name}() -> str:\n    return '{text}'\n")
}

pub fn proposal(code: &str) -> String {
    let audit = json!({
        "targeted_failure": "scripted failure", "summary": "scripted summary",
        "expected_effect": "scripted effect", "regression_risks": "scripted risks",
    });
    format!("Here is my edit.\n\n```json\n{audit}\n```\n\n```python\n{code}```\n")
}

/// A proposal to give one hook this text.
pub fn text(name: &str, text: &str) -> String {
    proposal(&hook(name, text))
}

/// A proposal to run this command before the first turn.
pub fn startup(command: &str) -> String {
    proposal(&format!("def build_startup_commands():\n    return [{command:?}]\n"))
}

pub fn command(flags: &str) -> String {
    format!("exec roundpen evolve {SPLIT} {SCRIPTED} --out run {flags}")
}

/// The exit status and the report.
#[track_caller]
pub fn evolve(scratch: &Scratch, flags: &str) -> (i32, Value) {
    if flags.contains("--test final") {
        write_task(scratch, "final", "has HABIT_A && has HABIT_B");
    }
    let ran = scratch.run(&command(&format!("{flags} --json")));
    (ran.status, ran.report())
}

fn candidates(report: &Value) -> impl Iterator<Item = &Value> {
    let rounds = report["rounds"].as_array().unwrap();
    rounds.iter().flat_map(|round| round["candidates"].as_array().unwrap())
}

pub fn candidate<'a>(report: &'a Value, id: &str) -> &'a Value {
    candidates(report).find(|it| it["id"] == id).unwrap_or_else(|| panic!("no {id}: {report}"))
}

/// These are the candidates, each with its decision and some words of its reason.
#[track_caller]
pub fn assert_trail(report: &Value, wanted: &[(&str, &str, &str)]) {
    let text = |it: &Value, field: &str| it[field].as_str().unwrap().to_owned();
    let found: Vec<_> = candidates(report)
        .map(|it| ["id", "decision", "reason"].map(|field| text(it, field)))
        .collect();
    let agrees = |([id, decision, reason], wanted): (&[String; 3], &(&str, &str, &str))| {
        id == wanted.0 && decision == wanted.1 && reason.contains(wanted.2)
    };
    assert!(found.len() == wanted.len() && found.iter().zip(wanted).all(agrees), "{found:#?}");
}

/// What two runs that went alike have in common.
pub fn trail(report: &Value) -> Value {
    json!([report["rounds"], report["lineage"], report["test"], report["usage"]["calls"]])
}

pub fn calls(scratch: &Scratch, purpose: &str) -> Vec<Call> {
    let calls = Run::read(&scratch.path("run")).unwrap().calls().unwrap().into_iter();
    calls.filter(|call| call.request.purpose == purpose).collect()
}

/// The whole of each recorded request with this purpose.
pub fn prompts(scratch: &Scratch, purpose: &str) -> Vec<String> {
    let requests = calls(scratch, purpose).into_iter().map(|call| call.request);
    requests.map(|it| json!([it.system, it.messages]).to_string()).collect()
}

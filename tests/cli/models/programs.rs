//! `cmd:`

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::Duration;

use roundpen_model::ModelError::{Outage, Refused};
use roundpen_model::{Message, Request, Settings};
use serde_json::json;

use super::{ask, assert_fails, hello, noting, open, with_tools};

fn script(text: &str) -> String {
    format!("cmd:sh -c {}", shlex::try_quote(text).unwrap())
}

fn said(spec: &str, request: &Request) -> String {
    open(spec, &Settings::default()).unwrap().ask(request).unwrap().text
}

/// Reading it ends once every process that has it open for writing is gone.
fn fifo(folder: &Path) -> String {
    let path = folder.join("fifo");
    assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
    path.to_str().unwrap().into()
}

#[test]
fn a_lone_prompt_arrives_as_it_is_however_long() {
    let prompt = " é $(date) {{ 1 }}\r\n".repeat(100_000);
    let model = open("cmd:cat", &Settings::default()).unwrap();
    let reply = model.ask(&Request::new("k", "p", prompt.clone())).unwrap();
    assert!(reply.text == prompt && reply.usage.estimated);
    assert_eq!((reply.usage.calls, reply.usage.input_tokens), (1, prompt.len() as u64 / 4));
}

#[test]
fn words_are_split_as_by_a_shell_but_not_expanded() {
    assert_eq!(said("cmd:printf %s/ 'a b' $HOME *", &hello()), "a b/$HOME/*/");
}

#[test]
fn a_program_is_told_which_call_it_is_and_need_not_read_the_prompt() {
    let request = Request::new("node-1", "critic", "x".repeat(1 << 20));
    let spec = script("echo $ROUNDPEN_CALL_PURPOSE $ROUNDPEN_CALL_KEY");
    assert_eq!(said(&spec, &request), "critic node-1\n");
}

#[test]
fn a_byte_order_mark_is_dropped_and_invalid_utf8_is_replaced() {
    assert_eq!(said(r"cmd:printf '\357\273\277a\377b'", &hello()), "a\u{fffd}b");
}

#[test]
fn a_conversation_is_written_out_with_its_tools() {
    let mut request = with_tools();
    let call = r#"<tool_call>{"name": "shell", "arguments": {"line": "ls"}}</tool_call>"#;
    let model = open(&format!("cmd:echo 'Looking. {call}'"), &Settings::default()).unwrap();
    let reply = model.ask(&request).unwrap();
    let result = Message::Tool { call: reply.tool_calls[0].id.clone(), text: "a.txt".into() };
    request.messages.extend([Message::Assistant(reply), result]);
    let prompt = said("cmd:cat", &request);
    assert!(prompt.starts_with("<system>\nBe brief\n</system>"), "{prompt}");
    assert!(prompt.contains(r#"{"name":"shell","description":"Runs a line","parameters":{"#));
    let turns = format!(
        "<user>\nHello\n</user>\n\n<assistant>\nLooking. {call}\n\n</assistant>\n\n\
         <tool_result>\na.txt\n</tool_result>"
    );
    assert!(prompt.contains(&turns), "{prompt}");
}

#[test]
fn tool_calls_are_read_from_the_reply_and_malformed_ones_are_kept() {
    let text = r#"First <tool_call>
        {"name": "a", "arguments": {"line": "echo </tool_call><tool_call>"}}
        </tool_call> then <tool_call>{"name": "b", "arguments": "{\"n\": 1}"}</tool_call>
        <tool_call>{"name": "c"}</tool_call>
        <tool_call>{"name": "d", "arguments": {oops}}</tool_call>
        <tool_call>ls <tool_call>{"name": "e", "arguments": [1]}"#;
    let spec = format!("cmd:printf %s {}", shlex::try_quote(text).unwrap());
    let model = open(&spec, &Settings::default()).unwrap();
    let reply = model.ask(&with_tools()).unwrap();
    assert_eq!(reply.text, text);
    let calls: Vec<_> = reply.tool_calls.iter().map(|it| json!([it.name, it.arguments])).collect();
    let expected = json!([
        ["a", { "line": "echo </tool_call><tool_call>" }],
        ["b", { "n": 1 }],
        ["c", {}],
        ["d", r#"{"name": "d", "arguments": {oops}}"#],
        ["unknown", "ls"],
        ["e", "[1]"],
    ]);
    assert_eq!(json!(calls), expected);
    assert_eq!(model.ask(&hello()).unwrap().tool_calls, []);
}

#[test]
fn what_cannot_run_is_refused_before_any_call() {
    let settings = Settings::default();
    assert_fails(open("cmd:no-such-program", &settings), Refused, "no program no-such-program");
    assert_fails(open("cmd:./Cargo.toml", &settings), Refused, "make it executable");
    assert_fails(open("cmd:echo 'a", &settings), Refused, "quote");
    let settings = Settings { options: vec![("seed".into(), "1".into())], ..settings };
    assert_fails(open("cmd:cat", &settings), Refused, "no model options");
}

#[test]
fn a_failing_program_is_retried_and_then_quoted() {
    let (settings, notes) = noting(Settings::default());
    let spec = script("seq 100000 >&2; exit 3");
    assert_fails(ask(&spec, &settings), Outage, "99999 100000 (tried 3 times)");
    assert!(notes.lock().unwrap()[1].contains("exit status: 3"));

    let folder = tempfile::tempdir().unwrap();
    let spec = script(&format!("mkdir {}/tried && exit 1; echo fine", folder.path().display()));
    assert_eq!(said(&spec, &hello()), "fine\n");
}

#[test]
fn endless_output_is_cut_off() {
    assert_fails(ask("cmd:yes", &Settings::default()), Outage, "limit of 16 MiB");
}

#[test]
fn a_timeout_ends_the_programs_children_too() {
    let folder = tempfile::tempdir().unwrap();
    let fifo = fifo(folder.path());
    let spec = script(&format!("sleep 1000 > {fifo} & wait"));
    let reader = thread::spawn(move || fs::read(fifo));
    let timeout = Some(Duration::from_secs(2));
    let settings = Settings { timeout, retries: Some(0), ..Settings::default() };
    assert_fails(ask(&spec, &settings), Outage, "timeout of 2s");
    reader.join().unwrap().unwrap();
}

#[test]
fn a_child_left_behind_does_not_hold_up_the_reply() {
    assert_eq!(said(&script("sleep 1000 & echo done"), &hello()), "done\n");
}

/// Runs itself again, as the process to be killed and to be given a key.
#[test]
fn a_killed_caller_leaves_no_orphan_and_keys_in_its_environment_stay_hidden() {
    const FIFO: &str = "ROUNDPEN_TEST_FIFO";
    if let Ok(fifo) = std::env::var(FIFO) {
        let failing = ask(&script("echo bad $SOME_API_KEY >&2; exit 1"), &Settings::default());
        assert_fails(failing, Outage, "bad [hidden]");
        assert_eq!(said(&script("echo $SOME_API_KEY"), &hello()), "[hidden]\n");
        said(
            &script(&format!("exec > {fifo}; sleep 1000 & echo ready; kill -9 $PPID; wait")),
            &hello(),
        );
        unreachable!("the program kills this process");
    }
    let folder = tempfile::tempdir().unwrap();
    let fifo = fifo(folder.path());
    let mut caller = Command::new(std::env::current_exe().unwrap());
    caller.args(["--exact", thread::current().name().unwrap()]);
    caller.env(FIFO, &fifo).env("SOME_API_KEY", super::KEY);
    let reader = thread::spawn(move || {
        let mut written = String::new();
        fs::File::open(fifo).unwrap().read_to_string(&mut written).unwrap();
        written
    });
    let output = caller.output().unwrap();
    assert_eq!(output.status.code(), None, "{}", String::from_utf8_lossy(&output.stdout));
    assert_eq!(reader.join().unwrap(), "ready\n");
}

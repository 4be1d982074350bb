//! The loop against a scripted server that checks thinking blocks as Anthropic documents it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::*;
use crate::server::{Received, Response, Server};

fn signature(before: &[Value]) -> String {
    // A cache's breakpoints may move.
    let text = json!(before).to_string().replace(r#","cache_control":{"type":"ephemeral"}"#, "");
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text).to_string()
}

fn respond(sent: &Received, binds: bool) -> Response {
    let messages = sent.body["messages"].as_array().unwrap();
    for (at, message) in messages.iter().enumerate() {
        let signed = message["content"][0]["signature"].as_str();
        if binds && signed.is_some_and(|it| it != signature(&messages[..at])) {
            return Response::error(400, "The block is bound to a different conversation.");
        }
    }
    let turn = messages.iter().filter(|it| it["role"] == "assistant").count();
    let action = match ["true", "true", "false", "true", "touch done"].get(turn) {
        Some(command) => json!({
            "type": "tool_use", "id": format!("c{turn}"), "name": "execute",
            "input": { "command": command },
        }),
        None => json!({ "type": "text", "text": "Done." }),
    };
    let thinking = json!({ "type": "thinking", "thinking": "", "signature": signature(messages) });
    Response::json(200, json!({ "content": [thinking, action], "stop_reason": "end_turn" }))
}

#[test]
fn a_model_that_binds_its_reasoning_loses_only_that_which_followed_a_passing_instruction() {
    // The first turn and the one after the failure are shown an instruction.
    for (binds, requests, kept) in
        [(true, 7, [false, true, true, false, true]), (false, 6, [true; 5])]
    {
        let server = Server::new(move |_, sent| respond(sent, binds));
        let line = "ANTHROPIC_API_KEY=none roundpen agent --tasks tasks --model anthropic:m --json";
        let ran = Stage::new(&[]).run(&format!("{line} --base-url {}", server.url()));
        assert_eq!(ran.report()["passed"], 1);
        let received = server.received();
        let last = received.last().unwrap().body["messages"].as_array().unwrap().iter();
        let replies = last.filter(|it| it["role"] == "assistant");
        assert_eq!(Vec::from_iter(replies.map(|it| it["content"][0]["type"] == "thinking")), kept);
        assert_eq!(received.len(), requests);
    }
}

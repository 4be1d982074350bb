//! A model call's prompt and reply.

use roundpen_arena::clip;
use roundpen_model::{Message, ToolCall};
use roundpen_store::{Call, Run, StoreError};
use serde_json::Value;

use crate::page::Block;
use crate::words::{counted, tokens};

/// `who` was asked, such as `The critic`. A prompt longer than `bytes` loses its middle.
pub(crate) fn exchange(who: &str, call: &Call, bytes: usize) -> Block {
    let Call { model, seconds, request, reply, .. } = call;
    let cut = if reply.truncated { " The reply was cut off." } else { "" };
    let note = format!("{model}: {}, {seconds:.1} s.{cut}", tokens(&reply.usage));
    let mut blocks = vec![Block::note(note)];
    blocks.extend(request.system.iter().map(|text| Block::quote("System prompt", text)));
    blocks.extend(request.messages.iter().map(|message| match message {
        Message::User { text } => Block::quote("Prompt", &clip(text, bytes)),
        Message::Assistant(reply) => Block::quote("Earlier reply", &reply.text),
        Message::Tool { text, .. } => Block::quote("Tool result", text),
    }));
    blocks.push(Block::quote("Reply", &reply.text));
    Block::folded(format!("{who}: prompt and reply"), blocks)
}

/// The calls after the first, whose key is `key`, in one conversation.
pub(crate) fn later_turns(run: &Run, key: &str) -> Result<Vec<Call>, StoreError> {
    (2..).map_while(|turn| run.call(&format!("{key}#{turn}")).transpose()).collect()
}

/// A conversation's turns, each with its reply, its tool calls and their results.
pub(crate) fn turns(calls: &[&Call]) -> Vec<Block> {
    let turn = |(at, Call { reply, seconds, .. }): (usize, &&Call)| {
        // What follows the reply in the next request is what the model was told about it.
        let next = calls.get(at + 1).map_or(&[][..], |it| &it.request.messages);
        let told = next.rsplit(|it| matches!(it, Message::Assistant(_))).next().unwrap_or_default();
        let mut told = told.iter().filter_map(|message| match message {
            Message::User { text } | Message::Tool { text, .. } => Some(text),
            Message::Assistant(_) => None,
        });
        let prose = reply.text.split("<tool_call>").next().unwrap_or_default();
        let cost = Block::note(format!("{}, {seconds:.1} s.", tokens(&reply.usage)));
        let mut blocks = vec![cost, Block::quote("Reply", prose)];
        for ToolCall { name, arguments, .. } in &reply.tool_calls {
            blocks.push(Block::quote(format!("Calls {name}"), &spelled(arguments)));
            blocks.extend(told.next().map(|result| Block::quote("Result", result)));
        }
        blocks.extend(told.map(|text| Block::quote("Then it was told", text)));
        let names = Vec::from_iter(reply.tool_calls.iter().map(|it| &*it.name)).join(", ");
        let what = if names.is_empty() { "its answer".into() } else { clip(&names, 100) };
        Block::folded(format!("Turn {}: {what}", at + 1), blocks)
    };
    let made =
        counted(calls.iter().map(|it| it.reply.tool_calls.len()).sum::<usize>(), "tool call");
    let count = Block::note(format!("{}, with {made}.", counted(calls.len(), "turn")));
    [count].into_iter().chain(calls.iter().enumerate().map(turn)).collect()
}

/// One argument after another, with code on lines of its own.
fn spelled(arguments: &Value) -> String {
    let Some(arguments) = arguments.as_object() else { return arguments.to_string() };
    let line = |(name, value): (&String, &Value)| match value.as_str() {
        Some(text) if text.contains('\n') => format!("{name}:\n{text}\n"),
        _ => format!("{name}: {value}\n"),
    };
    arguments.iter().map(line).collect()
}

//! A model call's prompt and reply.

use roundpen_arena::clip;
use roundpen_model::Message;
use roundpen_store::Call;

use crate::page::Block;
use crate::words::count;

/// `who` is the one who was asked, such as `The critic`.
pub(crate) fn exchange(who: &str, call: &Call) -> Block {
    exchange_within(who, call, usize::MAX)
}

/// The same, without the middle of a prompt that is longer than `bytes`.
pub(crate) fn exchange_within(who: &str, call: &Call, bytes: usize) -> Block {
    let Call { model, seconds, request, reply, .. } = call;
    let (sent, received) = (count(reply.usage.input_tokens), count(reply.usage.output_tokens));
    let about = if reply.usage.estimated { "about " } else { "" };
    let cut = if reply.truncated { " The reply was cut off." } else { "" };
    let note = format!("{model}: {about}{sent} tokens in and {received} out, {seconds:.1} s.{cut}");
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

//! A model call's prompt and reply.

use roundpen_arena::clip;
use roundpen_model::Message;
use roundpen_store::Call;

use crate::page::Block;
use crate::words::tokens;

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

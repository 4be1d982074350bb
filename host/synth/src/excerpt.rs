//! Shortens a game's texts to fit a prompt.

use roundpen_arena::clip;

const MAX_ACTION_BYTES: usize = 300;
/// An observation's start tells who the player is, and its end how things stand.
const HEAD_BYTES: usize = 1500;
const TAIL_BYTES: usize = 3500;

pub(crate) fn clip_action(action: &str) -> String {
    clip(action, MAX_ACTION_BYTES).into()
}

pub(crate) fn excerpt(text: &str) -> String {
    if text.len() <= HEAD_BYTES + TAIL_BYTES {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    let tail = &text[text.ceil_char_boundary(text.len() - TAIL_BYTES)..];
    format!("{head}\n<<< {} bytes not shown >>>\n{tail}", text.len() - head.len() - tail.len())
}

//! What the refiner's reply is applied to.

use roundpen_arena::{Language, Mode};
use roundpen_edit::Target;

/// The code goes into later prompts, whose size this bounds.
pub(crate) const MAX_CODE_BYTES: usize = 128 << 10;

pub(crate) fn target(parent: &str, is_stub: bool, language: Language, mode: Mode) -> Target<'_> {
    let entry_points: &[&[&str]] = match mode {
        Mode::Verifier => &[&["propose_action", "is_legal_action"]],
        Mode::Filter => &[&["propose_action", "is_legal_action", "legal_actions"]],
        Mode::Policy => &[&["policy"], &["propose_action"]],
    };
    Target {
        language,
        parent,
        is_stub,
        entry_points,
        wants_changes: false,
        max_bytes: MAX_CODE_BYTES,
    }
}

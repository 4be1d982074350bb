//! What a source is meant to be, by its text. It takes a role to compile one.

use roundpen_arena::{Language, Role};
use roundpen_edit::Outline;
use roundpen_hooks::Hook;

const HARNESS_FUNCTIONS: [&str; 4] =
    ["propose_action", "is_legal_action", "legal_actions", "policy"];

/// A source that looks like nothing is taken for a harness, and told what a harness needs.
pub fn role(text: &str, language: Language) -> Role {
    let outline = Outline::of(text, language);
    let defines = |name| outline.find(name).is_some();
    if outline.is_game() {
        Role::Game
    } else if Hook::all().any(|it| defines(it.name)) && !HARNESS_FUNCTIONS.into_iter().any(defines)
    {
        Role::Agent
    } else {
        Role::Harness
    }
}

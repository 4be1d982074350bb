//! What a source is meant to be, by its text. It takes a role to compile one.

use regex::Regex;
use roundpen_arena::{Language, Role};
use roundpen_hooks::Hook;

const HARNESS_FUNCTIONS: &str = "propose_action|is_legal_action|legal_actions|policy";

/// A source that looks like nothing is taken for a harness, and told what a harness needs.
pub fn role(text: &str, language: Language) -> Role {
    let has = |pattern: &str| Regex::new(pattern).expect("the pattern is valid").is_match(text);
    let defines = |names: &str| has(&format!(r"(?m)^((pub )?fn |def )?({names})\s*[(<=:]"));
    let is_game = match language {
        Language::Rust => has(r"(?m)^\s*(::)?(roundpen_guest::)?export_game!"),
        _ => has(r"(?m)^(from|import) +(roundpen_guest|textarena)\b") && has(r"(?m)^class "),
    };
    let hooks: Vec<_> = Hook::SURFACES.iter().chain(&Hook::MIDDLEWARE).map(|it| it.name).collect();
    if is_game {
        Role::Game
    } else if defines(&hooks.join("|")) && !defines(HARNESS_FUNCTIONS) {
        Role::Agent
    } else {
        Role::Harness
    }
}

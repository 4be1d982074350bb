//! Which of the contract's functions a harness has, and which a mode needs.

use roundpen_compile::{Language, Program};
use roundpen_sandbox::{Fault, FaultKind};

use crate::Mode;
use crate::bindings::Functions;

/// Each function's signature in Python and in Rust.
const SIGNATURES: [(Functions, &str, &str); 4] = [
    (
        Functions::PROPOSE_ACTION,
        "def propose_action(board: str) -> str",
        "pub fn propose_action(board: &str) -> String",
    ),
    (
        Functions::IS_LEGAL_ACTION,
        "def is_legal_action(board: str, action: str) -> bool",
        "pub fn is_legal_action(board: &str, action: &str) -> bool",
    ),
    (
        Functions::LEGAL_ACTIONS,
        "def legal_actions(board: str) -> list[str]",
        "pub fn legal_actions(board: &str) -> Vec<String>",
    ),
    (Functions::POLICY, "def policy(board: str) -> str", "pub fn policy(board: &str) -> String"),
];

pub(crate) fn names(functions: Functions) -> Vec<&'static str> {
    let defined = SIGNATURES.into_iter().filter(|(flag, ..)| functions.contains(*flag));
    defined.filter_map(|(_, python, _)| python.split([' ', '(']).nth(1)).collect()
}

/// Fails, as a compile error, unless a program that has these functions can play in `mode`.
pub(crate) fn require(program: &Program, has: Functions, mode: Mode) -> Result<(), Fault> {
    let both = Functions::PROPOSE_ACTION | Functions::IS_LEGAL_ACTION;
    let needed = match mode {
        Mode::Verifier => both,
        Mode::Filter => both | Functions::LEGAL_ACTIONS,
        Mode::Policy if has.contains(Functions::PROPOSE_ACTION) => Functions::empty(),
        Mode::Policy => Functions::POLICY,
    };
    if has.contains(needed) {
        return Ok(());
    }
    let mut message = format!("{} lacks a function that this mode calls:", program.name);
    for (function, python, rust) in SIGNATURES {
        if needed.contains(function) && !has.contains(function) {
            message += "\n    ";
            message += if program.written_in() == Language::Python { python } else { rust };
        }
    }
    Err(Fault::new(FaultKind::CompileError, message))
}

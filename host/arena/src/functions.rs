//! Which of the contract's functions a harness has, and which a mode needs.

use roundpen_compile::Program;
use roundpen_runtime::bindings::Functions;
use roundpen_sandbox::{Fault, FaultKind};

use crate::Mode;

const NAMES: [(Functions, &str); 4] = [
    (Functions::PROPOSE_ACTION, "propose_action"),
    (Functions::IS_LEGAL_ACTION, "is_legal_action"),
    (Functions::LEGAL_ACTIONS, "legal_actions"),
    (Functions::POLICY, "policy"),
];

pub(crate) fn names(functions: Functions) -> Vec<&'static str> {
    NAMES.into_iter().filter(|(flag, _)| functions.contains(*flag)).map(|(_, name)| name).collect()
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
    for name in names(needed & !has) {
        message += "\n    ";
        message += program.written_in().signature(name);
    }
    Err(Fault::new(FaultKind::CompileError, message))
}

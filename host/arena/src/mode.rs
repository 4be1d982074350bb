//! What a harness is for, and which of the contract's functions it needs for that.

use roundpen_compile::Program;
use roundpen_runtime::bindings::Functions;
use roundpen_sandbox::{Fault, FaultKind};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

/// What a harness is for, and so which of its functions are called and how it is scored.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", parse_err_ty = String, parse_err_fn = unknown_name)]
pub enum Mode {
    /// It checks a model's actions. `propose_action` plays.
    #[default]
    Verifier,
    /// It lists actions for a model to rank. A seeded pick from `legal_actions` plays,
    /// or `propose_action` where the list is empty.
    Filter,
    /// It plays by itself, with `policy` or else `propose_action`.
    Policy,
}

fn unknown_name(_: &str) -> String {
    "use verifier, filter or policy".into()
}

const NAMES: [(Functions, &str); 4] = [
    (Functions::PROPOSE_ACTION, "propose_action"),
    (Functions::IS_LEGAL_ACTION, "is_legal_action"),
    (Functions::LEGAL_ACTIONS, "legal_actions"),
    (Functions::POLICY, "policy"),
];

pub(crate) fn function_names(functions: Functions) -> Vec<&'static str> {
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
    for name in function_names(needed & !has) {
        message += "\n    ";
        message += program.written_in().signature(name);
    }
    Err(Fault::new(FaultKind::CompileError, message))
}

//! What other crates need to know of Python and Rust. How each is compiled is in its own folder.

use std::path::Path;
use std::str::FromStr;

use bytesize::MIB;
use roundpen_sandbox::InstanceState;
use serde::{Deserialize, Serialize};
use wasmtime::{Store, WasmCoreDump};

use crate::{Role, python, rust};

/// What a [`Source`](crate::Source) is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    /// One `.py` file.
    #[default]
    Python,
    /// One `.rs` file.
    Rust,
    /// A ready `.wasm` component.
    Component,
}

struct Facts {
    name: &'static str,
    title: &'static str,
    extension: &'static str,
    max_bytes: u64,
    is_interpreted: bool,
    /// A harness, a game and an agent harness.
    templates: [&'static str; 3],
    signatures: &'static [&'static str],
}

const PYTHON: Facts = Facts {
    name: "python",
    title: "Python",
    extension: "py",
    max_bytes: MIB,
    is_interpreted: true,
    templates: [
        include_str!("../../../examples/harnesses/tic_tac_toe.py"),
        include_str!("../../../examples/games/higher_or_lower.py"),
        include_str!("../templates/agent.py"),
    ],
    signatures: &[
        "def propose_action(board: str) -> str",
        "def is_legal_action(board: str, action: str) -> bool",
        "def legal_actions(board: str) -> list[str]",
        "def policy(board: str) -> str",
        "def build_system_prompt() -> str",
        "def build_bootstrap_instruction() -> str",
        "def build_execution_instruction() -> str",
        "def build_verification_instruction() -> str",
        "def build_failure_recovery_instruction() -> str",
        "def build_memory_sources() -> list[str]",
        "def build_skills() -> list[dict[str, str]]",
        "def build_subagents() -> list[dict[str, str]]",
        "def build_runtime_control_policy() -> dict[str, object]",
        "def before_model_call(state) -> dict | str | None",
        "def after_tool_result(state, result) -> dict | str | None",
        "def build_startup_commands() -> list[str]",
        "def build_tools() -> list[dict[str, object]]",
        "def build_tool_command(call) -> str | dict",
        "def build_tool_output(call, output) -> str",
    ],
};

const RUST: Facts = Facts {
    name: "rust",
    title: "Rust",
    extension: "rs",
    max_bytes: MIB,
    is_interpreted: false,
    templates: [
        include_str!("../../../examples/harnesses/tic_tac_toe.rs"),
        include_str!("../../../examples/games/nim/nim.rs"),
        include_str!("../templates/agent.rs"),
    ],
    signatures: &[
        "pub fn propose_action(board: &str) -> String",
        "pub fn is_legal_action(board: &str, action: &str) -> bool",
        "pub fn legal_actions(board: &str) -> Vec<String>",
        "pub fn policy(board: &str) -> String",
        "pub fn build_system_prompt() -> String",
        "pub fn build_bootstrap_instruction() -> String",
        "pub fn build_execution_instruction() -> String",
        "pub fn build_verification_instruction() -> String",
        "pub fn build_failure_recovery_instruction() -> String",
        "pub fn build_memory_sources() -> Vec<String>",
        "pub fn build_skills() -> Vec<Skill>",
        "pub fn build_subagents() -> Vec<Subagent>",
        "pub fn build_runtime_control_policy() -> RuntimeControlPolicy",
        "pub fn before_model_call(state: &State) -> Directive",
        "pub fn after_tool_result(state: &State, result: &ToolResult) -> Directive",
        "pub fn build_startup_commands() -> Vec<String>",
        "pub fn build_tools() -> Vec<Tool>",
        "pub fn build_tool_command(call: &ToolCall) -> Result<String, String>",
        "pub fn build_tool_output(call: &ToolCall, output: &CommandOutput) -> String",
    ],
};

/// Messages about a component give its functions in Rust's spelling, which is nearest to WIT's.
const COMPONENT: Facts = Facts {
    name: "component",
    title: "WebAssembly",
    extension: "wasm",
    max_bytes: 128 * MIB,
    ..RUST
};

impl Language {
    /// The languages whose text can be edited.
    pub const EDITABLE: [Self; 2] = [Self::Python, Self::Rust];

    /// The language that a file's extension stands for.
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let mut languages = Self::EDITABLE.into_iter().chain([Self::Component]);
        languages.find(|language| extension.eq_ignore_ascii_case(language.extension()))
    }

    /// As in flags, JSON and Markdown fences: `python`.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// As in a sentence: `Python`.
    pub fn title(self) -> &'static str {
        self.facts().title
    }

    /// The extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        self.facts().extension
    }

    /// Whether its sources run in an interpreter, which draws random numbers as it starts.
    pub fn is_interpreted(self) -> bool {
        self.facts().is_interpreted
    }

    /// A working source to start from. For an agent it is the first harness.
    pub fn template(self, role: Role) -> &'static str {
        self.facts().templates[role as usize]
    }

    /// How a harness's function or an agent's hook is declared. Panics on any other name.
    pub fn signature(self, function: &str) -> &'static str {
        let head = format!(" {function}(");
        let found = self.facts().signatures.iter().find(|signature| signature.contains(&head));
        found.expect("the contract has this function")
    }

    pub(crate) fn max_bytes(self) -> u64 {
        self.facts().max_bytes
    }

    fn facts(self) -> &'static Facts {
        match self {
            Self::Python => &PYTHON,
            Self::Rust => &RUST,
            Self::Component => &COMPONENT,
        }
    }
}

/// Parses the name of an editable language.
impl FromStr for Language {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::EDITABLE.into_iter().find(|it| it.name() == name).ok_or("use python or rust")
    }
}

/// A ready component may have been built from either language, so each reader gets its turn.
pub(crate) fn backtrace(store: &mut Store<InstanceState>, dump: &WasmCoreDump) -> Option<String> {
    python::backtrace::read(store, dump).or_else(|| rust::backtrace::read(dump))
}

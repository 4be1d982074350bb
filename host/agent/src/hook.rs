//! The functions that an agent harness may define.

use roundpen_arena::plumbing::hooks::Defined;
use roundpen_arena::{Fault, FaultKind, Language, Outline};
use serde::Serialize;

/// One function of an agent harness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Hook {
    /// Its name, in both languages.
    pub name: &'static str,
    /// Its signature in Python.
    pub python: &'static str,
    /// Its signature in Rust.
    pub rust: &'static str,
    /// What the agent does with its value.
    pub effect: &'static str,
    #[serde(skip)]
    pub(crate) flag: Defined,
}

macro_rules! builder {
    ($name:literal, $flag:ident, $python:literal, $rust:literal, $effect:literal) => {
        Hook {
            name: $name,
            python: concat!("def ", $name, "() -> ", $python),
            rust: concat!("pub fn ", $name, "() -> ", $rust),
            effect: $effect,
            flag: Defined::$flag,
        }
    };
}

impl Hook {
    /// The paper's nine, in the order of the fields of [`Surfaces`](crate::Surfaces).
    #[rustfmt::skip]
    pub const SURFACES: [Self; 9] = [
        builder!("build_system_prompt", BUILD_SYSTEM_PROMPT, "str", "String",
            "Opens the system prompt."),
        builder!("build_bootstrap_instruction", BUILD_BOOTSTRAP_INSTRUCTION, "str", "String",
            "Shown until the first tool result."),
        builder!("build_execution_instruction", BUILD_EXECUTION_INSTRUCTION, "str", "String",
            "Always in the system prompt: how to work."),
        builder!("build_verification_instruction", BUILD_VERIFICATION_INSTRUCTION, "str", "String",
            "Always in the system prompt: how to check the work."),
        builder!("build_failure_recovery_instruction", BUILD_FAILURE_RECOVERY_INSTRUCTION, "str",
            "String", "Shown in the call that follows a tool error."),
        builder!("build_memory_sources", BUILD_MEMORY_SOURCES, "list[str]", "Vec<String>",
            "Paths in the task's environment. Those that exist are quoted in the system prompt."),
        builder!("build_skills", BUILD_SKILLS, "list[dict[str, str]]", "Vec<Skill>",
            "Each is listed by name and description, and the agent reads its body on demand."),
        builder!("build_subagents", BUILD_SUBAGENTS, "list[dict[str, str]]", "Vec<Subagent>",
            "Helpers with a system prompt of their own, reached through the `task` tool."),
        builder!("build_runtime_control_policy", BUILD_RUNTIME_CONTROL_POLICY, "dict[str, object]",
            "RuntimeControlPolicy",
            "While enabled, its instruction is shown in every call once a limit is reached."),
    ];

    /// Code that runs during a trial. The paper has none.
    pub const MIDDLEWARE: [Self; 2] = [
        Self {
            name: "before_model_call",
            python: "def before_model_call(state) -> dict | str | None",
            rust: "pub fn before_model_call(state: &State) -> Directive",
            effect: "Runs before each model call. May add an instruction, refuse commands or stop.",
            flag: Defined::BEFORE_MODEL_CALL,
        },
        Self {
            name: "after_tool_result",
            python: "def after_tool_result(state, result) -> dict | str | None",
            rust: "pub fn after_tool_result(state: &State, result: &ToolResult) -> Directive",
            effect: "Runs after each tool result. May add an instruction, refuse commands or stop.",
            flag: Defined::AFTER_TOOL_RESULT,
        },
    ];

    /// The surfaces, then the middleware.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::SURFACES.into_iter().chain(Self::MIDDLEWARE)
    }

    /// Its signature in a language.
    pub fn signature(&self, language: Language) -> &'static str {
        if language == Language::Rust { self.rust } else { self.python }
    }

    /// All that a model needs to know to write a harness, as Markdown.
    pub fn reference(language: Language, with_middleware: bool) -> String {
        let hooks: Vec<_> = Self::all().take(if with_middleware { 11 } else { 9 }).collect();
        let context = serde_json::json!({
            "hooks": hooks, "language": language, "middleware": with_middleware,
        });
        crate::prompts::render("reference.md", context)
    }
}

/// A misspelt hook would be absent without a word, so names that look like hooks are reserved.
pub(crate) fn refuse_lookalikes(file: &str, text: &str, language: Language) -> Result<(), Fault> {
    for item in Outline::of(text, language).items {
        let Some(name) = item.name else { continue };
        let like_middleware = name.starts_with("before_") || name.starts_with("after_");
        let reserved = name.starts_with("build_") || item.is_function && like_middleware;
        if reserved && Hook::all().all(|hook| hook.name != name) {
            let nearest = Hook::all().min_by_key(|hook| strsim::levenshtein(hook.name, &name));
            let message = format!(
                "{file} defines {name}, which is no hook. The nearest is\n    {}\n\
                A helper's name must not start with build_, before_ or after_.",
                nearest.expect("there are hooks").signature(language)
            );
            return Err(Fault::new(FaultKind::CompileError, message));
        }
    }
    Ok(())
}

pub(crate) fn no_hooks(file: &str, language: Language) -> Fault {
    let signatures: Vec<_> = Hook::all().map(|hook| hook.signature(language)).collect();
    let list = signatures.join("\n    ");
    let message = format!("{file} defines none of an agent harness's hooks:\n    {list}");
    Fault::new(FaultKind::CompileError, message)
}

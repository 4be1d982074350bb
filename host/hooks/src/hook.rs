//! The functions that an agent harness may define.

use roundpen_edit::{ItemKind, Outline};
use roundpen_runtime::bindings::commands::Defined as DefinedCommands;
use roundpen_runtime::bindings::hooks::Defined;
use roundpen_runtime::{Fault, FaultKind, Language};

/// One function of an agent harness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hook {
    /// Its name, in both languages.
    pub name: &'static str,
    /// What the agent does with its value.
    pub effect: &'static str,
    flag: Flag,
}

/// How a component says that it has a hook. Each interface has flags of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flag {
    Hooks(Defined),
    Commands(DefinedCommands),
}

const fn hook(name: &'static str, flag: Defined, effect: &'static str) -> Hook {
    Hook { name, effect, flag: Flag::Hooks(flag) }
}

const fn command_hook(name: &'static str, flag: DefinedCommands, effect: &'static str) -> Hook {
    Hook { name, effect, flag: Flag::Commands(flag) }
}

impl Hook {
    /// The paper's nine, in the order of the fields of [`Surfaces`](crate::Surfaces).
    #[rustfmt::skip]
    pub const SURFACES: [Self; 9] = [
        hook("build_system_prompt", Defined::BUILD_SYSTEM_PROMPT,
            "Opens the system prompt."),
        hook("build_bootstrap_instruction", Defined::BUILD_BOOTSTRAP_INSTRUCTION,
            "Shown until the first tool result."),
        hook("build_execution_instruction", Defined::BUILD_EXECUTION_INSTRUCTION,
            "Always in the system prompt: how to work."),
        hook("build_verification_instruction", Defined::BUILD_VERIFICATION_INSTRUCTION,
            "Always in the system prompt: how to check the work."),
        hook("build_failure_recovery_instruction", Defined::BUILD_FAILURE_RECOVERY_INSTRUCTION,
            "Shown in the call that follows a tool error."),
        hook("build_memory_sources", Defined::BUILD_MEMORY_SOURCES,
            "Paths in the task's environment. Those that exist are quoted in the system prompt."),
        hook("build_skills", Defined::BUILD_SKILLS,
            "Each is listed by name and description, and the agent reads its body on demand."),
        hook("build_subagents", Defined::BUILD_SUBAGENTS,
            "Helpers with a system prompt of their own, reached through the `task` tool."),
        hook("build_runtime_control_policy", Defined::BUILD_RUNTIME_CONTROL_POLICY,
            "While enabled, its instruction is shown in every call once a limit is reached."),
    ];

    /// Code that runs during a trial. The paper has none.
    #[rustfmt::skip]
    pub const MIDDLEWARE: [Self; 2] = [
        hook("before_model_call", Defined::BEFORE_MODEL_CALL,
            "Runs before each model call. May add an instruction, refuse commands or stop."),
        hook("after_tool_result", Defined::AFTER_TOOL_RESULT,
            "Runs after each tool result. May add an instruction, refuse commands or stop."),
    ];

    /// Gives the commands that run before the first turn.
    pub const STARTUP_COMMANDS: Self = command_hook(
        "build_startup_commands",
        DefinedCommands::BUILD_STARTUP_COMMANDS,
        "Shell commands that run in the task before the first turn. Their output follows the task.",
    );

    /// Declares the harness's own tools.
    pub const TOOLS: Self = command_hook(
        "build_tools",
        DefinedCommands::BUILD_TOOLS,
        "Tools of the harness's own, which the agent is offered beside the built-in ones.",
    );

    /// What carries those tools out: from a call to a command, and from its output to a result.
    #[rustfmt::skip]
    pub const TOOL_CODE: [Self; 2] = [
        command_hook("build_tool_command", DefinedCommands::BUILD_TOOL_COMMAND,
            "Turns a call of one of those tools into a shell command, or refuses it."),
        command_hook("build_tool_output", DefinedCommands::BUILD_TOOL_OUTPUT,
            "Turns that command's output into what the agent sees. It may be left out."),
    ];

    /// Those that lead to commands in the task. The paper has none.
    pub const COMMANDS: [Self; 4] =
        [Self::STARTUP_COMMANDS, Self::TOOLS, Self::TOOL_CODE[0], Self::TOOL_CODE[1]];

    /// The surfaces, the middleware, and then the hooks for commands.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::SURFACES.into_iter().chain(Self::MIDDLEWARE).chain(Self::COMMANDS)
    }

    /// Those that a component has, by the flags of its two interfaces.
    pub(crate) fn among(hooks: Defined, commands: DefinedCommands) -> Vec<Self> {
        let has = |hook: &Self| match hook.flag {
            Flag::Hooks(flag) => hooks.contains(flag),
            Flag::Commands(flag) => commands.contains(flag),
        };
        Self::all().filter(has).collect()
    }
}

/// A misspelt hook would be ignored silently, so names that look like hooks are reserved.
pub(crate) fn refuse_lookalikes(file: &str, text: &str, language: Language) -> Result<(), Fault> {
    for item in Outline::of(text, language).items {
        let Some(name) = item.name else { continue };
        let like_middleware = name.starts_with("before_") || name.starts_with("after_");
        let reserved =
            name.starts_with("build_") || item.kind == ItemKind::Function && like_middleware;
        if reserved && Hook::all().all(|hook| hook.name != name) {
            let nearest = Hook::all().min_by_key(|hook| strsim::levenshtein(hook.name, &name));
            let message = format!(
                "{file} defines {name}, which is no hook. The nearest is\n    {}\n\
                A helper's name must not start with build_, before_ or after_.",
                language.signature(nearest.expect("there are hooks").name)
            );
            return Err(Fault::new(FaultKind::CompileError, message));
        }
    }
    Ok(())
}

pub(crate) fn no_tool_command(file: &str, language: Language) -> Fault {
    let signature = language.signature(Hook::TOOL_CODE[0].name);
    let message = format!("{file} has tools, and nothing to carry them out:\n    {signature}");
    Fault::new(FaultKind::CompileError, message)
}

pub(crate) fn no_hooks(file: &str, language: Language) -> Fault {
    let signatures: Vec<_> = Hook::all().map(|hook| language.signature(hook.name)).collect();
    let list = signatures.join("\n    ");
    let message = format!("{file} defines none of an agent harness's hooks:\n    {list}");
    Fault::new(FaultKind::CompileError, message)
}

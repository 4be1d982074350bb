//! Puts a module's plain functions behind the `agent-with-commands` world.

pub use bindings::exports::roundpen::guest::{commands, hooks};
use commands::{CommandOutput, Invocation, Tool, ToolCall};
use hooks::{Directive, Fault, RuntimeControlPolicy, Skill, State, Subagent, ToolResult};

pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "agent-with-commands",
        pub_export_macro: true,
        export_macro_name: "export_agent_world",
        default_bindings_module: "$crate::agent_export::bindings",
        runtime_path: "wit_bindgen::rt",
    });
}

/// What the stand-in for a hook that the author left out returns.
pub struct Absent;

/// What a hook may return where the contract has a `T`.
pub trait Returned<T> {
    const DEFINED: bool = true;

    fn value(self) -> Result<T, Fault>;
}

impl<T> Returned<T> for Absent {
    const DEFINED: bool = false;

    fn value(self) -> Result<T, Fault> {
        let kind = bindings::roundpen::guest::faults::FaultKind::CompileError;
        Err(Fault { kind, message: "the harness has no such hook".into() })
    }
}

macro_rules! accept {
    ($($given:ty => $wanted:ty: $convert:expr;)*) => {$(
        impl Returned<$wanted> for $given {
            fn value(self) -> Result<$wanted, Fault> {
                Ok($convert(self))
            }
        }
    )*};
}

accept! {
    String => String: Into::into;
    &str => String: Into::into;
    Vec<String> => Vec<String>: Into::into;
    Vec<&str> => Vec<String>: |paths: Vec<&str>| paths.into_iter().map(Into::into).collect();
    Vec<Skill> => Vec<Skill>: Into::into;
    Vec<Subagent> => Vec<Subagent>: Into::into;
    RuntimeControlPolicy => RuntimeControlPolicy: Into::into;
    Directive => Directive: Into::into;
    Option<Directive> => Directive: Option::unwrap_or_default;
    Vec<Tool> => Vec<Tool>: Into::into;
    String => Invocation: Invocation::Run;
    &str => Invocation: |command: &str| Invocation::Run(command.into());
    Result<String, String> => Invocation:
        |made: Result<String, String>| made.map_or_else(Invocation::Refuse, Invocation::Run);
}

/// A function that fits a hook. Being its own trait, it gets the function's name into the error.
#[diagnostic::on_unimplemented(
    message = "`{Self}` must take `{Arguments}` and return `{T}`",
    label = "a hook has the wrong signature"
)]
pub trait Hook<Arguments, T> {
    const DEFINED: bool;

    fn run(self, arguments: Arguments) -> Result<T, Fault>;
}

macro_rules! hook {
    ($($name:ident: $argument:ty),*) => {
        #[diagnostic::do_not_recommend]
        impl<'a, F, R: Returned<T>, T> Hook<($(&'a $argument,)*), T> for F
        where
            F: Fn($(&'a $argument),*) -> R,
        {
            const DEFINED: bool = R::DEFINED;

            fn run(self, ($($name,)*): ($(&'a $argument,)*)) -> Result<T, Fault> {
                self($($name),*).value()
            }
        }
    };
}

hook!();
hook!(state: State);
hook!(state: State, latest: ToolResult);
hook!(call: ToolCall);
hook!(call: ToolCall, output: CommandOutput);

pub fn is_defined<Arguments, T, H: Hook<Arguments, T>>(_: H) -> bool {
    H::DEFINED
}

/// Makes this crate an agent harness, from the `build_*` functions and the middleware of the
/// calling module, and brings the types of [`agent`](crate::agent) into scope.
///
/// A hook that is missing counts as absent. One with another signature does not compile.
#[macro_export]
macro_rules! export_agent {
    () => {
        #[allow(unused_imports)]
        use $crate::agent::*;

        #[cfg(target_arch = "wasm32")]
        #[allow(dead_code, unused_imports)]
        mod __roundpen {
            use $crate::agent::*;
            use $crate::agent_export::commands::{self, Invocation};
            use $crate::agent_export::hooks::{self, Fault};
            use $crate::agent_export::{self as sdk, Absent, Hook};

            struct Exported;

            $crate::export_agent! {
                hooks, begin(_seed: u64) -> Result<hooks::Defined, Fault> = Ok;
                BUILD_SYSTEM_PROMPT build_system_prompt() -> String;
                BUILD_BOOTSTRAP_INSTRUCTION build_bootstrap_instruction() -> String;
                BUILD_EXECUTION_INSTRUCTION build_execution_instruction() -> String;
                BUILD_VERIFICATION_INSTRUCTION build_verification_instruction() -> String;
                BUILD_FAILURE_RECOVERY_INSTRUCTION build_failure_recovery_instruction() -> String;
                BUILD_MEMORY_SOURCES build_memory_sources() -> Vec<String>;
                BUILD_SKILLS build_skills() -> Vec<Skill>;
                BUILD_SUBAGENTS build_subagents() -> Vec<Subagent>;
                BUILD_RUNTIME_CONTROL_POLICY build_runtime_control_policy() -> RuntimeControlPolicy;
                BEFORE_MODEL_CALL before_model_call(state: State) -> Directive;
                AFTER_TOOL_RESULT after_tool_result(state: State, latest: ToolResult) -> Directive;
            }

            $crate::export_agent! {
                commands, defined_hooks() -> commands::Defined = ::core::convert::identity;
                BUILD_STARTUP_COMMANDS build_startup_commands() -> Vec<String>;
                BUILD_TOOLS build_tools() -> Vec<Tool>;
                BUILD_TOOL_COMMAND build_tool_command(call: ToolCall) -> Invocation;
                BUILD_TOOL_OUTPUT build_tool_output(call: ToolCall, output: CommandOutput) -> String;
            }

            sdk::bindings::export_agent_world!(Exported);
        }
    };
    // One interface: the function that says which hooks the author wrote, and then each hook.
    (
        $interface:ident, $which:ident $unused:tt -> $flags:ty = $wrap:path;
        $($flag:ident $hook:ident($($name:ident: $argument:ty),*) -> $value:ty;)+
    ) => {
        // The author's own items hide these wherever `use super::*` imports them.
        $(fn $hook($(_: &$argument),*) -> Absent { Absent })+

        impl $interface::Guest for Exported {
            fn $which $unused -> $flags {
                let mut has = $interface::Defined::empty();
                $(has.set(
                    $interface::Defined::$flag,
                    sdk::is_defined::<($(&$argument,)*), $value, _>({ use super::*; $hook }),
                );)+
                $wrap(has)
            }

            $(fn $hook($($name: $argument),*) -> Result<$value, Fault> {
                Hook::run({ use super::*; $hook }, ($(&$name,)*))
            })+
        }
    };
}

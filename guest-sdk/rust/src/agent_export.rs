//! Puts a module's plain functions behind the `agent` world.

pub use bindings::exports::roundpen::guest::hooks;
use hooks::{Directive, Fault, RuntimeControlPolicy, Skill, State, Subagent, ToolResult};

pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "agent",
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

        $crate::export_agent! {
            build_system_prompt BUILD_SYSTEM_PROMPT: String,
            build_bootstrap_instruction BUILD_BOOTSTRAP_INSTRUCTION: String,
            build_execution_instruction BUILD_EXECUTION_INSTRUCTION: String,
            build_verification_instruction BUILD_VERIFICATION_INSTRUCTION: String,
            build_failure_recovery_instruction BUILD_FAILURE_RECOVERY_INSTRUCTION: String,
            build_memory_sources BUILD_MEMORY_SOURCES: Vec<String>,
            build_skills BUILD_SKILLS: Vec<Skill>,
            build_subagents BUILD_SUBAGENTS: Vec<Subagent>,
            build_runtime_control_policy BUILD_RUNTIME_CONTROL_POLICY: RuntimeControlPolicy,
        }
    };
    ($($builder:ident $flag:ident: $value:ty,)+) => {
        #[cfg(target_arch = "wasm32")]
        #[allow(dead_code, unused_imports)]
        mod __roundpen {
            use $crate::agent::*;
            use $crate::agent_export::hooks::{Defined, Fault, Guest};
            use $crate::agent_export::{self as sdk, Absent, Hook};

            // The author's own items hide these wherever `use super::*` imports them.
            $(fn $builder() -> Absent { Absent })+
            fn before_model_call(_: &State) -> Absent { Absent }
            fn after_tool_result(_: &State, _: &ToolResult) -> Absent { Absent }

            struct Exported;

            impl Guest for Exported {
                fn begin(_seed: u64) -> Result<Defined, Fault> {
                    let mut has = Defined::empty();
                    $(has.set(
                        Defined::$flag,
                        sdk::is_defined::<(), $value, _>({ use super::*; $builder }),
                    );)+
                    let before = { use super::*; before_model_call };
                    let before = sdk::is_defined::<(&State,), Directive, _>(before);
                    has.set(Defined::BEFORE_MODEL_CALL, before);
                    let after = { use super::*; after_tool_result };
                    let after = sdk::is_defined::<(&State, &ToolResult), Directive, _>(after);
                    has.set(Defined::AFTER_TOOL_RESULT, after);
                    Ok(has)
                }

                $(fn $builder() -> Result<$value, Fault> {
                    Hook::run({ use super::*; $builder }, ())
                })+

                fn before_model_call(state: State) -> Result<Directive, Fault> {
                    Hook::run({ use super::*; before_model_call }, (&state,))
                }

                fn after_tool_result(state: State, latest: ToolResult) -> Result<Directive, Fault> {
                    Hook::run({ use super::*; after_tool_result }, (&state, &latest))
                }
            }

            sdk::bindings::export_agent_world!(Exported);
        }
    };
}

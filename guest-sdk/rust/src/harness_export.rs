//! Puts a module's plain functions behind the `harness` world.

pub use bindings::exports::roundpen::guest::{lifecycle, rules};
pub use bindings::roundpen::guest::faults::{Fault, FaultKind};

pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "harness-with-shortcuts",
        skip: ["start", "propose-action", "policy", "is-proposal-legal"],
        pub_export_macro: true,
        export_macro_name: "export_harness_world",
        default_bindings_module: "$crate::harness_export::bindings",
        runtime_path: "wit_bindgen::rt",
    });
}

pub type Chooser<'a> = &'a dyn Fn(&str) -> String;
pub type Checker<'a> = &'a dyn Fn(&str, &str) -> bool;
pub type Lister<'a> = &'a dyn Fn(&str) -> Vec<String>;

/// Whatever the author gave a name of the contract to. Its inherent methods exist only
/// where the signature fits; elsewhere the call falls through to [`Absent`].
pub struct Named<'a, T>(pub &'a T);

impl<'a, T: Fn(&str) -> String> Named<'a, T> {
    pub fn chooser(self) -> Option<Chooser<'a>> {
        Some(self.0)
    }
}

impl<'a, T: Fn(&str, &str) -> bool> Named<'a, T> {
    pub fn checker(self) -> Option<Checker<'a>> {
        Some(self.0)
    }
}

impl<'a, T: Fn(&str) -> Vec<String>> Named<'a, T> {
    pub fn lister(self) -> Option<Lister<'a>> {
        Some(self.0)
    }
}

pub trait Absent: Sized {
    fn chooser(self) -> Option<Chooser<'static>> {
        None
    }

    fn checker(self) -> Option<Checker<'static>> {
        None
    }

    fn lister(self) -> Option<Lister<'static>> {
        None
    }
}

impl<T> Absent for Named<'_, T> {}

pub const ABSENT: &str = "the harness has no such function";

pub fn absent() -> Fault {
    Fault { kind: FaultKind::CompileError, message: ABSENT.into() }
}

/// Makes this crate a harness component, from the functions of the calling module:
///
/// ```text
/// fn propose_action(board: &str) -> String
/// fn is_legal_action(board: &str, action: &str) -> bool
/// fn legal_actions(board: &str) -> Vec<String>
/// fn policy(board: &str) -> String
/// ```
///
/// A name that is missing, or has another signature, counts as absent.
#[macro_export]
macro_rules! export_harness {
    () => {
        #[cfg(target_arch = "wasm32")]
        mod __roundpen {
            use $crate::harness_export::{self as sdk, Absent as _, Fault, lifecycle::Functions};
            use $crate::{abi, harness_turns as turns};

            // The author's own items hide these wherever `named!` imports them.
            fn propose_action() {}
            fn is_legal_action() {}
            fn legal_actions() {}
            fn policy() {}

            macro_rules! named {
                ($name:ident) => {
                    sdk::Named({
                        #[allow(unused_imports)]
                        use super::*;
                        &$name
                    })
                };
            }

            #[unsafe(export_name = "roundpen:guest/lifecycle@0.1.0#start")]
            extern "C" fn export_start(_seed: u64) -> abi::Returned {
                abi::run_ctors_once();
                let mut has = Functions::empty();
                has.set(Functions::PROPOSE_ACTION, named!(propose_action).chooser().is_some());
                has.set(Functions::IS_LEGAL_ACTION, named!(is_legal_action).checker().is_some());
                has.set(Functions::LEGAL_ACTIONS, named!(legal_actions).lister().is_some());
                has.set(Functions::POLICY, named!(policy).chooser().is_some());
                abi::Answer::<u8>::Ok(has.bits()).returned()
            }

            #[unsafe(export_name = "roundpen:guest/rules@0.1.0#propose-action")]
            unsafe extern "C" fn export_propose(board: *mut u8, length: usize) -> abi::Returned {
                // SAFETY: only the host calls this.
                let board = unsafe { abi::text(board, length) };
                turns::propose(named!(propose_action).chooser(), board)
            }

            #[unsafe(export_name = "roundpen:guest/strategy@0.1.0#policy")]
            unsafe extern "C" fn export_policy(board: *mut u8, length: usize) -> abi::Returned {
                // SAFETY: only the host calls this.
                let board = unsafe { abi::text(board, length) };
                turns::propose(named!(policy).chooser(), board)
            }

            #[unsafe(export_name = "roundpen:guest/shortcuts@0.1.0#is-proposal-legal")]
            extern "C" fn export_check() -> abi::Returned {
                turns::check_proposal(named!(is_legal_action).checker())
            }

            struct Exported;

            impl sdk::rules::Guest for Exported {
                fn is_legal_action(board: String, action: String) -> Result<bool, Fault> {
                    Ok(named!(is_legal_action).checker().ok_or_else(sdk::absent)?(&board, &action))
                }

                fn legal_actions(board: String) -> Result<Vec<String>, Fault> {
                    Ok(named!(legal_actions).lister().ok_or_else(sdk::absent)?(&board))
                }
            }

            sdk::bindings::export_harness_world!(Exported);
        }
    };
}

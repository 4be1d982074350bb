use std::sync::Arc;

use roundpen_compile::Program;
use roundpen_sandbox::{Fault, InstanceState};
use wasmtime::{Store, component};

use crate::bindings::{calls, lifecycle, rules, shortcuts, strategy};
use crate::running::wrong_world;

/// A compiled harness or policy. Cheap to clone.
#[derive(Clone)]
pub struct Harness(pub(crate) Arc<CompiledHarness>);

pub(crate) struct CompiledHarness {
    pub program: Program,
    pub lifecycle: lifecycle::GuestIndices,
    pub rules: Option<rules::GuestIndices>,
    pub strategy: Option<strategy::GuestIndices>,
    pub shortcuts: Option<shortcuts::GuestIndices>,
    pub calls: Option<calls::GuestIndices>,
}

/// What one instance exports.
pub(crate) struct Exports {
    pub lifecycle: lifecycle::Guest,
    pub rules: Option<rules::Guest>,
    pub strategy: Option<strategy::Guest>,
    pub shortcuts: Option<shortcuts::Guest>,
    pub calls: Option<calls::Guest>,
}

impl CompiledHarness {
    pub fn exports(
        &self,
        store: &mut Store<InstanceState>,
        of: &component::Instance,
    ) -> wasmtime::Result<Exports> {
        Ok(Exports {
            lifecycle: self.lifecycle.load(&mut *store, of)?,
            rules: self.rules.as_ref().map(|it| it.load(&mut *store, of)).transpose()?,
            strategy: self.strategy.as_ref().map(|it| it.load(&mut *store, of)).transpose()?,
            shortcuts: self.shortcuts.as_ref().map(|it| it.load(&mut *store, of)).transpose()?,
            calls: self.calls.as_ref().map(|it| it.load(&mut *store, of)).transpose()?,
        })
    }
}

impl Harness {
    pub(crate) fn new(program: Program) -> Result<Self, Fault> {
        const LIFECYCLE: &str = "roundpen:guest/lifecycle@0.1.0 (start)";
        const PLAY: &str = "roundpen:guest/rules@0.1.0 (propose-action, is-legal-action, \
            legal-actions) or roundpen:guest/strategy@0.1.0 (policy)";
        let linked = program.guest.linked();
        let rules = rules::GuestIndices::new(linked).ok();
        let strategy = strategy::GuestIndices::new(linked).ok();
        let shortcuts = shortcuts::GuestIndices::new(linked).ok();
        let calls = calls::GuestIndices::new(linked).ok();
        let missing =
            match (lifecycle::GuestIndices::new(linked), rules.is_some() || strategy.is_some()) {
                (Ok(lifecycle), true) => {
                    return Ok(Self(Arc::new(CompiledHarness {
                        program,
                        lifecycle,
                        rules,
                        strategy,
                        shortcuts,
                        calls,
                    })));
                }
                (Ok(_), false) => PLAY.to_owned(),
                (Err(_), true) => LIFECYCLE.to_owned(),
                (Err(_), false) => format!("{LIFECYCLE}, and {PLAY}"),
            };
        Err(wrong_world(&program, "harness", &missing))
    }
}

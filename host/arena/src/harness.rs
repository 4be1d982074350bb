use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use roundpen_compile::Program;
use roundpen_runtime::bindings::{calls, lifecycle, preloading, rules, shortcuts, strategy};
use roundpen_runtime::{LoadedState, wrong_world};
use roundpen_sandbox::{Fault, InstanceState, Limits, Locator};
use wasmtime::{Store, component};

use crate::Seeding;

/// A compiled harness or policy. Cheap to clone.
#[derive(Clone)]
pub struct Harness(pub(crate) Arc<CompiledHarness>, pub(crate) Seeding);

pub(crate) struct CompiledHarness {
    pub program: Program,
    pub lifecycle: lifecycle::GuestIndices,
    pub preloading: Option<preloading::GuestIndices>,
    pub rules: Option<rules::GuestIndices>,
    pub strategy: Option<strategy::GuestIndices>,
    pub shortcuts: Option<shortcuts::GuestIndices>,
    pub calls: Option<calls::GuestIndices>,
    /// The form of it that a profile samples, and what names its functions.
    pub profiled: Option<(Arc<CompiledHarness>, Locator)>,
    /// The loaded state that its players share, and the limits that it was loaded under.
    latest: Mutex<Option<(Limits, Arc<Loading>)>>,
}

/// What the players of one harness under the same limits share.
#[derive(Default)]
pub(crate) struct Loading {
    pub state: LoadedState,
    /// The fuel that `preload` burns, or None if the harness must load in each episode.
    pub preload_fuel: OnceLock<Option<u64>>,
}

/// What one instance exports.
pub(crate) struct Exports {
    pub lifecycle: lifecycle::Guest,
    pub preloading: Option<preloading::Guest>,
    pub rules: Option<rules::Guest>,
    pub strategy: Option<strategy::Guest>,
    pub shortcuts: Option<shortcuts::Guest>,
    pub calls: Option<calls::Guest>,
}

impl CompiledHarness {
    pub fn loading(&self, limits: Limits) -> Arc<Loading> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|(known, _)| *known != limits);
        latest.get_or_insert_with(|| (limits, Arc::default())).1.clone()
    }

    pub fn exports(
        &self,
        store: &mut Store<InstanceState>,
        of: &component::Instance,
    ) -> wasmtime::Result<Exports> {
        Ok(Exports {
            lifecycle: self.lifecycle.load(&mut *store, of)?,
            preloading: self.preloading.as_ref().map(|it| it.load(&mut *store, of)).transpose()?,
            rules: self.rules.as_ref().map(|it| it.load(&mut *store, of)).transpose()?,
            strategy: self.strategy.as_ref().map(|it| it.load(&mut *store, of)).transpose()?,
            shortcuts: self.shortcuts.as_ref().map(|it| it.load(&mut *store, of)).transpose()?,
            calls: self.calls.as_ref().map(|it| it.load(&mut *store, of)).transpose()?,
        })
    }
}

impl Harness {
    /// Changes how the players that are made from now on are seeded.
    pub fn set_seeding(&mut self, seeding: Seeding) {
        self.1 = seeding;
    }

    pub(crate) fn new(
        program: Program,
        profiled: Option<(Program, Locator)>,
    ) -> Result<Self, Fault> {
        const LIFECYCLE: &str = "roundpen:guest/lifecycle@0.1.0 (start)";
        const PLAY: &str = "roundpen:guest/rules@0.1.0 (propose-action, is-legal-action, \
            legal-actions) or roundpen:guest/strategy@0.1.0 (policy)";
        let linked = program.guest.linked();
        let (rules, strategy) =
            (rules::GuestIndices::new(linked).ok(), strategy::GuestIndices::new(linked).ok());
        let lacks = |missing: &str| Err(wrong_world(&program, "harness", missing));
        let can_play = rules.is_some() || strategy.is_some();
        let lifecycle = match (lifecycle::GuestIndices::new(linked), can_play) {
            (Ok(lifecycle), true) => lifecycle,
            (Ok(_), false) => return lacks(PLAY),
            (Err(_), true) => return lacks(LIFECYCLE),
            (Err(_), false) => return lacks(&format!("{LIFECYCLE}, and {PLAY}")),
        };
        let profiled = match profiled {
            Some((program, locator)) => Some((Self::new(program, None)?.0, locator)),
            None => None,
        };
        let compiled = CompiledHarness {
            lifecycle,
            preloading: preloading::GuestIndices::new(linked).ok(),
            rules,
            strategy,
            shortcuts: shortcuts::GuestIndices::new(linked).ok(),
            calls: calls::GuestIndices::new(linked).ok(),
            profiled,
            latest: Mutex::default(),
            program,
        };
        Ok(Self(compiled.into(), Seeding::default()))
    }
}

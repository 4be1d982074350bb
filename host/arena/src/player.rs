use std::sync::Arc;

use roundpen_runtime::bindings::{Functions, faults};
use roundpen_runtime::{FuelUse, Slot};
use roundpen_sandbox::{
    Error, Fault, FaultKind, InstanceState, Limits, OutputTail, Sampler, with_output,
};
use wasmtime::Store;

use crate::harness::{Exports, Loading};
use crate::harness_loader::Loader;
use crate::{Harness, Mode, mode};

const BUDGET_SPENT: &str = "this rollout has spent its share of the evaluation's budget of fuel";

/// A harness in one seat, with an instance of its own.
///
/// Call [`start`](Self::start) before each episode. After an error, nothing else
/// works until it has been called again.
pub struct Player {
    harness: Harness,
    limits: Limits,
    loading: Arc<Loading>,
    slot: Slot<Exports>,
    /// Whether the slot's instance is in its loaded state.
    is_prepared: bool,
    functions: Functions,
    /// The most that the slot's fuel may come to.
    ceiling: Option<u64>,
    /// The fuel for each call that it makes.
    call_fuel: u64,
    /// What its episodes were charged for a loading that was done once for all.
    preloading_fuel: u64,
    /// Takes samples of each instance that [`start`](Self::start) makes.
    pub(crate) sampler: Option<Sampler>,
}

impl Player {
    /// Does no work until the first episode starts.
    pub fn new(harness: &Harness, limits: Limits) -> Self {
        Self {
            harness: harness.clone(),
            limits,
            loading: harness.0.loading(limits),
            slot: Slot::empty(),
            is_prepared: false,
            functions: Functions::empty(),
            ceiling: None,
            call_fuel: limits.fuel,
            preloading_fuel: 0,
            sampler: None,
        }
    }

    /// Gives its calls less fuel than its limits do. It still starts from the state that
    /// another player with those limits has loaded, whatever fuel that took.
    pub fn with_fuel(self, fuel: u64) -> Self {
        Self { call_fuel: fuel.min(self.limits.fuel), ..self }
    }

    /// Ends the episode, and does now what it can of the next [`start`](Self::start).
    pub fn prepare(&mut self) -> Result<(), Error> {
        if !self.is_prepared {
            self.slot.restore();
            if self.slot.running.is_none() {
                self.slot.running = self.loading.state.restored(&self.loader(0))?;
            }
            self.is_prepared = self.slot.running.is_some();
        }
        Ok(())
    }

    /// Begins an episode with the harness as it was loaded, and with randomness and clocks from the
    /// episode's seed and the seat. Nothing is left of earlier episodes.
    pub fn start(&mut self, episode_seed: u64, seat: u32) -> Result<(), Error> {
        let seed = self.harness.1.seed(episode_seed, seat);
        if !std::mem::take(&mut self.is_prepared) {
            self.slot.restore();
        }
        if self.slot.running.is_none() {
            self.next_fuel()?;
            let mut running = self.loading.state.instance(&self.loader(seed))?;
            self.sampler.iter().for_each(|sampler| running.instance.sample(sampler));
            self.slot.running = Some(running);
        }
        self.charge_for_preloading().inspect_err(|_| self.slot.running = None)?;
        // A new instance is reseeded too, so that its clock does not show what it cost to make.
        self.slot.running.iter_mut().for_each(|running| running.instance.reseed(seed));
        self.functions =
            self.call("loading", |exports, store| exports.lifecycle.call_start(store, seed))?;
        if self.harness.0.rules.is_none() {
            self.functions &= Functions::POLICY;
        }
        Ok(())
    }

    /// Fails, as a compile error, if the harness lacks a function that `mode` calls.
    pub fn require(&self, mode: Mode) -> Result<(), Fault> {
        mode::require(&self.harness.0.program, self.functions, mode).map_err(|it| self.quoting(it))
    }

    /// The names of those of the contract's functions that the harness has.
    pub fn function_names(&self) -> Vec<&'static str> {
        mode::function_names(self.functions)
    }

    /// Whether the harness has `is_legal_action`, which a policy may lack.
    pub fn has_checker(&self) -> bool {
        self.functions.contains(Functions::IS_LEGAL_ACTION)
    }

    /// Any action that the harness holds to be legal.
    pub fn propose_action(&mut self, board: &str) -> Result<String, Error> {
        self.call("propose_action", |exports, store| match &exports.rules {
            Some(rules) => rules.call_propose_action(store, board),
            None => Ok(Err(not_exported("rules"))),
        })
    }

    /// The harness's verdict on an action.
    pub fn is_legal_action(&mut self, board: &str, action: &str) -> Result<bool, Error> {
        self.call("is_legal_action", |exports, store| match &exports.rules {
            Some(rules) => rules.call_is_legal_action(store, board, action),
            None => Ok(Err(not_exported("rules"))),
        })
    }

    /// [`is_legal_action`](Self::is_legal_action), for the board and the result of the call just
    /// before, which was [`propose_action`](Self::propose_action) or [`policy`](Self::policy).
    pub(crate) fn is_proposal_legal(&mut self, board: &str, action: &str) -> Result<bool, Error> {
        if self.harness.0.shortcuts.is_none() {
            return self.is_legal_action(board, action);
        }
        self.call("is_legal_action", |exports, store| match &exports.shortcuts {
            Some(shortcuts) => shortcuts.call_is_proposal_legal(store),
            None => Ok(Err(not_exported("shortcuts"))),
        })
    }

    /// All actions that the harness holds to be legal.
    pub fn legal_actions(&mut self, board: &str) -> Result<Vec<String>, Error> {
        self.call("legal_actions", |exports, store| match &exports.rules {
            Some(rules) => rules.call_legal_actions(store, board),
            None => Ok(Err(not_exported("rules"))),
        })
    }

    /// The harness's best action: from `policy`, or else from `propose_action`.
    pub fn policy(&mut self, board: &str) -> Result<String, Error> {
        if !self.functions.contains(Functions::POLICY) {
            return self.propose_action(board);
        }
        self.call("policy", |exports, store| match &exports.strategy {
            Some(strategy) => strategy.call_policy(store, board),
            None => Ok(Err(not_exported("strategy"))),
        })
    }

    /// Calls any function of a Python harness. `arguments` is `(positional, keywords)` in
    /// Python's marshal format. The result is meant to be JSON, but comes from the guest.
    pub fn call_function(&mut self, name: &str, arguments: &[u8]) -> Result<String, Error> {
        self.call(name, |exports, store| match &exports.calls {
            Some(calls) => calls.call_call(store, name, arguments),
            None => {
                let message = format!("only Python source can have a function {name} called");
                Ok(Err(faults::Fault { kind: faults::FaultKind::CompileError, message }))
            }
        })
    }

    /// The end of what the harness has printed in this episode. After a fault, its message has that.
    #[inline]
    pub fn printed(&self) -> String {
        // Printing takes a handle, so a silent harness costs no lock.
        let running = self.slot.running.as_ref().filter(|it| it.instance.has_had_handles());
        running.map(|it| it.instance.output().text()).unwrap_or_default()
    }

    pub(crate) fn output(&self) -> Option<&OutputTail> {
        self.slot.running.as_ref().map(|running| running.instance.output())
    }

    #[cold]
    fn quoting(&self, fault: Fault) -> Fault {
        Fault::new(fault.kind, with_output(&fault.message, &self.printed()))
    }

    /// Limits the fuel of all its later calls together.
    pub(crate) fn allow(&mut self, fuel: u64) {
        self.ceiling = Some(self.slot.fuel.total.saturating_add(fuel));
    }

    /// The fuel that this player has burnt in all its episodes, each with its loading.
    pub fn fuel(&self) -> FuelUse {
        self.slot.fuel
    }

    /// [`fuel`](Self::fuel) without the charges for a loading that was done once for all episodes.
    pub(crate) fn fuel_run(&self) -> u64 {
        self.slot.fuel.total - self.preloading_fuel
    }

    fn loader(&self, seed: u64) -> Loader<'_> {
        let Self { harness, loading, limits, call_fuel, .. } = self;
        Loader { harness: &harness.0, loading, limits, call_fuel: *call_fuel, seed }
    }

    /// Each episode is charged as if it had loaded the harness, so that its fuel does not depend
    /// on which came first.
    fn charge_for_preloading(&mut self) -> Result<(), Fault> {
        let cost = self.loading.preload_fuel.get().copied().flatten().unwrap_or(0);
        let left = self.ceiling.map_or(u64::MAX, |it| it.saturating_sub(self.slot.fuel.total));
        let burnt = cost.min(left);
        self.preloading_fuel = self.preloading_fuel.saturating_add(burnt);
        self.slot.fuel.add(FuelUse { total: burnt, most_in_a_call: burnt });
        if cost > left { Err(Fault::new(FaultKind::OutOfFuel, BUDGET_SPENT)) } else { Ok(()) }
    }

    /// The fuel for the next call.
    fn next_fuel(&self) -> Result<u64, Fault> {
        match self.ceiling.map(|ceiling| ceiling.saturating_sub(self.slot.fuel.total)) {
            None => Ok(self.call_fuel),
            Some(0) => Err(Fault::new(FaultKind::OutOfFuel, BUDGET_SPENT)),
            Some(left) => Ok(left.min(self.call_fuel)),
        }
    }

    /// Says so if it was the budget that ran out, and not the fuel of one call.
    #[cold]
    fn explained(&self, error: Error) -> Error {
        match error {
            Error::Guest(Fault { kind, message }) if self.next_fuel().is_err() => {
                Fault::new(kind, format!("{BUDGET_SPENT}\n{message}")).into()
            }
            other => other,
        }
    }

    #[inline]
    fn call<R>(
        &mut self,
        name: &str,
        call: impl FnOnce(
            &Exports,
            &mut Store<InstanceState>,
        ) -> wasmtime::Result<Result<R, faults::Fault>>,
    ) -> Result<R, Error> {
        let fuel = self.next_fuel().map_err(|fault| self.quoting(fault))?;
        self.is_prepared = false;
        self.slot.running.iter_mut().for_each(|running| running.instance.set_fuel(fuel));
        self.slot.call(&self.harness.0.program, name, call).map_err(|error| self.explained(error))
    }
}

fn not_exported(interface: &str) -> faults::Fault {
    let message = format!("the component does not export roundpen:guest/{interface}@0.1.0");
    faults::Fault { kind: faults::FaultKind::CompileError, message }
}

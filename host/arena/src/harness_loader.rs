//! Brings a harness as far as it can get without an episode's seed.

use roundpen_runtime::{FuelUse, Load, TypedInstance};
use roundpen_sandbox::{Error, Instance, Limits};

use crate::harness::{CompiledHarness, Exports, Loading};

pub(crate) struct Loader<'a> {
    pub harness: &'a CompiledHarness,
    pub loading: &'a Loading,
    pub limits: &'a Limits,
    /// What one player gives each call, which may be less than the limits do.
    pub call_fuel: u64,
    /// For a component that wants randomness or the time while it is instantiated.
    pub seed: u64,
}

impl Loader<'_> {
    /// An instance that has its script, if it is an interpreter, and has run none of it.
    fn instantiate(
        &self,
        limits: &Limits,
        fuel: &mut FuelUse,
    ) -> Result<TypedInstance<Exports>, Error> {
        let harness = self.harness;
        // The interpreter's own start draws random numbers, which `start` then replaces.
        let is_interpreted = harness.program.written_in().is_interpreted();
        let seed = if is_interpreted { 0 } else { self.seed };
        let mut running =
            TypedInstance::new(&harness.program, limits, seed, None, fuel, |store, it| {
                harness.exports(store, it)
            })?;
        if is_interpreted {
            running.instance.reseed(0);
        }
        Ok(running)
    }

    /// Whether the harness has loaded with no use of what differs between episodes.
    fn preload(
        &self,
        running: &mut TypedInstance<Exports>,
        fuel: &mut FuelUse,
    ) -> Result<bool, Error> {
        let program = &self.harness.program;
        let is_seedless = running.call(program, "loading", fuel, |exports, store| {
            exports.preloading.as_ref().map_or(Ok(Ok(false)), |it| it.call_preload(store))
        })?;
        Ok(is_seedless && !running.instance.has_used_seed() && !running.instance.has_had_handles())
    }
}

impl Load for Loader<'_> {
    type Exports = Exports;

    fn blank(&self) -> Result<(Instance, Exports), Error> {
        let Self { harness, limits, .. } = self;
        Instance::new(&harness.program.guest, limits, 0, None, |store, it| {
            harness.exports(store, it)
        })
    }

    fn load(&self, fuel: &mut FuelUse) -> Result<TypedInstance<Exports>, Error> {
        let Self { harness, limits, loading, call_fuel, .. } = self;
        if harness.preloading.is_some() && loading.preload_fuel.get().is_none() {
            // With all the fuel, since the answer is for every player.
            let mut running = self.instantiate(limits, fuel)?;
            match self.preload(&mut running, fuel) {
                Ok(true) => {
                    let _ = loading.preload_fuel.set(Some(running.instance.last_fuel()));
                    return Ok(running);
                }
                // A fault may have come from the lack of a seed. If not, `start` will meet it too.
                Ok(false) | Err(Error::Guest(_)) => drop(loading.preload_fuel.set(None)),
                Err(host) => return Err(host),
            }
        }
        let mut running = self.instantiate(&Limits { fuel: *call_fuel, ..**limits }, fuel)?;
        if let Some(Some(_)) = loading.preload_fuel.get() {
            self.preload(&mut running, fuel)?;
        }
        Ok(running)
    }

    fn suits_every_episode(&self, loaded: &Instance) -> bool {
        !loaded.has_used_seed()
    }
}

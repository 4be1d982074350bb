//! Spares the other rollouts when a harness loops at its very first step.
//!
//! They wait for the first rollout's first step. If that runs out of fuel, each is tried with a
//! little fuel, and is left unplayed unless its own first step then returns. Only fuel decides,
//! so threads and shards change nothing.

use std::ops::Range;
use std::sync::OnceLock;

use roundpen_sandbox::{HostError, Limits};

use crate::rollout::Rollout;
use crate::tally::Tally;
use crate::{Game, Harness, Plan};

/// The nine other rollouts of a default plan together get less than a fifth of one call's fuel.
const FUEL_TO_TRIAL: u64 = 50;

pub(crate) struct FirstStep<'a> {
    harness: &'a Harness,
    game: &'a Game,
    plan: &'a Plan,
    ran_out: OnceLock<bool>,
}

/// Lets the waiting rollouts go on, however the first one ends.
struct Release<'a>(&'a OnceLock<bool>);

impl Drop for Release<'_> {
    fn drop(&mut self) {
        let _ = self.0.set(false);
    }
}

impl<'a> FirstStep<'a> {
    pub fn new(
        harness: &'a Harness,
        game: &'a Game,
        plan: &'a Plan,
        rollouts: &Range<u64>,
    ) -> Result<Self, HostError> {
        let this = Self { harness, game, plan, ran_out: OnceLock::new() };
        // Fixed episodes are all played, a budget bounds the loops, and a trial could cost an
        // opponent's call.
        let plays_all = [plan.episodes, plan.budget, plan.replay].iter().any(Option::is_some)
            || plan.opponent.is_some();
        if plays_all {
            let _ = this.ran_out.set(false);
        } else if rollouts.start > 0 {
            let _ = this.ran_out.set(game.on_thread(|| this.runs_out(0, plan.limits.fuel))?);
        }
        Ok(this)
    }

    /// Rollouts must be begun in order.
    pub fn play(&self, number: u64, progress: &(dyn Fn(u64) + Sync)) -> Result<Tally, HostError> {
        let rollout = || Rollout::new(self.harness, self.game, self.plan, progress, number);
        if number == 0 {
            let _release = Release(&self.ran_out);
            let tally = Rollout { first_step_ran_out: Some(&self.ran_out), ..rollout() }.run()?;
            let _ = self.ran_out.set(tally.ran_out_at_once());
            return Ok(tally);
        }
        let trial_fuel = self.plan.limits.fuel.div_ceil(FUEL_TO_TRIAL);
        if *self.ran_out.wait() && self.runs_out(number, trial_fuel)? {
            progress(self.plan.steps);
            return Ok(Tally::unplayed());
        }
        rollout().run()
    }

    fn runs_out(&self, number: u64, fuel: u64) -> Result<bool, HostError> {
        let &Plan { mode, envs, seed, limits, .. } = self.plan;
        let limits = Limits { fuel, ..limits };
        let plan = Plan { mode, envs, seed, limits, steps: 1, probes: Some(0), ..Plan::default() };
        Ok(Rollout::new(self.harness, self.game, &plan, &|_| {}, number).run()?.ran_out_at_once())
    }
}

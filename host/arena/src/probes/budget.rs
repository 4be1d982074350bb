//! How much one rollout probes, and where.
//!
//! By default probing should add well under the time of the scored episodes. Fuel stands in
//! for time, which would make the result depend on the machine.

use super::PROBES_PER_STATE;
use crate::{Mode, Plan};

/// The run's total by default, at most.
const DEFAULT_PROBES: u64 = 1000;
/// What a rollout does by default, whatever it costs.
const FEWEST_PROBES: u64 = 10;
const SCORED_STEPS_PER_PROBE: u64 = 5;
/// The walks are this share of the scored steps long.
const STEP_SHARE: f64 = 0.3;
const FUEL_SHARE: f64 = 0.45;
/// In a game that cannot copy its state, where each probe plays its episode again. Without this
/// the time would grow with the square of an episode's length.
const REPLAYS_PER_EPISODE: u64 = 100;

/// What a rollout's scored episodes came to.
pub(crate) struct Scored {
    pub steps: u64,
    pub episodes: u64,
    pub steps_of_first_episode: u64,
    pub fuel: u64,
}

pub(crate) struct Budget {
    wanted: u64,
    wanted_with_replays: u64,
    done: u64,
    /// The probes are spread evenly over this many more steps.
    steps_left: u64,
    /// On the rollout's fuel so far, scored episodes included.
    fuel_limit: u64,
    /// Counted from 1 in odd rollouts, so that half of them stray first.
    walk: u64,
}

impl Budget {
    /// The rollout's share of the run's probes.
    pub fn share(plan: &Plan, rollout: u64) -> u64 {
        // A policy is scored without its checker.
        let default = if plan.mode == Mode::Policy { 0 } else { DEFAULT_PROBES };
        let (total, rollouts) = (plan.probes.unwrap_or(default), plan.rollout_count());
        total / rollouts + u64::from(rollout < total % rollouts)
    }

    pub fn new(plan: &Plan, rollout: u64, scored: &Scored) -> Self {
        let (mut wanted, mut fuel_limit) = (Self::share(plan, rollout), u64::MAX);
        let mut wanted_with_replays = wanted;
        if plan.probes.is_none() {
            wanted_with_replays = scored.episodes.saturating_mul(REPLAYS_PER_EPISODE);
            wanted = wanted.min((scored.steps / SCORED_STEPS_PER_PROBE).max(FEWEST_PROBES));
            fuel_limit = (scored.fuel as f64 * (1.0 + FUEL_SHARE)) as u64;
        }
        let walk = rollout % 2;
        let whole_episode = if walk == 0 { scored.steps_of_first_episode } else { 0 };
        let steps_left = ((scored.steps as f64 * STEP_SHARE) as u64).max(whole_episode);
        Self { wanted, wanted_with_replays, done: 0, steps_left, fuel_limit, walk }
    }

    pub fn allow_for_replays(&mut self) {
        self.wanted = self.wanted.min(self.wanted_with_replays).max(self.done);
    }

    pub fn walk_strays(&self) -> bool {
        self.walk % 2 == 1
    }

    pub fn end_walk(&mut self) {
        self.walk += 1;
    }

    /// Returns the chance that this step's state is to be probed.
    pub fn take_step(&mut self, fuel: u64) -> f64 {
        let states_left = (self.wanted - self.done).div_ceil(PROBES_PER_STATE);
        let steps_left = if self.is_out_of_fuel(fuel) { 0 } else { self.steps_left };
        self.steps_left = self.steps_left.saturating_sub(1);
        (states_left as f64 / steps_left.max(1) as f64).min(1.0)
    }

    pub fn take_probe(&mut self) -> bool {
        let any_left = self.done < self.wanted;
        self.done += u64::from(any_left);
        any_left
    }

    pub fn is_spent(&self, fuel: u64) -> bool {
        self.done == self.wanted || self.done >= FEWEST_PROBES && self.is_out_of_fuel(fuel)
    }

    /// Walk 0 follows one episode to its end at any cost, or late states would never be probed.
    fn is_out_of_fuel(&self, fuel: u64) -> bool {
        self.walk > 0 && fuel > self.fuel_limit
    }
}

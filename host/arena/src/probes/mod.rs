//! Tests a checker on actions that its own harness would not play.
//!
//! A rollout probes after its scored episodes, in further walks from the same seeds, so probes
//! cannot change those episodes. Every other walk leaves the harness's path by actions that
//! the probes found legal.

mod budget;
mod site;

use budget::Budget;
pub(crate) use budget::Scored;
use rand::RngExt;
use roundpen_sandbox::HostError;

use crate::candidates::Candidates;
use crate::place::{Place, Stop, Trail};
use crate::seats::Seats;
use crate::tally::{Tally, Tallying};
use crate::trial::Trial;
use crate::{Blame, Failure, Game, Outcome, Plan, Table, Turn};

const PROBES_PER_STATE: u64 = 5;

/// The fuel with which a search confirms a checker.
pub const CONFIRM_FUEL: u64 = 30 * roundpen_sandbox::FUEL_PER_SECOND;

/// What the probes had to go by, over any number of rollouts.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Evidence {}

impl Evidence {
    pub fn add(&mut self, _other: Self) {}

    pub fn doubt(&self, _plan: &Plan) -> Option<String> {
        None
    }
}

/// One rollout's probes. They watch its scored episodes, and run after them.
pub(crate) struct Probes<'a> {
    plan: &'a Plan,
    rollout: u64,
    candidates: Candidates,
}

impl<'a> Probes<'a> {
    /// None if the rollout is to make none.
    pub fn of_rollout(game: &'a Game, plan: &'a Plan, rollout: u64) -> Option<Self> {
        let candidates = || Candidates::new(plan.seed + rollout, &game.description().rules);
        (Budget::share(plan, rollout) > 0).then(|| Self { plan, rollout, candidates: candidates() })
    }

    /// Takes note of an action that the game accepted in a scored episode.
    pub fn saw(&mut self, _turn: &Turn, action: &str) {
        self.candidates.remember(action);
    }

    pub fn run(
        self,
        table: Table,
        seats: Seats,
        scored: &Scored,
        tally: &mut Tally,
    ) -> Result<(), HostError> {
        let Self { plan, rollout, candidates } = self;
        let budget = Budget::new(plan, rollout, scored);
        Prober::new(plan, table, seats, candidates, tally, budget)
            .run(plan.seeds(rollout).take(scored.episodes as usize))
    }
}

struct Prober<'a> {
    plan: &'a Plan,
    trial: Trial,
    seats: Seats,
    candidates: Candidates,
    tally: &'a mut Tally,
    budget: Budget,
    /// Whether the running walk has left the harness's path.
    strayed: bool,
    /// Cleared once the harness has failed to propose, which it can do only off its path.
    may_stray: bool,
    trail: Trail,
}

impl<'a> Prober<'a> {
    pub fn new(
        plan: &'a Plan,
        table: Table,
        seats: Seats,
        candidates: Candidates,
        tally: &'a mut Tally,
        budget: Budget,
    ) -> Self {
        let trial = Trial::new(table);
        let (strayed, may_stray, trail) = (false, true, Trail::default());
        Self { plan, trial, seats, candidates, tally, budget, strayed, may_stray, trail }
    }

    pub fn run(mut self, seeds: impl Iterator<Item = u64> + Clone) -> Result<(), HostError> {
        let plan = self.plan;
        for seed in seeds.cycle() {
            if self.is_done() || !self.under_seed(plan, seed, |this| this.tallied_walk(seed))? {
                break;
            }
        }
        Ok(())
    }

    /// Returns whether it ended without a failure.
    fn tallied_walk(&mut self, seed: u64) -> Result<bool, HostError> {
        let outcome = self.walk(seed);
        self.budget.end_walk();
        match outcome {
            Ok(()) => Ok(true),
            Err(Stop::Failure(failure)) => {
                // The game's trouble with a probe says nothing about the harness.
                let lowers_score = failure.blame == Blame::Harness;
                let failure = Failure { trail: self.trail.actions(), ..*failure };
                self.tally.failure(failure, lowers_score);
                Ok(false)
            }
            Err(Stop::Host(error)) => Err(error),
        }
    }

    fn fuel(&self) -> u64 {
        self.seats.fuel().total.saturating_add(self.trial.table.fuel().total)
    }

    fn is_done(&self) -> bool {
        self.budget.is_spent(self.fuel())
    }

    fn walk(&mut self, seed: u64) -> Result<(), Stop> {
        (self.strayed, self.trail) = (false, Trail::new(self.plan.trails));
        let start = Place { seed, probe: true, ..Place::default() };
        self.seats.begin_episode(seed);
        let mut turn = self.trial.reset(seed).map_err(start.blame(Blame::Game))?;
        for step in 0..self.plan.steps {
            if self.is_done() {
                break;
            }
            let place = Place { step, turn: Some(&turn), ..start };
            self.seats.take(&turn).map_err(place.blame(Blame::Harness))?;
            let chance = self.budget.take_step(self.fuel());
            // The states behind a stray move are what it was made for.
            let chance = if self.strayed { chance.max(0.5) } else { chance };
            let action = if self.candidates.dice.random_bool(chance) {
                self.probe_state(place, &turn)?
            } else {
                self.choose(place, &turn)?
            };
            let Some(action) = action else { break };
            let place = Place { action: Some(&action), ..place };
            match self.trial.play(&action).map_err(place.blame(Blame::Game))? {
                Outcome::Next(next) => turn = next,
                Outcome::Over(_) | Outcome::Illegal(_) => break,
            }
            self.trail.push(&action);
        }
        Ok(())
    }

    /// None if the harness has no answer. Its play is judged in the scored episodes, not here,
    /// where it may have been led off the path that it remembers.
    fn choose(&mut self, place: Place<'_>, turn: &Turn) -> Result<Option<String>, Stop> {
        match self.seats.choose(turn).map_err(place.blame(Blame::Harness)) {
            Ok(action) => Ok(Some(action)),
            Err(Stop::Failure(_)) => {
                self.may_stray = false;
                Ok(None)
            }
            Err(host) => Err(host),
        }
    }
}

impl Tallying for Prober<'_> {
    fn tally(&mut self) -> &mut Tally {
        self.tally
    }
}

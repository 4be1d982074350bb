//! Tests a checker on actions that its own harness would not play.
//!
//! A rollout probes after its scored episodes, in further walks, so probes cannot change those
//! episodes. It learns only from its own walks, so threads and shards change no result.

mod audit;
mod budget;
mod coverage;
mod evidence;
mod fairness;
mod landmarks;
mod offers;
mod prices;
mod priority;
mod probe;
mod repertoire;
mod spots;
mod survey;
mod syntax;
mod variation;
mod walk;

use audit::Audits;
pub use budget::CONFIRM_FUEL;
pub(crate) use budget::Scored;
use budget::{Budget, Work};
use coverage::Coverage;
pub(crate) use evidence::Evidence;
use landmarks::Landmarks;
use prices::Prices;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use repertoire::Repertoire;
use roundpen_sandbox::HostError;

use crate::place::{Place, Trail};
use crate::seats::Seats;
use crate::tally::{Tally, Tallying};
use crate::trial::Trial;
use crate::{Failure, Game, Plan, Table, Turn};

/// Walks in a row that share a seed, and so need not load the harness again.
const WALKS_OF_A_SEED: usize = 3;

/// One rollout's probes. They watch its scored episodes, and run after them.
pub(crate) struct Probes<'a> {
    game: &'a Game,
    plan: &'a Plan,
    rollout: u64,
    repertoire: Repertoire,
}

impl<'a> Probes<'a> {
    /// None if the rollout is to make none.
    pub fn of_rollout(game: &'a Game, plan: &'a Plan, rollout: u64) -> Option<Self> {
        let repertoire = || Repertoire::new(&game.description().rules);
        Budget::allows_any(plan, rollout).then(|| Self {
            game,
            plan,
            rollout,
            repertoire: repertoire(),
        })
    }

    /// Takes note of an action that the game accepted in a scored episode.
    pub fn saw(&mut self, _turn: &Turn, action: &str) {
        if !self.repertoire.is_full() {
            self.repertoire.add(action);
        }
    }

    pub fn run(
        self,
        table: Table,
        mut seats: Seats,
        scored: &Scored,
        tally: &mut Tally,
    ) -> Result<(), HostError> {
        let Self { game, plan, rollout, repertoire } = self;
        if plan.confirm.is_some() {
            seats.lift_budget();
        }
        let (prices, trial) = (Prices::new(game, &seats), Trial::new(table));
        let budget = Budget::new(plan, rollout, scored, prices, prices.total(&seats, &trial));
        let prober = Prober {
            plan,
            rules: &game.description().rules,
            trial,
            seats,
            tally,
            prices,
            budget,
            rng: Rng::seed_from_u64(plan.seed + rollout),
            repertoire,
            coverage: Coverage::default(),
            landmarks: Landmarks::default(),
            evidence: Evidence::of_rollout(),
            audits: Audits::default(),
            seed: plan.seed,
            loaded_for: None,
            strayed_at: None,
            own_path_only: false,
        };
        match plan.confirm {
            Some(_) => {
                let seeds = plan.confirmation_seeds().skip(rollout as usize);
                prober.run(seeds.step_by(plan.envs as usize))
            }
            None => prober.run(plan.seeds(rollout).take(scored.episodes as usize)),
        }
    }
}

/// Why a walk cannot go on.
enum Halt {
    /// The next one can.
    Walk,
    /// What has been done so far rested on a wrong assumption, which is now dropped.
    StartOver,
    Rollout,
    Host(HostError),
}

struct Prober<'a> {
    plan: &'a Plan,
    rules: &'a str,
    trial: Trial,
    seats: Seats,
    tally: &'a mut Tally,
    prices: Prices,
    budget: Budget,
    rng: Rng,
    repertoire: Repertoire,
    coverage: Coverage,
    landmarks: Landmarks,
    evidence: Evidence,
    audits: Audits,
    /// The running walk's.
    seed: u64,
    /// The seed under which the seats' instances were loaded, while they can be used again.
    loaded_for: Option<u64>,
    /// The running walk's first move that was made for the harness.
    strayed_at: Option<usize>,
    /// Set once the harness is found to need its own past. It then makes every move itself.
    own_path_only: bool,
}

impl Prober<'_> {
    fn run(mut self, seeds: impl Iterator<Item = u64> + Clone) -> Result<(), HostError> {
        let plan = self.plan;
        let mut seeds = seeds.cycle().flat_map(|seed| [seed; WALKS_OF_A_SEED]);
        while !self.is_done() {
            let outcome = match self.next_landmark() {
                Some(landmark) => {
                    self.under_seed(plan, landmark.path.seed, |this| this.explore(&landmark))
                }
                None => {
                    let Some(seed) = seeds.next() else { break };
                    self.under_seed(plan, seed, |this| this.walk(seed))
                }
            };
            self.budget.end_walk();
            match outcome {
                Ok(()) | Err(Halt::Walk) => {}
                Err(Halt::StartOver) => self.start_over(),
                Err(Halt::Rollout) => break,
                Err(Halt::Host(error)) => return Err(error),
            }
            if self.repertoire.is_full() {
                self.repertoire = Repertoire::new(self.rules);
            }
        }
        self.evidence.own_path_only = self.own_path_only;
        self.tally.evidence.add(self.evidence);
        Ok(())
    }

    fn start_over(&mut self) {
        self.book(Work::Audit);
        self.budget.start_over();
        self.evidence.start_over();
        (self.coverage, self.landmarks) = Default::default();
        self.loaded_for = None;
    }

    /// Puts all that has been burnt since the last booking down to this kind of work.
    fn book(&mut self, work: Work) {
        self.budget.book(work, self.prices.total(&self.seats, &self.trial));
    }

    fn is_done(&self) -> bool {
        self.budget.is_spent(self.evidence.is_enough())
    }

    fn place<'p>(&self, turn: Option<&'p Turn>, action: Option<&'p str>) -> Place<'p> {
        let step = self.trial.played().len() as u64;
        Place { seed: self.seed, step, turn, action, checker_accepted: None, probe: true }
    }

    fn with_trail(&self, failure: Failure) -> Failure {
        let mut trail = Trail::new(self.plan.trails);
        self.trial.played().iter().for_each(|action| trail.push(action));
        Failure { trail: trail.actions(), ..failure }
    }
}

impl Tallying for Prober<'_> {
    fn tally(&mut self) -> &mut Tally {
        self.tally
    }
}

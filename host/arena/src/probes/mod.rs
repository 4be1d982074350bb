//! Tests a checker on actions that its own harness would not play.
//!
//! A rollout probes after its scored episodes, in further walks, so probes cannot change those
//! episodes. It learns only from its own walks, so threads and shards change no result.
//!
//! The prober is a coverage-guided fuzzer. A `walk` plays an episode, on the harness's policy or off
//! it. In some states a `survey` asks the checker about many actions from the `mutator`, and between
//! those `deltas` asks about what has joined or left the game's list. States that add coverage go
//! into the `archive`, and later walks branch off from them. Before a mistake counts, `audit` rules
//! out a fault of the game, and `fairness` one that the walk has caused.

mod archive;
mod audit;
mod budget;
mod corpus;
mod deltas;
mod dictionary;
mod evidence;
mod fairness;
mod mutator;
mod prices;
mod priority;
mod probe;
mod survey;
mod walk;

use archive::{Archive, Rarity};
pub use budget::CONFIRM_FUEL;
pub(crate) use budget::are_planned;
use budget::{Budget, Work};
pub(crate) use corpus::Corpus;
use evidence::Audits;
pub(crate) use evidence::Evidence;
use prices::Prices;
pub(crate) use prices::Scored;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use roundpen_sandbox::HostError;

use crate::candidates::Candidate;
use crate::coverage::{Coverage, Feature};
use crate::location::{Location, Trail};
use crate::rewindable::RewindableTable;
use crate::seats::Seats;
use crate::tally::Tally;
use crate::{Failure, Game, Plan, Table, Turn};

/// This many walks in a row share a seed, so that the harness need not be loaded for each.
const WALKS_OF_A_SEED: usize = 3;

/// Makes one rollout's probes, with the table and the seats of its scored episodes.
pub(crate) fn run(
    game: &Game,
    plan: &Plan,
    scored: &Scored,
    corpus: Corpus,
    table: Table,
    mut seats: Seats,
    tally: &mut Tally,
) -> Result<(), HostError> {
    if plan.confirm.is_some() {
        seats.lift_budget();
    }
    let (rollout, prices, env) =
        (scored.rollout, Prices::new(game, &seats), RewindableTable::new(table));
    let prober = Prober {
        plan,
        rules: &game.description().rules,
        budget: Budget::new(plan, scored, prices, prices.total(&seats, &env)),
        env,
        seats,
        tally,
        prices,
        rng: Rng::seed_from_u64(plan.seed + rollout),
        corpus,
        coverage: Coverage::default(),
        archive: Archive::default(),
        evidence: Evidence::of_rollout(),
        audits: Audits::default(),
        seed: plan.seed,
        loaded_for: None,
        off_policy_from: None,
        on_policy_only: false,
    };
    let confirmation_seeds = plan.confirmation_seeds().skip(rollout as usize);
    match plan.confirm {
        Some(_) => prober.run(confirmation_seeds.step_by(plan.envs as usize)),
        None => prober.run(plan.seeds(rollout).take(scored.episodes as usize)),
    }
}

/// Why a walk cannot go on.
enum Abort {
    /// Only this walk is over.
    Walk,
    /// The walks so far wrongly took the game's copies to be true, or the harness to be stateless.
    /// Probing begins again without that assumption.
    Restart,
    /// The rollout's probes are over.
    Rollout,
    Host(HostError),
}

impl From<HostError> for Abort {
    fn from(error: HostError) -> Self {
        Self::Host(error)
    }
}

struct Prober<'a> {
    plan: &'a Plan,
    rules: &'a str,
    env: RewindableTable,
    seats: Seats,
    tally: &'a mut Tally,
    prices: Prices,
    budget: Budget,
    rng: Rng,
    corpus: Corpus,
    coverage: Coverage,
    archive: Archive,
    evidence: Evidence,
    audits: Audits,
    /// The current walk's seed.
    seed: u64,
    /// The seed under which the seats' instances were loaded, while they can be used again.
    loaded_for: Option<u64>,
    /// The current walk's first step whose action the harness did not choose.
    off_policy_from: Option<usize>,
    /// Set once the harness is found to need its own past. It then makes every move itself.
    on_policy_only: bool,
}

impl Prober<'_> {
    fn run(mut self, seeds: impl Iterator<Item = u64> + Clone) -> Result<(), HostError> {
        let mut seeds = seeds.cycle().flat_map(|seed| [seed; WALKS_OF_A_SEED]);
        while !self.is_done() {
            let checkpoint = self.next_checkpoint();
            let seed = checkpoint.as_ref().map(|it| it.path.seed).or_else(|| seeds.next());
            let Some(seed) = seed else { break };
            let set_aside = self.tally.set_aside(self.plan, seed);
            let outcome = match &checkpoint {
                Some(checkpoint) => self.explore(checkpoint),
                None => self.walk(seed),
            };
            self.tally.put_back(set_aside);
            self.budget.walks += 1;
            match outcome {
                Ok(()) | Err(Abort::Walk) => {}
                Err(Abort::Restart) => self.restart(),
                Err(Abort::Rollout) => break,
                Err(Abort::Host(error)) => return Err(error),
            }
            if self.corpus.is_full() {
                self.corpus = Corpus::new(self.rules);
            }
        }
        self.evidence.on_policy_only = self.on_policy_only;
        self.tally.evidence.add(self.evidence);
        Ok(())
    }

    fn restart(&mut self) {
        self.book(Work::Audit);
        self.budget.restart();
        self.evidence.restart();
        (self.coverage, self.archive) = Default::default();
        self.loaded_for = None;
    }

    /// Counts all that has been spent since the last call as this kind of work.
    fn book(&mut self, work: Work) {
        self.budget.book(work, self.prices.total(&self.seats, &self.env));
    }

    fn is_done(&self) -> bool {
        self.budget.is_spent(self.evidence.is_enough())
    }

    /// Ends the rollout's probes if the harness has burnt its share of the plan's budget.
    fn require_fuel(&mut self) -> Result<(), Abort> {
        let is_spent = self.seats.budget_is_spent();
        self.evidence.ran_out |= is_spent;
        if is_spent { Err(Abort::Rollout) } else { Ok(()) }
    }

    /// Keeps the current state for later walks, because `focus` showed a rare feature in it.
    fn checkpoint(&mut self, rarity: Rarity, feature: Feature, focus: Candidate) {
        self.archive.add(rarity, feature, self.env.played().len(), focus);
    }

    fn location<'p>(&self, turn: Option<&'p Turn>, action: Option<&'p str>) -> Location<'p> {
        let step = self.env.played().len() as u64;
        Location { seed: self.seed, step, turn, action, checker_accepted: None, probe: true }
    }

    fn with_trail(&self, failure: Failure) -> Failure {
        let mut trail = Trail::new(self.plan.trails);
        self.env.played().iter().for_each(|action| trail.push(action));
        Failure { trail: trail.actions(), ..failure }
    }
}

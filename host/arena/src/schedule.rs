//! Which matches are played, by whom, and on which threads.

use std::ops::Range;

use roundpen_sandbox::HostError;

use crate::parallel::in_parallel;
use crate::{Concurrency, Game, Openings};

const MATCHES_IN_EACH_SEAT: u32 = 20;
const MAX_MATCHES: u64 = 10_000_000;
/// A whole game of 2048 takes more than 1,000.
const STEPS_ALONE: u64 = 10_000;
/// The limit with several seats is lower: some games never end, and a model pays for each move.
const STEPS_TOGETHER: u64 = 2_000;
/// A batch is long enough to pay for its instances, and there are batches enough for many cores.
const MATCHES_IN_A_BATCH: u32 = 128;
const BATCHES: (u32, u32) = (10, 256);

/// What a user may choose about the matches on a game.
#[derive(Clone, Copy, Debug, Default)]
pub struct MatchPlan {
    /// Matches for each player. Default: 20 for each seat of the game.
    pub matches: Option<u32>,
    /// The first seed.
    pub seed: u64,
    /// Moves in a match, by all seats. Default 10,000 with one seat, and 2,000 with more.
    pub steps: Option<u64>,
    /// Whether matches between several players begin with random moves.
    pub openings: Openings,
    /// Matches at once, which changes no result. The default depends on the [`Concurrency`].
    pub parallel: Option<usize>,
}

/// A [`MatchPlan`] for one game.
///
/// Each seed is played once by each lineup. With one seat a lineup is one player; with
/// more it is all of them, moved on by one seat each time.
#[derive(Clone)]
pub struct Schedule {
    /// The number of matches in all.
    pub total: u32,
    /// Moves in a match.
    pub steps: u64,
    game: Game,
    plan: MatchPlan,
    players: u32,
    concurrency: Concurrency,
}

/// Matches that one set of instances plays in turn, whatever the number of threads.
pub struct MatchBatch {
    /// The player in each seat.
    pub lineup: Vec<usize>,
    numbers: std::iter::StepBy<Range<u32>>,
    first_seed: u64,
    lineups: u32,
}

impl MatchBatch {
    /// Each match's number in the schedule, and its seed.
    pub fn matches(&self) -> impl Iterator<Item = (u32, u64)> {
        let seed = |number| self.first_seed + u64::from(number / self.lineups);
        self.numbers.clone().map(move |number| (number, seed(number)))
    }
}

impl Schedule {
    /// Refuses players that do not fill the seats. `concurrencies` has one entry for each.
    pub fn new(
        game: &Game,
        plan: MatchPlan,
        concurrencies: &[Concurrency],
    ) -> Result<Self, HostError> {
        let (seats, players) = (game.description().players, concurrencies.len() as u32);
        let matches = plan.matches.unwrap_or(MATCHES_IN_EACH_SEAT * seats);
        let total = u64::from(matches) * u64::from(if seats == 1 { players } else { 1 });
        let steps = plan.steps.unwrap_or(if seats == 1 { STEPS_ALONE } else { STEPS_TOGETHER });
        let problem = if players == 0 || seats > 1 && players != seats {
            let (name, given) = (game.name(), if players == 1 { "was" } else { "were" });
            format!("{name} has {seats} players, and {players} {given} given")
        } else if matches == 0 || steps == 0 || plan.parallel == Some(0) {
            "matches, steps and parallel must be at least 1".to_owned()
        } else if total > MAX_MATCHES {
            format!("a game can have at most {MAX_MATCHES} matches in all")
        } else if plan.seed.checked_add(total).is_none() {
            "the seeds of these matches would not fit in 64 bits".to_owned()
        } else {
            let (game, concurrency) =
                (game.clone(), *concurrencies.iter().max().expect("there are some"));
            return Ok(Self { total: total as u32, steps, game, plan, players, concurrency });
        };
        Err(HostError::new(problem))
    }

    /// The number of matches that each player plays.
    pub fn matches_each(&self) -> u32 {
        self.total / if self.game.description().players == 1 { self.players } else { 1 }
    }

    /// The numbers of all matches, cut where it is to be decided whether they need openings.
    pub fn stages(&self, openings: Openings) -> Vec<Range<u32>> {
        let checks = Openings::CHECKS.into_iter().filter(|_| openings == Openings::Auto);
        let cuts = checks.map(|each| each * self.players).filter(|&cut| cut < self.total);
        let cuts: Vec<_> = [0].into_iter().chain(cuts).chain([self.total]).collect();
        cuts.windows(2).map(|ends| ends[0]..ends[1]).collect()
    }

    /// Plays openings only if the plan asks for them always.
    pub fn forgo_auto_openings(&mut self) {
        if self.plan.openings == Openings::Auto {
            self.plan.openings = Openings::Never;
        }
    }

    /// What the plan asks for, or `Never` in a game for one.
    pub fn openings(&self) -> Openings {
        if self.game.description().players > 1 { self.plan.openings } else { Openings::Never }
    }

    /// Has `work` play each batch of a stage, and returns its results in the batches' order.
    pub fn run<T: Send>(
        &self,
        stage: Range<u32>,
        work: impl Fn(MatchBatch) -> T + Sync,
    ) -> Result<Vec<T>, HostError> {
        let (lineups, seats) = (self.players, self.game.description().players);
        let matches = stage.len() as u32;
        let batches = match self.concurrency {
            Concurrency::Computes => (matches / MATCHES_IN_A_BATCH).clamp(BATCHES.0, BATCHES.1),
            Concurrency::Waits | Concurrency::OneAtATime => matches,
        };
        // So that all matches of a batch have the same lineup.
        let batches = batches.next_multiple_of(lineups);
        let threads = self.concurrency.threads(self.plan.parallel);
        in_parallel(&self.game, threads, 0..batches.min(matches).into(), |batch| {
            let first = stage.start + batch as u32;
            Ok(work(MatchBatch {
                lineup: (0..seats).map(|seat| ((first + seat) % lineups) as usize).collect(),
                numbers: (first..stage.end).step_by(batches as usize),
                first_seed: self.plan.seed,
                lineups,
            }))
        })
    }
}

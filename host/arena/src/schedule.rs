//! Which matches are played, by whom, and on which threads.

use std::ops::Range;

use itertools::Itertools;
use roundpen_sandbox::HostError;

use crate::parallel::in_parallel;
use crate::{Concurrency, Game, Openings};

const MATCHES_IN_EACH_SEAT: u32 = 20;
const MAX_MATCHES: u64 = 10_000_000;
/// The most ways to fill the seats of a round robin, in any order: 100 players in pairs.
const MAX_GROUPS: usize = 5_000;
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
    /// Matches for each group of players that fills the seats. Default: 20 for each seat of the game.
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
/// Each group of players that fills the seats plays each of its seeds once in every rotation. With
/// one seat, all groups have the same seeds. In a round robin each has its own, so that the groups'
/// results are independent, and no two matches share the keys of a model's calls.
#[derive(Clone)]
pub struct Schedule {
    /// The number of matches in all.
    pub total: u32,
    /// Moves in a match.
    pub steps: u64,
    game: Game,
    plan: MatchPlan,
    players: u32,
    groups: Vec<Vec<usize>>,
    concurrency: Concurrency,
}

/// Matches that one set of instances plays in turn, whatever the number of threads.
pub struct MatchBatch {
    /// The player in each seat.
    pub lineup: Vec<usize>,
    numbers: std::iter::StepBy<Range<u32>>,
    first_seed: u64,
    /// From one of its seeds to the next.
    seed_step: u32,
    lineups: u32,
}

impl MatchBatch {
    /// Each match's number in the schedule, and its seed.
    pub fn matches(&self) -> impl Iterator<Item = (u32, u64)> {
        let seed = |number| self.first_seed + u64::from(number / self.lineups * self.seed_step);
        self.numbers.clone().map(move |number| (number, seed(number)))
    }
}

impl Schedule {
    /// Refuses players that are too few to fill the seats. `concurrencies` has one entry for each.
    pub fn new(
        game: &Game,
        plan: MatchPlan,
        concurrencies: &[Concurrency],
    ) -> Result<Self, HostError> {
        let (seats, players) = (game.description().players, concurrencies.len() as u32);
        let matches = plan.matches.unwrap_or(MATCHES_IN_EACH_SEAT * seats);
        let groups = (0..concurrencies.len()).combinations(seats as usize);
        let groups: Vec<_> = groups.take(MAX_GROUPS + 1).collect();
        let total = u64::from(matches) * groups.len() as u64;
        let steps = plan.steps.unwrap_or(if seats == 1 { STEPS_ALONE } else { STEPS_TOGETHER });
        let problem = if players < seats {
            let (name, given) = (game.name(), if players == 1 { "was" } else { "were" });
            format!("{name} has {seats} players, and {players} {given} given")
        } else if groups.len() > MAX_GROUPS {
            format!("{players} players can fill {seats} seats in more than {MAX_GROUPS} ways")
        } else if matches == 0 || steps == 0 || plan.parallel == Some(0) {
            "matches, steps and parallel must be at least 1".to_owned()
        } else if total > MAX_MATCHES {
            format!("a game can have at most {MAX_MATCHES} matches in all")
        } else if plan.seed.checked_add(total).is_none() {
            "the seeds of these matches would not fit in 64 bits".to_owned()
        } else {
            let (game, concurrency) =
                (game.clone(), *concurrencies.iter().max().expect("there are some"));
            return Ok(Self {
                total: total as u32,
                steps,
                game,
                plan,
                players,
                groups,
                concurrency,
            });
        };
        Err(HostError::new(problem))
    }

    /// The number of matches that each player plays.
    pub fn matches_each(&self) -> u32 {
        self.total * self.game.description().players / self.players
    }

    /// The number of ways in which players are seated. So many matches in a row have each once.
    pub fn lineups(&self) -> u32 {
        self.groups.len() as u32 * self.game.description().players
    }

    /// The numbers of all matches, cut where it is to be decided whether they need openings.
    pub fn stages(&self, openings: Openings) -> Vec<Range<u32>> {
        let checks = Openings::CHECKS.into_iter().filter(|_| openings == Openings::Auto);
        let cuts = checks.map(|each| each * self.lineups()).filter(|&cut| cut < self.total);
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
        let (lineups, seats) = (self.lineups(), self.game.description().players);
        let groups = self.groups.len() as u32;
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
            let (group, rotation) = (first % groups, first % lineups / groups);
            let mut lineup = self.groups[group as usize].clone();
            lineup.rotate_left(rotation as usize);
            let (offset, seed_step) = if seats == 1 { (0, 1) } else { (group, groups) };
            Ok(work(MatchBatch {
                lineup,
                numbers: (first..stage.end).step_by(batches as usize),
                first_seed: self.plan.seed + u64::from(offset),
                seed_step,
                lineups,
            }))
        })
    }
}

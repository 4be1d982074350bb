//! One environment: a table and its seats, playing episode after episode.

mod episode;

use roundpen_sandbox::{FaultKind, HostError};

use crate::opponents::Opponents;
use crate::place::Trail;
use crate::probes::{Probes, Scored};
use crate::seats::Seats;
use crate::tally::{Tally, Tallying};
use crate::{Blame, FailureKind, Fingerprint, Game, Harness, Plan, Table};

/// Threads that report every step would fight over the counter.
const STEPS_PER_PROGRESS: u64 = 20;

pub(crate) struct Rollout<'a> {
    game: &'a Game,
    plan: &'a Plan,
    progress: &'a (dyn Fn(u64) + Sync),
    table: Table,
    seats: Seats,
    opponents: Option<Opponents<'a>>,
    /// None with probes off.
    probes: Option<Probes<'a>>,
    steps: u64,
    steps_of_first_episode: Option<u64>,
    trail: Trail,
    fingerprint: Fingerprint,
    tally: Tally,
}

impl<'a> Rollout<'a> {
    pub fn new(
        harness: &Harness,
        game: &'a Game,
        plan: &'a Plan,
        progress: &'a (dyn Fn(u64) + Sync),
    ) -> Self {
        let players = game.description().players;
        let (table, seats) = (Table::new(game), Seats::new(harness, players, plan));
        Self {
            game,
            plan,
            progress,
            table,
            seats,
            opponents: plan.opponent.as_deref().map(|it| Opponents::new(it, players)),
            probes: None,
            steps: 0,
            steps_of_first_episode: None,
            trail: Trail::default(),
            fingerprint: Fingerprint::default(),
            tally: Tally::default(),
        }
    }

    pub fn run(mut self, index: u64) -> Result<Tally, HostError> {
        let plan = self.plan;
        self.probes = Probes::of_rollout(self.game, plan, index);
        let (episodes, faulted) = self.play_episodes(index)?;
        (self.tally.fuel, self.tally.game_fuel) = (self.seats.fuel(), self.table.fuel());

        // Code that has crashed or looped would only do so again, at the same cost.
        if let Some(probes) = self.probes
            && !faulted
            && self.seats.have_checker()
        {
            let scored = Scored {
                steps: self.steps,
                episodes: episodes as u64,
                steps_of_first_episode: self.steps_of_first_episode.unwrap_or(0),
            };
            probes.run(self.table, self.seats, &scored, &mut self.tally)?;
        }
        if plan.replay.is_some() && self.tally.is_empty() {
            return Err(HostError::new("the rollout ends before the episode to replay"));
        }
        Ok(self.tally)
    }

    /// Returns how many were started, and whether any ended in a fault of the harness.
    fn play_episodes(&mut self, index: u64) -> Result<(usize, bool), HostError> {
        let plan = self.plan;
        let (mut episodes, mut faulted) = (0, false);
        for seed in plan.seeds(index) {
            let steps_left = plan.steps - if plan.episodes.is_some() { 0 } else { self.steps };
            let failure = self.under_seed(plan, seed, |this| this.episode(seed, steps_left))?;
            episodes += 1;
            faulted |= matches!(failure, Some((FailureKind::Fault(_), Blame::Harness)));
            if plan.episodes.is_some() {
                (self.progress)(1);
                if matches!(failure, Some((FailureKind::Fault(FaultKind::CompileError), _))) {
                    break;
                }
            } else if failure.is_some() || self.steps == plan.steps {
                (self.progress)(plan.steps - self.steps + self.steps % STEPS_PER_PROGRESS);
                break;
            }
        }
        Ok((episodes, faulted))
    }
}

impl Tallying for Rollout<'_> {
    fn tally(&mut self) -> &mut Tally {
        &mut self.tally
    }
}

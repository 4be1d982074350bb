//! One environment: a table and its seats, playing episode after episode.

use std::ops::ControlFlow;

use roundpen_sandbox::{FaultKind, HostError};

use crate::candidates::Candidates;
use crate::place::{Place, Stop, Trail, recorded_move, recorded_reason};
use crate::probe_budget::{Budget, Scored};
use crate::probes::Prober;
use crate::seats::Seats;
use crate::tally::Tally;
use crate::{
    Blame, End, Ending, Episode, Failure, FailureKind, Game, Harness, Outcome, Plan, Table, Turn,
};

/// Threads that report every step would fight over the counter.
const STEPS_PER_PROGRESS: u64 = 20;

pub(crate) struct Rollout<'a> {
    game: &'a Game,
    plan: &'a Plan,
    progress: &'a (dyn Fn(u64) + Sync),
    table: Table,
    seats: Seats,
    /// What has been played, for the probes to start from. None with probes off.
    candidates: Option<Candidates>,
    steps: u64,
    steps_of_first_episode: Option<u64>,
    trail: Trail,
    tally: Tally,
}

impl<'a> Rollout<'a> {
    pub fn new(
        harness: &Harness,
        game: &'a Game,
        plan: &'a Plan,
        progress: &'a (dyn Fn(u64) + Sync),
    ) -> Self {
        let (table, seats) =
            (Table::new(game), Seats::new(harness, game.description().players, plan));
        Self {
            game,
            plan,
            progress,
            table,
            seats,
            candidates: None,
            steps: 0,
            steps_of_first_episode: None,
            trail: Trail::default(),
            tally: Tally::default(),
        }
    }

    pub fn run(mut self, index: u64) -> Result<Tally, HostError> {
        let plan = self.plan;
        let candidates = || Candidates::new(plan.seed + index, &self.game.description().rules);
        self.candidates = (Budget::share(plan, index) > 0).then(candidates);
        let (episodes, faulted) = self.play_episodes(index)?;
        if plan.replay.is_some() && self.tally.episodes() == 0 {
            return Err(HostError::new("the rollout ends before the episode to replay"));
        }
        (self.tally.fuel, self.tally.game_fuel) = (self.seats.fuel(), self.table.fuel());

        // Code that has crashed or looped would only do so again, at the same cost.
        if let Some(candidates) = self.candidates
            && !faulted
            && self.seats.have_checker()
        {
            let scored = Scored {
                steps: self.steps,
                steps_of_first_episode: self.steps_of_first_episode.unwrap_or(0),
                fuel: self.tally.fuel.total.saturating_add(self.tally.game_fuel.total),
            };
            let budget = Budget::new(plan, index, &scored);
            Prober::new(plan, self.table, self.seats, candidates, &mut self.tally, budget)
                .run(plan.seeds(index).take(episodes))?;
        }
        Ok(self.tally)
    }

    /// Returns how many were started, and whether any ended in a fault.
    fn play_episodes(&mut self, index: u64) -> Result<(usize, bool), HostError> {
        let plan = self.plan;
        let (mut episodes, mut faulted) = (0, false);
        for seed in plan.seeds(index) {
            let set_aside = (!plan.reports(seed)).then(|| std::mem::take(&mut self.tally));
            let steps_left = plan.steps - if plan.episodes.is_some() { 0 } else { self.steps };
            let failure = self.episode(seed, steps_left)?;
            if let Some(tally) = set_aside {
                self.tally = tally;
            }
            episodes += 1;
            faulted |= matches!(failure, Some(FailureKind::Fault(_)));
            if plan.episodes.is_some() {
                (self.progress)(1);
                if failure == Some(FailureKind::Fault(FaultKind::CompileError)) {
                    break;
                }
            } else if failure.is_some() || self.steps == plan.steps {
                (self.progress)(plan.steps - self.steps + self.steps % STEPS_PER_PROGRESS);
                break;
            }
        }
        Ok((episodes, faulted))
    }

    /// Plays and records one episode. Returns the kind of failure that ended it, if one did.
    fn episode(&mut self, seed: u64, max_steps: u64) -> Result<Option<FailureKind>, HostError> {
        let mut episode = Episode {
            seed,
            steps: 0,
            ending: End::Capped,
            rewards: None,
            reason: None,
            moves: vec![],
            trail: None,
        };
        self.trail = Trail::new(self.plan.trails);
        let mut failure_kind = None;
        match self.play(&mut episode, max_steps) {
            Ok(None) => {}
            Ok(Some(Ending { rewards, reason })) => {
                (episode.ending, episode.rewards) = (End::Finished, Some(rewards));
                episode.reason = Some(recorded_reason(&reason));
            }
            Err(Stop::Failure(failure)) => {
                (episode.ending, failure_kind) = (End::Failed, Some(failure.kind));
                // One that cost a step has lowered the legal rate already.
                let cost_no_step = episode.steps == failure.step;
                self.tally
                    .failure(Failure { trail: self.trail.actions(), ..*failure }, cost_no_step);
            }
            Err(Stop::Host(error)) => return Err(error),
        }
        episode.trail = self.trail.actions();
        self.steps_of_first_episode.get_or_insert(episode.steps);
        self.tally.episode(episode, self.game.description(), self.plan);
        Ok(failure_kind)
    }

    fn play(&mut self, episode: &mut Episode, max_steps: u64) -> Result<Option<Ending>, Stop> {
        let seed = episode.seed;
        let start = Place { seed, ..Place::default() };
        self.seats.begin_episode(seed);
        let mut turn = self.table.reset(seed).map_err(start.blame(Blame::Game))?;
        for step in 0..max_steps {
            let place = Place { step, turn: Some(&turn), ..start };
            self.seats.take(&turn).map_err(place.blame(Blame::Harness))?;
            self.count_step(episode);
            let action = self.seats.choose(&turn).map_err(place.blame(Blame::Harness))?;
            if self.plan.replay == Some(seed) {
                episode.moves.push(recorded_move(&turn, &action));
            }
            match self.check_and_play(place, &turn, &action)? {
                ControlFlow::Continue(next) => turn = next,
                ControlFlow::Break(ending) => return Ok(Some(ending)),
            }
        }
        Ok(None)
    }

    fn count_step(&mut self, episode: &mut Episode) {
        episode.steps += 1;
        self.tally.steps += 1;
        self.steps += 1;
        if self.plan.episodes.is_none() && self.steps.is_multiple_of(STEPS_PER_PROGRESS) {
            (self.progress)(STEPS_PER_PROGRESS);
        }
    }

    fn check_and_play(
        &mut self,
        place: Place<'_>,
        turn: &Turn,
        action: &str,
    ) -> Result<ControlFlow<Ending, Turn>, Stop> {
        let mut place = Place { action: Some(action), ..place };
        let player = self.seats.player(turn);
        if player.has_checker() {
            let verdict = player.is_legal_action(&turn.observation, action);
            place.checker_accepted = Some(verdict.map_err(place.blame(Blame::Harness))?);
        }
        let next = match self.table.step(action).map_err(place.blame(Blame::Game))? {
            Outcome::Next(turn) => ControlFlow::Continue(turn),
            Outcome::Over(ending) => ControlFlow::Break(ending),
            Outcome::Illegal(rejection) => {
                if let Some(accepted) = place.checker_accepted.filter(|_| !rejection.hidden) {
                    self.tally.checker.count(accepted, false);
                }
                let reason = recorded_reason(&rejection.reason);
                let failure = place.failure(FailureKind::IllegalAction, Blame::Harness, reason);
                return Err(Stop::Failure(Failure { hidden: rejection.hidden, ..failure }.into()));
            }
        };
        self.tally.legal_steps += 1;
        if let Some(candidates) = &mut self.candidates {
            candidates.remember(action);
        }
        if let Some(accepted) = place.checker_accepted {
            self.tally.checker.count(accepted, true);
            if !accepted {
                let message = "is_legal_action refused an action that the game accepted";
                self.tally.wrong_verdict(self.plan, || Failure {
                    trail: self.trail.actions(),
                    ..place.failure(FailureKind::FalseReject, Blame::Harness, message.into())
                });
            }
        }
        self.trail.push(action);
        Ok(next)
    }
}

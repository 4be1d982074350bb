//! One scored episode, step by step.

use std::ops::ControlFlow;

use roundpen_sandbox::{Error, HostError};

use super::{Rollout, STEPS_PER_PROGRESS};
use crate::awards::awards;
use crate::openings::opening;
use crate::place::{Place, Stop, Trail, illegal, recorded_move, recorded_reason};
use crate::rewards::Course;
use crate::trial::Trial;
use crate::{
    Blame, End, Ending, Episode, Failure, FailureKind, Fingerprint, Openings, Outcome, Table, Turn,
};

/// The end of an episode in which neither the harness nor the game failed.
enum Close {
    Finished(Ending),
    /// By the opponent in this seat.
    Forfeited(u32, String),
}

impl Rollout<'_> {
    /// Plays and records one episode. Returns the failure that ended it, if one did.
    pub(super) fn episode(
        &mut self,
        seed: u64,
        max_steps: u64,
    ) -> Result<Option<(FailureKind, Blame)>, HostError> {
        let mut episode = Episode {
            seed,
            seat: self.opponents.as_mut().map(|opponents| opponents.begin_episode(seed)),
            steps: 0,
            ending: End::Capped,
            rewards: None,
            reason: None,
            opening: self.opening(seed)?,
            moves: vec![],
            trail: None,
        };
        (self.trail, self.fingerprint) = (Trail::new(self.plan.trails), Fingerprint::default());
        let (game, steps_before) = (self.game.description(), self.tally.steps);
        let (own_seat, mut failed) = (episode.seat.unwrap_or(0), None);
        match self.play(&mut episode, max_steps) {
            Ok(None) => episode.rewards = Some(awards(game, None)),
            Ok(Some(Close::Forfeited(seat, why))) => {
                (episode.ending, episode.reason) = (End::Forfeited, Some(why));
                episode.rewards = Some(awards(game, Some(seat)));
            }
            Ok(Some(Close::Finished(Ending { rewards, reason }))) => {
                (episode.ending, episode.rewards) = (End::Finished, Some(rewards));
                episode.reason = Some(recorded_reason(&reason));
            }
            Err(Stop::Failure(failure)) => {
                (episode.ending, failed) = (End::Failed, Some((failure.kind, failure.blame)));
                if failure.blame == Blame::Harness {
                    episode.rewards = Some(awards(game, failure.player.or(Some(own_seat))));
                }
                // One that cost a step has lowered the legal rate already.
                let cost_no_step = episode.steps == failure.step;
                self.tally
                    .failure(Failure { trail: self.trail.actions(), ..*failure }, cost_no_step);
            }
            Err(Stop::Host(error)) => return Err(error),
        }
        if self.plan.strict && episode.ending != End::Finished {
            episode.rewards = Some(awards(game, Some(own_seat)));
        }
        episode.trail = self.trail.actions();
        self.steps_of_first_episode.get_or_insert(episode.steps);
        let course = Course {
            fingerprint: self.fingerprint,
            cut_short: episode.ending == End::Capped && max_steps < self.plan.steps,
            harness_moved: self.tally.steps > steps_before,
        };
        self.tally.episode(episode, &course, game, self.plan);
        Ok(failed)
    }

    /// Episodes in a row share an opening, until the harness has played it from every seat.
    fn opening(&mut self, seed: u64) -> Result<Vec<String>, HostError> {
        let players = u64::from(self.game.description().players);
        let round = (seed - self.plan.seed) / players;
        // Or a search would never see a candidate fail at the game's own start.
        let is_plain_round = self.plan.strict && round == 1;
        if self.plan.openings_in_effect() != Openings::Always || is_plain_round {
            return Ok(Vec::new());
        }
        let first = self.plan.seed + round * players;
        let mut trial = Trial::new(std::mem::replace(&mut self.table, Table::new(self.game)));
        let moves = opening(&mut trial, self.game, seed, first);
        self.table = trial.table;
        moves
    }

    fn play(&mut self, episode: &mut Episode, max_steps: u64) -> Result<Option<Close>, Stop> {
        let seed = episode.seed;
        let start = Place { seed, ..Place::default() };
        self.seats.begin_episode(seed);
        let mut turn = self.table.reset(seed).map_err(start.blame(Blame::Game))?;
        for step in 0..max_steps {
            let place = Place { step, turn: Some(&turn), ..start };
            let is_own_turn = episode.seat.is_none_or(|seat| seat == turn.player);
            let next = if is_own_turn && step >= episode.opening.len() as u64 {
                self.seats.take(&turn).map_err(place.blame(Blame::Harness))?;
                self.count_step(episode);
                self.tally.steps += 1;
                let action = self.seats.choose(&turn).map_err(place.blame(Blame::Harness))?;
                self.record(episode, &turn, &action);
                self.check_and_play(place, &turn, &action)?.map_break(Close::Finished)
            } else {
                self.others_move(episode, place, &turn)?
            };
            match next {
                ControlFlow::Continue(next) => turn = next,
                ControlFlow::Break(close) => return Ok(Some(close)),
            }
        }
        Ok(None)
    }

    /// The opening's move or the opponent's. Out of line, to keep the loop of self-play small.
    #[inline(never)]
    fn others_move(
        &mut self,
        episode: &mut Episode,
        place: Place<'_>,
        turn: &Turn,
    ) -> Result<ControlFlow<Close, Turn>, Stop> {
        self.count_step(episode);
        let forfeit = |why| Ok(ControlFlow::Break(Close::Forfeited(turn.player, why)));
        let action = match episode.opening.get(place.step as usize) {
            Some(action) => action.clone(),
            None => match self.opponents.as_mut().expect("it has a seat").act(turn) {
                Ok(action) => action,
                Err(Error::Guest(fault)) => return forfeit(fault.to_string()),
                Err(Error::Host(error)) => return Err(Stop::Host(error)),
            },
        };
        self.record(episode, turn, &action);
        let place = Place { action: Some(&action), ..place };
        let next = match self.table.step(&action).map_err(place.blame(Blame::Game))? {
            Outcome::Next(turn) => ControlFlow::Continue(turn),
            Outcome::Over(ending) => ControlFlow::Break(Close::Finished(ending)),
            Outcome::Illegal(rejection) => return forfeit(illegal(&action, &rejection)),
        };
        self.trail.push(&action);
        Ok(next)
    }

    fn record(&mut self, episode: &mut Episode, turn: &Turn, action: &str) {
        self.fingerprint.add_observation(&turn.observation);
        if self.plan.replay == Some(episode.seed) {
            episode.moves.push(recorded_move(turn, action));
        }
    }

    fn count_step(&mut self, episode: &mut Episode) {
        episode.steps += 1;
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
        place.checker_accepted =
            self.seats.check_choice(turn, action).map_err(place.blame(Blame::Harness))?;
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
        if let Some(probes) = &mut self.probes {
            probes.saw(turn, action);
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

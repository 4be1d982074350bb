//! One environment: a table and its seats, playing episode after episode.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use roundpen_sandbox::{Error, FaultKind, HostError, clip};

use crate::tally::Tally;
use crate::{
    Blame, End, Ending, Episode, Failure, FailureKind, Game, Harness, Mode, Move, Outcome, Plan,
    Player, Table, Turn,
};

const MAX_OBSERVATION_BYTES: usize = 256 << 10;
const MAX_ACTION_BYTES: usize = 4 << 10;
const MAX_REASON_BYTES: usize = 4 << 10;
/// Threads that report every step would fight over the counter.
const STEPS_PER_PROGRESS: u64 = 20;

/// Why an episode cannot go on.
enum Stop {
    Failure(Box<Failure>),
    Host(HostError),
}

/// Where in an episode something happens.
#[derive(Clone, Copy)]
struct Place<'a> {
    seed: u64,
    step: u64,
    turn: Option<&'a Turn>,
    action: Option<&'a str>,
    checker_accepted: Option<bool>,
}

impl Place<'_> {
    fn failure(self, kind: FailureKind, blame: Blame, message: String) -> Failure {
        Failure {
            step: self.step,
            player: self.turn.map(|turn| turn.player),
            observation: self
                .turn
                .map(|turn| clip(&turn.observation, MAX_OBSERVATION_BYTES).into()),
            action: self.action.map(|action| clip(action, MAX_ACTION_BYTES).into()),
            checker_accepted: self.checker_accepted,
            ..Failure::at_start(kind, blame, message, self.seed)
        }
    }

    fn blame(self, side: Blame) -> impl FnOnce(Error) -> Stop {
        move |error| match error {
            Error::Guest(fault) => Stop::Failure(
                self.failure(FailureKind::Fault(fault.kind), side, fault.message).into(),
            ),
            Error::Host(error) => Stop::Host(error),
        }
    }
}

pub(crate) struct Rollout<'a> {
    game: &'a Game,
    plan: &'a Plan,
    progress: &'a (dyn Fn(u64) + Sync),
    table: Table,
    seats: Vec<Player>,
    /// One bit for each seat that has loaded its harness in this episode.
    seated: u64,
    /// Stands in for the model that ranks a filter's list.
    picker: Xoshiro256PlusPlus,
    steps: u64,
    tally: Tally,
}

impl<'a> Rollout<'a> {
    pub fn new(
        harness: &Harness,
        game: &'a Game,
        plan: &'a Plan,
        progress: &'a (dyn Fn(u64) + Sync),
    ) -> Self {
        let seats = (0..game.description().players).map(|_| Player::new(harness, plan.limits));
        Self {
            game,
            plan,
            progress,
            table: Table::new(game),
            seats: seats.collect(),
            seated: 0,
            picker: Xoshiro256PlusPlus::seed_from_u64(0),
            steps: 0,
            tally: Tally::default(),
        }
    }

    pub fn run(mut self, index: u64) -> Result<Tally, HostError> {
        let plan = self.plan;
        let mut reached_replay = false;
        for seed in plan.seeds(index) {
            let steps_left =
                if plan.episodes.is_some() { plan.steps } else { plan.steps - self.steps };
            if plan.replay == Some(seed) {
                (self.tally, reached_replay) = (Tally::default(), true);
            }
            let failure = self.episode(seed, steps_left)?;
            let is_over = match plan.episodes {
                Some(_) => failure == Some(FailureKind::Fault(FaultKind::CompileError)),
                None => failure.is_some() || self.steps == plan.steps,
            };
            if plan.episodes.is_some() {
                (self.progress)(1);
            }
            if is_over {
                break;
            }
        }
        if plan.episodes.is_none() {
            (self.progress)(plan.steps - self.steps + self.steps % STEPS_PER_PROGRESS);
        }
        if plan.replay.is_some() && !reached_replay {
            return Err(HostError::new("the rollout ends before the episode to replay"));
        }
        self.tally.game_fuel = self.table.fuel();
        self.seats.iter().for_each(|seat| self.tally.fuel.add(seat.fuel()));
        Ok(self.tally)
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
        };
        let mut failure_kind = None;
        match self.play(&mut episode, max_steps) {
            Ok(None) => {}
            Ok(Some(Ending { rewards, reason })) => {
                (episode.ending, episode.rewards) = (End::Finished, Some(rewards));
                episode.reason = Some(clip(&reason, MAX_REASON_BYTES).into_owned());
            }
            Err(Stop::Failure(failure)) => {
                (episode.ending, failure_kind) = (End::Failed, Some(failure.kind));
                let cost_a_step = episode.steps > failure.step;
                self.tally.failure(*failure, cost_a_step);
            }
            Err(Stop::Host(error)) => return Err(error),
        }
        self.tally.episode(episode, self.game.description(), self.plan);
        Ok(failure_kind)
    }

    fn play(&mut self, episode: &mut Episode, max_steps: u64) -> Result<Option<Ending>, Stop> {
        let seed = episode.seed;
        let start = Place { seed, step: 0, turn: None, action: None, checker_accepted: None };
        (self.seated, self.picker) = (0, Xoshiro256PlusPlus::seed_from_u64(!seed));
        let mut turn = self.table.reset(seed).map_err(start.blame(Blame::Game))?;
        for step in 0..max_steps {
            let place = Place { step, turn: Some(&turn), ..start };
            self.take_seat(seed, turn.player).map_err(place.blame(Blame::Harness))?;
            self.count_step(episode);
            let action = self.choose(&turn).map_err(place.blame(Blame::Harness))?;
            if self.plan.replay == Some(seed) {
                episode.moves.push(Move {
                    player: turn.player,
                    observation: clip(&turn.observation, MAX_OBSERVATION_BYTES).into(),
                    action: clip(&action, MAX_ACTION_BYTES).into(),
                });
            }
            match self.check_and_play(place, &turn, &action)? {
                Ok(next) => turn = next,
                Err(ending) => return Ok(Some(ending)),
            }
        }
        Ok(None)
    }

    /// A seat loads its harness at its first turn, since it may never get one.
    fn take_seat(&mut self, seed: u64, seat: u32) -> Result<(), Error> {
        if self.seated >> seat & 1 == 0 {
            let player = &mut self.seats[seat as usize];
            player.start(seed, seat)?;
            player.require(self.plan.mode)?;
            self.seated |= 1 << seat;
        }
        Ok(())
    }

    fn count_step(&mut self, episode: &mut Episode) {
        episode.steps += 1;
        self.tally.steps += 1;
        self.steps += 1;
        if self.plan.episodes.is_none() && self.steps.is_multiple_of(STEPS_PER_PROGRESS) {
            (self.progress)(STEPS_PER_PROGRESS);
        }
    }

    fn choose(&mut self, turn: &Turn) -> Result<String, Error> {
        let (player, board) = (&mut self.seats[turn.player as usize], &turn.observation);
        match self.plan.mode {
            Mode::Verifier => player.propose_action(board),
            Mode::Policy => player.policy(board),
            Mode::Filter => match player.legal_actions(board)?.choose(&mut self.picker) {
                Some(action) => Ok(action.clone()),
                None => player.propose_action(board),
            },
        }
    }

    /// The next turn, or the ending.
    fn check_and_play(
        &mut self,
        place: Place<'_>,
        turn: &Turn,
        action: &str,
    ) -> Result<Result<Turn, Ending>, Stop> {
        let mut place = Place { action: Some(action), ..place };
        let player = &mut self.seats[turn.player as usize];
        if player.has_checker() {
            let verdict = player.is_legal_action(&turn.observation, action);
            place.checker_accepted = Some(verdict.map_err(place.blame(Blame::Harness))?);
        }
        let next = match self.table.step(action).map_err(place.blame(Blame::Game))? {
            Outcome::Next(turn) => Ok(turn),
            Outcome::Over(ending) => Err(ending),
            Outcome::Illegal(rejection) => {
                if let Some(accepted) = place.checker_accepted.filter(|_| !rejection.hidden) {
                    self.tally.verdict(accepted, false);
                }
                let reason = clip(&rejection.reason, MAX_REASON_BYTES).into();
                let failure = place.failure(FailureKind::IllegalAction, Blame::Harness, reason);
                return Err(Stop::Failure(Failure { hidden: rejection.hidden, ..failure }.into()));
            }
        };
        self.tally.legal_steps += 1;
        if let Some(accepted) = place.checker_accepted {
            self.tally.verdict(accepted, true);
            if !accepted {
                let message = "is_legal_action refused an action that the game accepted";
                let failure =
                    || place.failure(FailureKind::FalseReject, Blame::Harness, message.into());
                self.tally.wrong_verdict(self.plan, failure);
            }
        }
        Ok(next)
    }
}

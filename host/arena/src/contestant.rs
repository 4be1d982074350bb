//! Whoever can take a seat at a game.

use std::fmt;

use roundpen_sandbox::{Error, Limits};

use crate::{Harness, Mode, Player, Rejection, Turn};

/// A harness, a person, or anything else that can choose actions.
pub trait PlayerFactory: Send + Sync {
    /// Makes the state for one seat of one rollout. It may hold one instance, and no more.
    fn mover(&self) -> Box<dyn AnyPlayer + '_>;

    /// Decides how many episodes are played at once.
    fn pace(&self) -> Concurrency {
        Concurrency::Computes
    }

    /// Nobody makes a person's first moves for them.
    fn is_person(&self) -> bool {
        false
    }
}

impl fmt::Debug for dyn PlayerFactory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Contestant").finish_non_exhaustive()
    }
}

/// A contestant in one seat.
///
/// An [`Error::Guest`] costs it the episode. An [`Error::Host`] ends the whole job.
pub trait AnyPlayer {
    /// Called in each episode, before its first turn.
    fn start(&mut self, seed: u64, seat: u32) -> Result<(), Error>;

    /// Its action.
    fn act(&mut self, turn: &Turn) -> Result<String, Error>;

    /// Whether a match lets it take an illegal action back.
    fn may_take_back(&self) -> bool {
        false
    }

    /// Hears that its last action was taken back, before it is asked for another.
    fn taken_back(&mut self, _rejection: &Rejection) {}
}

/// How a contestant spends its time. The slowest at a table sets the pace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concurrency {
    /// On this machine's cores.
    Computes,
    /// Waiting for an answer from elsewhere.
    Waits,
    /// It can attend to only one episode at a time.
    OneAtATime,
}

impl Concurrency {
    const WAITING_AT_ONCE: usize = 16;

    /// The threads to use, given those that were asked for. None is one for each core.
    pub(crate) fn threads(self, wanted: Option<usize>) -> Option<usize> {
        match self {
            Self::Computes => wanted,
            Self::Waits => wanted.or(Some(Self::WAITING_AT_ONCE)),
            Self::OneAtATime => Some(1),
        }
    }
}

/// A harness that plays by itself, with `policy` or else `propose_action`.
#[derive(Clone)]
pub struct Policy {
    /// The code.
    pub harness: Harness,
    /// Its limits in each seat.
    pub limits: Limits,
}

impl PlayerFactory for Policy {
    fn mover(&self) -> Box<dyn AnyPlayer + '_> {
        Box::new(Player::new(&self.harness, self.limits))
    }
}

impl AnyPlayer for Player {
    fn start(&mut self, seed: u64, seat: u32) -> Result<(), Error> {
        Player::start(self, seed, seat)?;
        Ok(self.require(Mode::Policy)?)
    }

    fn act(&mut self, turn: &Turn) -> Result<String, Error> {
        self.policy(&turn.observation)
    }
}

/// A mover that is started at its first turn of an episode, since it may never get one.
pub(crate) fn act_in_episode(
    mover: &mut (impl AnyPlayer + ?Sized),
    started_seats: &mut u64,
    seed: u64,
    turn: &Turn,
) -> Result<String, Error> {
    if *started_seats >> turn.player & 1 == 0 {
        mover.start(seed, turn.player)?;
        *started_seats |= 1 << turn.player;
    }
    mover.act(turn)
}

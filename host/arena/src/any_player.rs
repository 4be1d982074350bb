//! Whoever can take a seat at a game.

use std::any::Any;
use std::fmt;

use roundpen_sandbox::{Error, HostError, Limits};

use crate::{Choice, Harness, Match, Mode, Player, Rejection, Table, Turn, catch_fault};

/// Makes players of one kind: a harness, a model, a person, or whatever else chooses actions.
pub trait PlayerFactory: Send + Sync {
    /// A player for one seat of one rollout. It may hold one instance, and none until it starts.
    fn new_player(&self) -> Box<dyn AnyPlayer + '_>;

    /// Decides how many episodes are played at once.
    fn concurrency(&self) -> Concurrency {
        Concurrency::Computes
    }

    /// Whether its players are people, whose episodes never begin with random moves.
    fn is_person(&self) -> bool {
        false
    }

    /// Whether its players know secrets or future dice, so that they are no measure of strength.
    fn is_clairvoyant(&self) -> bool {
        false
    }
}

impl fmt::Debug for dyn PlayerFactory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlayerFactory").finish_non_exhaustive()
    }
}

/// A player of any kind in one seat. [`Player`] is the kind that a harness makes.
///
/// An [`Error::Guest`] costs it the episode. An [`Error::Host`] ends the whole job.
pub trait AnyPlayer {
    /// Called in each episode, before its first turn.
    fn start(&mut self, seed: u64, seat: u32) -> Result<(), Error>;

    /// Its action.
    fn act(&mut self, turn: &Turn) -> Result<String, Error>;

    /// What the episode loop asks. Only the built-in players need more than the turn.
    fn choose(&mut self, turn: &Turn, _position: Position<'_>) -> Result<Choice, HostError> {
        Ok(Choice::or_forfeit(catch_fault(self.act(turn))?))
    }

    /// What its moves have cost so far, in fuel. 0 if they are not made in the sandbox.
    fn effort(&self) -> u64 {
        0
    }

    /// Whether a match lets it take an illegal action back.
    fn may_take_back(&self) -> bool {
        false
    }

    /// Hears that its last action was taken back, before it is asked for another.
    fn taken_back(&mut self, _rejection: &Rejection) {}

    /// Hears how a match ended. The table is as the match left it.
    fn finish(&mut self, _played: &Match, _seat: u32, _table: &mut Table) {}

    /// Hands over what it has noted about this episode's turns, like `info` in Gymnasium.
    fn take_info(&mut self) -> Option<Box<dyn Any>> {
        None
    }
}

/// Where an episode stands. Its fields hold the game's secrets, so they stay inside this crate.
pub struct Position<'a> {
    pub(crate) table: &'a mut Table,
    pub(crate) seed: u64,
    /// Every action so far, the opening's too.
    pub(crate) played: &'a [String],
}

/// How a player spends its time. The slowest at a table decides how many episodes run at once.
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
    fn new_player(&self) -> Box<dyn AnyPlayer + '_> {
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

    fn effort(&self) -> u64 {
        self.fuel().total
    }
}

/// One player for each seat. Each is started at its first turn, since it may never get one.
pub(crate) struct Lineup<'a> {
    pub players: Vec<Box<dyn AnyPlayer + 'a>>,
    seed: u64,
    /// One bit for each seat that has been started in this episode.
    started: u64,
}

impl<'a> Lineup<'a> {
    pub fn new<F: PlayerFactory + ?Sized + 'a>(seats: impl IntoIterator<Item = &'a F>) -> Self {
        Self { players: seats.into_iter().map(F::new_player).collect(), seed: 0, started: 0 }
    }

    pub fn effort(&self) -> u64 {
        self.players.iter().map(|player| player.effort()).fold(0, u64::saturating_add)
    }

    pub fn begin_episode(&mut self, seed: u64) {
        (self.seed, self.started) = (seed, 0);
    }

    pub fn choose(
        &mut self,
        turn: &Turn,
        table: &mut Table,
        played: &[String],
    ) -> Result<Choice, HostError> {
        let player = &mut self.players[turn.player as usize];
        if self.started >> turn.player & 1 == 0 {
            if let Err(fault) = catch_fault(player.start(self.seed, turn.player))? {
                return Ok(Choice::or_forfeit(Err(fault)));
            }
            self.started |= 1 << turn.player;
        }
        player.choose(turn, Position { table, seed: self.seed, played })
    }
}

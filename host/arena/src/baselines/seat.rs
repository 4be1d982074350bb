//! A built-in player in one seat.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use roundpen_sandbox::{Error, Fault, FaultKind, HostError};

use super::action_source::offered;
use super::mcts;
use crate::game_facts::ActionSource;
use crate::rewindable::{RewindableTable, unrepeatable};
use crate::{
    AnyPlayer, Choice, Game, Position, Seeding, Table, Termination, Turn, catch_fault,
    replay_episode,
};

pub(super) struct BaselineSeat<'a> {
    game: &'a Game,
    actions: &'a ActionSource,
    /// For each move. With none, it plays at random.
    simulations: u32,
    rng: Xoshiro256PlusPlus,
    /// Its own instance of the game, so that nothing that it tries can reach the real episode.
    copy: RewindableTable,
    /// The turn that the copy is at. None until this episode has needed the copy.
    copy_turn: Option<Turn>,
}

impl<'a> BaselineSeat<'a> {
    pub fn new(game: &'a Game, actions: &'a ActionSource, simulations: u32) -> Self {
        let copy = RewindableTable::new(Table::new(game));
        let rng = Xoshiro256PlusPlus::seed_from_u64(0);
        Self { game, actions, simulations, rng, copy, copy_turn: None }
    }

    /// An [`Error::Guest`] is a fault of the game.
    fn find(&mut self, turn: &Turn, position: Position<'_>) -> Result<Option<String>, Error> {
        let Self { game, actions, simulations, .. } = *self;
        if simulations > 0 {
            self.catch_up(turn, &position)?;
            let search = mcts::Search::new(game, actions, &mut self.copy, &mut self.rng);
            if let Some(action) = search.best_action(turn, simulations)? {
                return Ok(Some(action));
            }
        }
        if let Some(action) = offered(position.table, &mut self.rng)? {
            return Ok(Some(action));
        }
        self.catch_up(turn, &position)?;
        let (copy, rng) = (&mut self.copy, &mut self.rng);
        match actions.try_known(copy, turn, rng)? {
            None => Ok(actions.guess(copy, &game.description().rules, turn, rng)?),
            found => Ok(found),
        }
    }

    /// Plays on the copy what has been played since it was last needed.
    fn catch_up(&mut self, turn: &Turn, position: &Position<'_>) -> Result<(), Error> {
        let start = self.copy_turn.take().map_or_else(|| self.copy.reset(position.seed), Ok);
        let missed = &position.played[self.copy.played().len()..];
        let reached = replay_episode(&mut self.copy, start, missed, |_| {})?.next_turn()?;
        self.copy_turn = Some(reached.filter(|it| it == turn).ok_or_else(unrepeatable)?);
        Ok(())
    }
}

impl AnyPlayer for BaselineSeat<'_> {
    fn start(&mut self, seed: u64, seat: u32) -> Result<(), Error> {
        self.rng = Xoshiro256PlusPlus::seed_from_u64(Seeding::Hashed.seed(seed, seat));
        self.copy_turn = None;
        Ok(())
    }

    fn effort(&self) -> u64 {
        self.copy.table.effort()
    }

    fn act(&mut self, _: &Turn) -> Result<String, Error> {
        Err(HostError::new("a built-in player needs the game, and not only an observation").into())
    }

    fn choose(&mut self, turn: &Turn, position: Position<'_>) -> Result<Choice, HostError> {
        let none_found = || Fault::new(FaultKind::BadReturn, "no legal action could be found");
        Ok(match catch_fault(self.find(turn, position))? {
            Ok(action) => Choice::or_forfeit(action.ok_or_else(none_found)),
            Err(fault) => Choice::End(Termination::GameFault(fault)),
        })
    }
}

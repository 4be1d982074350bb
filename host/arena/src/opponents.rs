//! One contestant in every seat but the harness's.

use roundpen_sandbox::{Error, FaultKind, HostError};

use crate::contestant::act_in_episode;
use crate::{AnyPlayer, PlayerFactory, Turn};

pub(crate) struct Opponents<'a> {
    contestant: &'a dyn PlayerFactory,
    movers: Vec<Option<Box<dyn AnyPlayer + 'a>>>,
    seed: u64,
    started_seats: u64,
}

impl<'a> Opponents<'a> {
    pub fn new(contestant: &'a dyn PlayerFactory, players: u32) -> Self {
        let movers = (0..players).map(|_| None).collect();
        Self { contestant, movers, seed: 0, started_seats: 0 }
    }

    /// The most instances that a rollout with opponents holds, the table's included.
    pub fn instances(players: u32) -> usize {
        2 * players as usize + usize::from(players == 2)
    }

    /// Returns the harness's seat.
    pub fn begin_episode(&mut self, seed: u64) -> u32 {
        (self.seed, self.started_seats) = (seed, 0);
        let seat = (seed % self.movers.len() as u64) as usize;
        // Or the largest games would need one instance more than the smallest pool has.
        if self.movers.len() > 2 {
            self.movers[seat] = None;
        }
        seat as u32
    }

    pub fn act(&mut self, turn: &Turn) -> Result<String, Error> {
        let mover =
            self.movers[turn.player as usize].get_or_insert_with(|| self.contestant.mover());
        match act_in_episode(mover.as_mut(), &mut self.started_seats, self.seed, turn) {
            Err(Error::Guest(fault)) if fault.kind == FaultKind::CompileError => {
                Err(HostError::because("the opponent cannot play", fault).into())
            }
            other => other,
        }
    }
}

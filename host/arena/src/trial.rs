//! A table on which actions can be tried and taken back.

use roundpen_sandbox::{Error, Fault, FaultKind};

use crate::{Outcome, Table, Turn};

const SLOT: u32 = 0;

/// How to get back to the present state.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WayBack {
    NotSaved,
    Saved,
    /// The game cannot copy its state, so the episode is played again from its seed.
    Replay,
}

pub(crate) struct Trial {
    pub table: Table,
    seed: u64,
    played: Vec<String>,
    way_back: WayBack,
    /// Whether the table has been left in the state after a trial.
    astray: bool,
}

impl Trial {
    pub fn new(table: Table) -> Self {
        Self { table, seed: 0, played: Vec::new(), way_back: WayBack::NotSaved, astray: false }
    }

    pub fn reset(&mut self, seed: u64) -> Result<Turn, Error> {
        self.played.clear();
        (self.seed, self.way_back, self.astray) = (seed, WayBack::NotSaved, false);
        self.table.reset(seed)
    }

    /// The actions played since the reset, without the trials.
    pub fn played(&self) -> &[String] {
        &self.played
    }

    /// Whether going back to the present state has been found to take a replay.
    pub fn replays(&self) -> bool {
        self.way_back == WayBack::Replay
    }

    pub fn play(&mut self, action: &str) -> Result<Outcome, Error> {
        self.come_back()?;
        self.played.push(action.to_owned());
        self.way_back = WayBack::NotSaved;
        self.table.step(action)
    }

    /// What playing the action would give.
    pub fn attempt(&mut self, action: &str) -> Result<Outcome, Error> {
        self.come_back()?;
        if self.way_back == WayBack::NotSaved {
            self.way_back = if self.table.save(SLOT)? { WayBack::Saved } else { WayBack::Replay };
        }
        self.astray = true;
        self.table.step(action)
    }

    /// Undoes the last attempt. Needed only before using the table directly.
    pub fn come_back(&mut self) -> Result<(), Error> {
        if !std::mem::take(&mut self.astray) {
            return Ok(());
        }
        if self.way_back == WayBack::Saved {
            return self.table.restore(SLOT);
        }
        self.table.reset(self.seed)?;
        for action in &self.played {
            if !matches!(self.table.step(action)?, Outcome::Next(_)) {
                let message = "the same seed and actions gave another episode";
                return Err(Fault::new(FaultKind::BadReturn, message).into());
            }
        }
        Ok(())
    }
}

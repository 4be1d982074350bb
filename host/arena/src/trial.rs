//! A table on which actions can be tried and taken back.

use roundpen_sandbox::{Error, Fault, FaultKind};

use crate::{Outcome, Table, Turn};

const PRESENT_SLOT: u32 = 0;
const MARK_SLOT: u32 = 1;

/// How to get back to a state.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum WayBack {
    #[default]
    NotSaved,
    Saved,
    /// The game cannot copy its state, so the episode is played again from its seed.
    Replay,
}

/// How often a game has been called.
#[derive(Clone, Copy, Default)]
pub(crate) struct Calls {
    pub resets: u64,
    pub copies: u64,
    /// Steps and lists.
    pub others: u64,
}

/// After a fault of the game it finds its way back to the present state by a replay.
pub(crate) struct Trial {
    pub table: Table,
    seed: u64,
    played: Vec<String>,
    way_back: WayBack,
    /// The number of actions before the marked state.
    mark: usize,
    way_to_mark: WayBack,
    /// Whether the table is in another state than the present one.
    astray: bool,
    may_copy: bool,
    /// Whether the game has made a copy since the last reset.
    has_copied: bool,
    calls: Calls,
}

impl Trial {
    pub fn new(table: Table) -> Self {
        Self {
            table,
            seed: 0,
            played: Vec::new(),
            way_back: WayBack::NotSaved,
            mark: 0,
            way_to_mark: WayBack::NotSaved,
            astray: false,
            may_copy: true,
            has_copied: false,
            calls: Calls::default(),
        }
    }

    /// From now on every way back is a replay.
    pub fn forgo_copies(&mut self) {
        self.may_copy = false;
    }

    pub fn reset(&mut self, seed: u64) -> Result<Turn, Error> {
        self.played.clear();
        (self.seed, self.way_back, self.mark) = (seed, WayBack::NotSaved, 0);
        self.restart()
    }

    /// The actions played since the reset, without the trials.
    pub fn played(&self) -> &[String] {
        &self.played
    }

    pub fn calls(&self) -> Calls {
        self.calls
    }

    /// Whether the table's state may owe anything to a copy.
    pub fn has_copied(&self) -> bool {
        self.has_copied
    }

    pub fn play(&mut self, action: &str) -> Result<Outcome, Error> {
        self.come_back()?;
        self.played.push(action.to_owned());
        self.way_back = WayBack::NotSaved;
        self.call(|table| table.step(action))
    }

    /// What playing the action would give.
    pub fn attempt(&mut self, action: &str) -> Result<Outcome, Error> {
        self.come_back()?;
        if self.way_back == WayBack::NotSaved {
            self.way_back = self.save(PRESENT_SLOT)?;
        }
        self.attempt_unsaved(action)
    }

    /// As [`attempt`](Self::attempt), but makes no copy to come back by.
    pub fn attempt_unsaved(&mut self, action: &str) -> Result<Outcome, Error> {
        self.come_back()?;
        self.astray = true;
        self.call(|table| table.step(action))
    }

    pub fn legal_actions(&mut self) -> Result<Option<Vec<String>>, Error> {
        self.come_back()?;
        self.call(Table::legal_actions)
    }

    /// Undoes the last attempt. Needed only before using the table directly.
    pub fn come_back(&mut self) -> Result<(), Error> {
        match (self.astray, self.way_back) {
            (false, _) => Ok(()),
            (true, WayBack::Saved) => self.restore(PRESENT_SLOT),
            (true, _) => match self.replay()? {
                Outcome::Next(_) => Ok(()),
                Outcome::Over(_) | Outcome::Illegal(_) => Err(self.diverged()),
            },
        }
    }

    /// Marks the present state for [`rewind`](Self::rewind).
    pub fn mark(&mut self) -> Result<(), Error> {
        self.come_back()?;
        (self.mark, self.way_to_mark) = (self.played.len(), self.save(MARK_SLOT)?);
        Ok(())
    }

    /// Takes back all that was played after the mark.
    pub fn rewind(&mut self) -> Result<(), Error> {
        self.take_back_to(self.mark);
        if self.way_to_mark == WayBack::Saved { self.restore(MARK_SLOT) } else { Ok(()) }
    }

    /// Keeps only the first actions. Their state is reached by a replay, once it is needed.
    pub fn take_back_to(&mut self, actions: usize) {
        self.played.truncate(actions);
        (self.way_back, self.astray) = (WayBack::NotSaved, true);
    }

    /// Plays the episode again with no copy, and returns where its last action leads.
    pub fn replay(&mut self) -> Result<Outcome, Error> {
        let mut outcome = Outcome::Next(self.restart()?);
        for index in 0..self.played.len() {
            if !matches!(outcome, Outcome::Next(_)) {
                return Err(self.diverged());
            }
            self.calls.others += 1;
            outcome = self.table.step(&self.played[index]).inspect_err(|_| self.astray = true)?;
        }
        Ok(outcome)
    }

    fn diverged(&mut self) -> Error {
        self.astray = true;
        unrepeatable().into()
    }

    fn restart(&mut self) -> Result<Turn, Error> {
        self.lose_slots();
        self.calls.resets += 1;
        (self.astray, self.has_copied) = (false, false);
        self.table.reset(self.seed).inspect_err(|_| self.astray = true)
    }

    fn save(&mut self, slot: u32) -> Result<WayBack, Error> {
        if !self.may_copy {
            return Ok(WayBack::Replay);
        }
        let saved = self.call(|table| table.save(slot)).inspect_err(|_| self.has_copied = true)?;
        self.has_copied |= saved;
        self.calls.copies += u64::from(saved);
        Ok(if saved { WayBack::Saved } else { WayBack::Replay })
    }

    fn restore(&mut self, slot: u32) -> Result<(), Error> {
        self.calls.copies += 1;
        self.astray = false;
        self.call(|table| table.restore(slot))
    }

    fn call<R>(&mut self, call: impl FnOnce(&mut Table) -> Result<R, Error>) -> Result<R, Error> {
        self.calls.others += 1;
        call(&mut self.table).inspect_err(|_| {
            self.lose_slots();
            self.astray = true;
        })
    }

    fn lose_slots(&mut self) {
        self.way_to_mark = WayBack::NotSaved;
        if self.way_back == WayBack::Saved {
            self.way_back = WayBack::NotSaved;
        }
    }
}

pub(crate) fn unrepeatable() -> Fault {
    Fault::new(FaultKind::BadReturn, "the same seed and actions gave another episode")
}

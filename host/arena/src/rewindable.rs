//! A table on which actions can be tried and taken back.

use roundpen_sandbox::{Error, Fault, FaultKind};

use crate::{Env, Outcome, Table, Turn};

const PRESENT_SLOT: u32 = 0;
const MARK_SLOT: u32 = 1;

/// How to get back to a state.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Undo {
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

/// Undoes an attempt by the game's own copy of the present state. If the game makes no copies, or
/// has lost them in a fault, the episode is replayed from its seed.
pub(crate) struct RewindableTable {
    pub table: Table,
    seed: u64,
    played: Vec<String>,
    undo: Undo,
    /// The number of actions before the marked state.
    mark: usize,
    undo_to_mark: Undo,
    /// Whether an attempt or a fault has left the table in another state than the present one.
    is_dirty: bool,
    may_copy: bool,
    /// Whether the game has made a copy since its last reset, which the state may then rest on.
    pub has_copied: bool,
    pub calls: Calls,
}

impl RewindableTable {
    pub fn new(table: Table) -> Self {
        Self {
            table,
            seed: 0,
            played: Vec::new(),
            undo: Undo::NotSaved,
            mark: 0,
            undo_to_mark: Undo::NotSaved,
            is_dirty: false,
            may_copy: true,
            has_copied: false,
            calls: Calls::default(),
        }
    }

    /// From now on every attempt is undone by a replay.
    pub fn forgo_copies(&mut self) {
        self.may_copy = false;
    }

    pub fn reset(&mut self, seed: u64) -> Result<Turn, Error> {
        self.played.clear();
        (self.seed, self.undo, self.mark) = (seed, Undo::NotSaved, 0);
        self.restart()
    }

    /// The actions played since the reset, without those that were only attempted.
    pub fn played(&self) -> &[String] {
        &self.played
    }

    /// The table, with the actions played on it since the reset.
    pub fn table_and_played(&mut self) -> (&mut Table, &[String]) {
        (&mut self.table, &self.played)
    }

    /// What playing the action would give.
    pub fn attempt(&mut self, action: &str) -> Result<Outcome, Error> {
        self.come_back()?;
        if self.undo == Undo::NotSaved {
            self.undo = self.save(PRESENT_SLOT)?;
        }
        self.attempt_unsaved(action)
    }

    /// As [`attempt`](Self::attempt), but makes no copy to undo it by.
    pub fn attempt_unsaved(&mut self, action: &str) -> Result<Outcome, Error> {
        self.come_back()?;
        self.is_dirty = true;
        self.call(|table| table.step(action))
    }

    pub fn legal_actions(&mut self) -> Result<Option<Vec<String>>, Error> {
        self.come_back()?;
        self.call(Table::legal_actions)
    }

    /// Undoes the last attempt. Needed only before using the table directly.
    pub fn come_back(&mut self) -> Result<(), Error> {
        match (self.is_dirty, self.undo) {
            (false, _) => Ok(()),
            (true, Undo::Saved) => self.restore(PRESENT_SLOT),
            (true, _) => match self.replay()? {
                Outcome::Next(_) => Ok(()),
                Outcome::Over(_) | Outcome::Illegal(_) => Err(self.diverged()),
            },
        }
    }

    /// Marks the present state for [`rewind`](Self::rewind).
    pub fn mark(&mut self) -> Result<(), Error> {
        self.come_back()?;
        (self.mark, self.undo_to_mark) = (self.played.len(), self.save(MARK_SLOT)?);
        Ok(())
    }

    /// Takes back all that was played after the mark.
    pub fn rewind(&mut self) -> Result<(), Error> {
        self.take_back_to(self.mark);
        if self.undo_to_mark == Undo::Saved { self.restore(MARK_SLOT) } else { Ok(()) }
    }

    /// Keeps only the first actions. Their state is reached by a replay, once it is needed.
    pub fn take_back_to(&mut self, actions: usize) {
        self.played.truncate(actions);
        (self.undo, self.is_dirty) = (Undo::NotSaved, true);
    }

    /// Plays the episode again with no copy, and returns where its last action leads.
    pub fn replay(&mut self) -> Result<Outcome, Error> {
        let mut outcome = Outcome::Next(self.restart()?);
        for index in 0..self.played.len() {
            if !matches!(outcome, Outcome::Next(_)) {
                return Err(self.diverged());
            }
            self.calls.others += 1;
            outcome = self.table.step(&self.played[index]).inspect_err(|_| self.is_dirty = true)?;
        }
        Ok(outcome)
    }

    fn diverged(&mut self) -> Error {
        self.is_dirty = true;
        unrepeatable().into()
    }

    fn restart(&mut self) -> Result<Turn, Error> {
        self.lose_slots();
        self.calls.resets += 1;
        (self.is_dirty, self.has_copied) = (false, false);
        self.table.reset(self.seed).inspect_err(|_| self.is_dirty = true)
    }

    fn save(&mut self, slot: u32) -> Result<Undo, Error> {
        if !self.may_copy {
            return Ok(Undo::Replay);
        }
        let saved = self.call(|table| table.save(slot)).inspect_err(|_| self.has_copied = true)?;
        self.has_copied |= saved;
        self.calls.copies += u64::from(saved);
        Ok(if saved { Undo::Saved } else { Undo::Replay })
    }

    fn restore(&mut self, slot: u32) -> Result<(), Error> {
        self.calls.copies += 1;
        self.is_dirty = false;
        self.call(|table| table.restore(slot))
    }

    fn call<R>(&mut self, call: impl FnOnce(&mut Table) -> Result<R, Error>) -> Result<R, Error> {
        self.calls.others += 1;
        call(&mut self.table).inspect_err(|_| {
            self.lose_slots();
            self.is_dirty = true;
        })
    }

    fn lose_slots(&mut self) {
        self.undo_to_mark = Undo::NotSaved;
        if self.undo == Undo::Saved {
            self.undo = Undo::NotSaved;
        }
    }
}

impl Env for RewindableTable {
    fn step(&mut self, action: &str) -> Result<Outcome, Error> {
        self.come_back()?;
        self.played.push(action.to_owned());
        self.undo = Undo::NotSaved;
        self.call(|table| table.step(action))
    }
}

pub(crate) fn unrepeatable() -> Fault {
    Fault::new(FaultKind::BadReturn, "the same seed and actions gave another episode")
}

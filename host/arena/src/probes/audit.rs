//! Keeps a game's own faults from deciding a verdict.
//!
//! A copy may differ from its original, as when a deep copy builds a wrapped environment anew. So
//! what copies say is compared with replays from the seed, which take over if the two differ.

use roundpen_sandbox::{Error, Fault};

use super::budget::Work;
use super::{Abort, Audits, Prober, prices};
use crate::rewindable::{RewindableTable, unrepeatable};
use crate::seats::is_costly;
use crate::{Blame, Outcome, Turn, catch_fault};

/// How often each kind of audit is made, whatever it costs.
const FIRST_AUDITS: u32 = 2;
const CRASHES_LISTED: u32 = 2;
/// Walks in a row that the game may end by a fault before its first step.
const FAILED_STARTS: u32 = 12;

impl Prober<'_> {
    /// What playing the action would give. None if the game fails on it.
    pub(super) fn attempt(&mut self, turn: &Turn, action: &str) -> Result<Option<Outcome>, Abort> {
        self.evidence.attempts += 1;
        let fault = match catch_fault(self.env.attempt(action))? {
            Ok(outcome) => return Ok(Some(outcome)),
            Err(fault) => fault,
        };
        self.game_failed(Some(turn), Some(action), fault)?;
        self.evidence.crashes += 1;
        if self.evidence.is_hopeless() { Err(Abort::Rollout) } else { Ok(None) }
    }

    /// Checks, now and then, that the move just played has the same outcome in a replay.
    pub(super) fn audit_move(
        &mut self,
        turn: &Turn,
        outcome: &Outcome,
        surveyed: bool,
    ) -> Result<(), Abort> {
        self.audits.failed_starts = 0;
        let depth = self.env.played().len() - 1;
        let kind = match outcome {
            Outcome::Illegal(_) if self.env.has_copied => 2,
            _ if surveyed && self.evidence.attempts > 0 => depth.min(1),
            _ => return Ok(()),
        };
        if self.audits.moves[kind] >= FIRST_AUDITS && !self.budget.allows_audit() {
            return Ok(());
        }
        self.audits.moves[kind] += 1;
        let has_copied = self.env.has_copied;
        let replayed = self.env.replay();
        self.book(Work::Audit);
        self.require_same(turn, has_copied, replayed.map(|it| agree(&it, outcome)))
    }

    /// Checks that a replay leads to this state.
    pub(super) fn audit_state(&mut self, turn: &Turn) -> Result<(), Abort> {
        let has_copied = self.env.has_copied;
        let replayed = self.env.replay().map(|it| matches!(it, Outcome::Next(it) if it == *turn));
        self.require_same(turn, has_copied, replayed)
    }

    /// Checks, now and then, that the game contradicts the checker with no copy too.
    pub(super) fn audit_verdict(
        &mut self,
        turn: &Turn,
        action: &str,
        legal: bool,
    ) -> Result<(), Abort> {
        let audits = &mut self.audits.verdicts[usize::from(legal)];
        if *audits >= FIRST_AUDITS && !self.budget.allows_audit() {
            return Ok(());
        }
        *audits += 1;
        self.book(Work::Attempt);
        let has_copied = self.env.has_copied;
        self.audit_state(turn)?;
        let outcome = self.env.attempt_unsaved(action);
        self.book(Work::Audit);
        let is_same = outcome.map(|it| matches!(it, Outcome::Illegal(_)) != legal);
        self.require_same(turn, has_copied, is_same)
    }

    fn require_same(
        &mut self,
        turn: &Turn,
        has_copied: bool,
        same: Result<bool, Error>,
    ) -> Result<(), Abort> {
        let fault = match catch_fault(same)? {
            Ok(true) => return Ok(()),
            _ if has_copied => return Err(self.forgo_copies()),
            Ok(false) => unrepeatable(),
            Err(fault) => fault,
        };
        self.evidence.break_down(format!("{}; see `roundpen check`", unrepeatable().message));
        self.list_game_failure(Some(turn), None, fault);
        Err(Abort::Rollout)
    }

    fn forgo_copies(&mut self) -> Abort {
        self.env.forgo_copies();
        self.audits = Audits::default();
        Abort::Restart
    }

    /// Makes a call to the game that plays no action. A fault ends at least the walk.
    pub(super) fn call_game<T>(
        &mut self,
        turn: Option<&Turn>,
        call: impl FnOnce(&mut RewindableTable) -> Result<T, Error>,
    ) -> Result<T, Abort> {
        catch_fault(call(&mut self.env))?
            .or_else(|fault| self.game_failed(turn, None, fault).and(Err(Abort::Walk)))
    }

    /// Lists a fault of the game, unless a copy caused it. Ok if the rollout's probes can go on.
    pub(super) fn game_failed(
        &mut self,
        turn: Option<&Turn>,
        action: Option<&str>,
        fault: Fault,
    ) -> Result<(), Abort> {
        self.budget.charge(prices::FAULT);
        let audits = &mut self.audits;
        audits.crashes += 1;
        audits.broken_limits += u32::from(is_costly(&fault));
        audits.failed_starts += u32::from(action.is_none());
        if audits.crashes <= CRASHES_LISTED {
            if self.env.has_copied {
                let again = match action {
                    Some(action) => self.env.attempt_unsaved(action).map(drop),
                    None => self.env.legal_actions().map(drop),
                };
                if catch_fault(again)?.is_ok() {
                    return Err(self.forgo_copies());
                }
            }
            self.list_game_failure(turn, action, fault);
        }
        if self.audits.broken_limits > 1 {
            self.evidence.break_down("the game kept running out of fuel or time".into());
        } else if self.audits.failed_starts >= FAILED_STARTS {
            self.evidence.break_down("the game kept failing before its first move".into());
        } else {
            return Ok(());
        }
        Err(Abort::Rollout)
    }

    /// The game's trouble with a probe says nothing about the harness, and lowers no score.
    fn list_game_failure(&mut self, turn: Option<&Turn>, action: Option<&str>, fault: Fault) {
        let failure = self.location(turn, action).fault(fault, Blame::Game);
        self.tally.failure(self.with_trail(failure), false);
    }
}

/// Reasons are not compared: they may quote what differs between tries, such as an address.
fn agree(one: &Outcome, other: &Outcome) -> bool {
    match (one, other) {
        (Outcome::Illegal(_), Outcome::Illegal(_)) => true,
        (Outcome::Over(one), Outcome::Over(other)) => one.rewards == other.rewards,
        _ => one == other,
    }
}

//! Keeps a harness from being blamed for what it could not know.
//!
//! Walks take a harness to remember nothing: they skip states, make moves for it and go back in
//! time. Before a mistake counts, that is tested. If it does need its past, the rollout
//! starts over and stays on the harness's policy.

use rand::seq::IndexedRandom;

use super::budget::Work;
use super::mutator::Mutator;
use super::{Abort, Prober};
use crate::syntax::same_action;
use crate::{Outcome, Turn, catch_fault};

/// After this many mistakes, it is enough that a newly loaded harness makes the next one too.
const FULL_TESTS: u64 = 2;
/// The earlier proposals on which a harness that has played along is compared with a new one.
const PROPOSALS_COMPARED: usize = 8;
/// The other actions from the corpus on which they are compared.
const OTHERS_COMPARED: usize = 32;
/// Of the off-policy moves, this many first and last ones are checked for showing in the state.
const MOVES_CHECKED: usize = 3;
/// The other moves that each of those is compared with.
const RIVALS: usize = 16;

impl Prober<'_> {
    /// Restarts on the harness's policy if a walk may have caused its mistake. `verdict` is the
    /// checker's wrong one, or None if it crashed.
    pub(super) fn require_fairness(
        &mut self,
        turn: &Turn,
        action: &str,
        verdict: Option<bool>,
    ) -> Result<(), Abort> {
        if self.on_policy_only {
            return Ok(());
        }
        let is_unfair = if self.budget.wrong_verdicts < FULL_TESTS {
            let played = self.env.played().to_vec();
            let (start, mut turns) = (self.env.reset(self.seed), Vec::new());
            self.follow(start, &played, |step| turns.push(step.turn.clone()))?;
            self.remembers(&turns, turn, action, verdict)?
                || self.hides_moves(&played, &turns, turn)?
        } else {
            self.reload();
            self.verdicts(turn, &[action.to_owned()])? != [verdict]
        };
        self.reload();
        self.book(Work::Audit);
        self.require_fuel()?;
        self.on_policy_only = is_unfair;
        if is_unfair { Err(Abort::Restart) } else { Ok(()) }
    }

    /// Whether the checker's verdicts depend on what the harness was asked before.
    fn remembers(
        &mut self,
        earlier: &[Turn],
        turn: &Turn,
        action: &str,
        verdict: Option<bool>,
    ) -> Result<bool, Abort> {
        self.reload();
        let mut actions = Vec::new();
        for earlier in earlier.iter().filter(|it| it.player == turn.player) {
            let Ok(proposal) = catch_fault(self.seats.propose(earlier))? else {
                self.reload();
                break;
            };
            actions.push(proposal);
        }
        actions.drain(..actions.len().saturating_sub(PROPOSALS_COMPARED));
        actions.insert(0, action.to_owned());
        let others = self.corpus.actions.sample(&mut self.rng, OTHERS_COMPARED);
        actions.extend(others.map(|it| it.text.clone()));
        let with_past = self.verdicts(turn, &actions)?;
        self.reload();
        Ok(with_past[0] != verdict || with_past != self.verdicts(turn, &actions)?)
    }

    /// The checker's verdicts up to its first crash, which is a None.
    fn verdicts(&mut self, turn: &Turn, actions: &[String]) -> Result<Vec<Option<bool>>, Abort> {
        let mut verdicts = Vec::new();
        for action in actions {
            let (loaded, board) = (self.seats.load(turn), &turn.observation);
            let verdict =
                loaded.and_then(|()| self.seats.player(turn).is_legal_action(board, action));
            verdicts.push(catch_fault(verdict)?.ok());
            if verdicts.last() == Some(&None) {
                break;
            }
        }
        Ok(verdicts)
    }

    /// Some games expect players to remember their own moves. A harness cannot be judged after
    /// such a move was made for it.
    fn hides_moves(
        &mut self,
        played: &[String],
        turns: &[Turn],
        last: &Turn,
    ) -> Result<bool, Abort> {
        let Some(first) = self.off_policy_from else { return Ok(false) };
        let moves_again =
            |at: &usize| turns[*at].player == turns.get(at + 1).unwrap_or(last).player;
        let mut checked: Vec<_> = (first..played.len()).filter(moves_again).collect();
        if checked.len() > 2 * MOVES_CHECKED {
            checked.drain(MOVES_CHECKED..checked.len() - MOVES_CHECKED);
        }
        let Some(&start) = checked.first() else { return Ok(false) };
        self.env.take_back_to(start);
        for at in start..played.len() {
            if checked.contains(&at) && self.hides_move(&turns[at], &played[at])? {
                return Ok(true);
            }
            self.play(&turns[at], &played[at])?;
        }
        Ok(false)
    }

    /// Whether two moves here lead to states that look the same, and differ in what is legal.
    fn hides_move(&mut self, turn: &Turn, action: &str) -> Result<bool, Abort> {
        let mutator = Mutator::new(self.rules, &turn.observation);
        let mut rivals = vec![action.to_owned()];
        for _ in 0..RIVALS {
            let rival = mutator.any(&rivals[..1], &self.corpus, &mut self.rng);
            if rival.well_formed && rivals.iter().all(|it| !same_action(it, &rival.action)) {
                rivals.push(rival.action);
            }
        }
        let mut seen: Vec<(&String, Turn)> = Vec::new();
        for rival in &rivals {
            let Some(Outcome::Next(next)) = self.attempt(turn, rival)? else { continue };
            if let Some((twin, _)) = seen.iter().find(|(_, known)| *known == next) {
                let after_rival = self.legal_after(turn, rival, &next, &rivals)?;
                return Ok(after_rival != self.legal_after(turn, twin, &next, &rivals)?);
            }
            seen.push((rival, next));
        }
        Ok(false)
    }

    fn legal_after(
        &mut self,
        turn: &Turn,
        action: &str,
        next: &Turn,
        actions: &[String],
    ) -> Result<Vec<bool>, Abort> {
        let depth = self.env.played().len();
        self.play(turn, action)?;
        let legal = actions.iter().map(|it| self.is_accepted(next, it)).collect();
        self.env.take_back_to(depth);
        legal
    }
}

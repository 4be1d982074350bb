//! Keeps a harness from being blamed for what it could not know.
//!
//! Walks take a harness to remember nothing: they skip states, make moves for it and go back in
//! time. Before a mistake counts, that is tested. If it does need its past, the rollout
//! starts over and stays on the harness's own path.

use rand::seq::IndexedRandom;
use roundpen_sandbox::Error;

use super::budget::Work;
use super::variation::Variations;
use super::{Halt, Prober};
use crate::candidates::same_action;
use crate::{Outcome, Turn};

/// After this many mistakes, it is enough that a newly loaded harness makes the next one too.
const FULL_TESTS: u64 = 2;
/// The earlier proposals on which a harness that has played along is compared with a new one.
const PROPOSALS_COMPARED: usize = 8;
/// And other actions that have been legal somewhere.
const OTHERS_COMPARED: usize = 32;
/// The first moves that were made for a harness, and the last, are checked for showing.
const MOVES_CHECKED: usize = 3;
const RIVALS: usize = 16;

impl Prober<'_> {
    /// `verdict` is the checker's wrong one, or None if it crashed.
    pub(super) fn require_fairness(
        &mut self,
        turn: &Turn,
        action: &str,
        verdict: Option<bool>,
    ) -> Result<(), Halt> {
        if self.own_path_only {
            return Ok(());
        }
        let is_unfair = if self.budget.wrong_verdicts() < FULL_TESTS {
            let played = self.trial.played().to_vec();
            let turns = self.turns_of(&played)?;
            self.remembers(&turns, turn, action, verdict)?
                || self.hides_moves(&played, &turns, turn)?
        } else {
            self.reload();
            self.verdicts(turn, &[action.to_owned()])? != [verdict]
        };
        self.reload();
        self.book(Work::Audit);
        if self.seats.budget_is_spent() {
            self.evidence.ran_out = true;
            return Err(Halt::Rollout);
        }
        self.own_path_only = is_unfair;
        if is_unfair { Err(Halt::StartOver) } else { Ok(()) }
    }

    /// Plays the actions from the start, and returns the turn before each.
    fn turns_of(&mut self, actions: &[String]) -> Result<Vec<Turn>, Halt> {
        let mut turn =
            self.trial.reset(self.seed).map_err(|error| self.game_failed(None, None, error))?;
        let mut turns = Vec::new();
        for action in actions {
            let Outcome::Next(next) = self.play(&turn, action)? else { return Err(Halt::Walk) };
            turns.push(std::mem::replace(&mut turn, next));
        }
        Ok(turns)
    }

    /// Whether the checker's verdicts depend on what the harness was asked before.
    fn remembers(
        &mut self,
        earlier: &[Turn],
        turn: &Turn,
        action: &str,
        verdict: Option<bool>,
    ) -> Result<bool, Halt> {
        self.reload();
        let mut actions = Vec::new();
        for earlier in earlier.iter().filter(|it| it.player == turn.player) {
            match self.seats.take(earlier).and_then(|()| self.seats.choose(earlier)) {
                Ok(proposal) => actions.push(proposal),
                Err(Error::Host(error)) => return Err(Halt::Host(error)),
                Err(Error::Guest(_)) => {
                    self.reload();
                    break;
                }
            }
        }
        actions.drain(..actions.len().saturating_sub(PROPOSALS_COMPARED));
        actions.insert(0, action.to_owned());
        let others = self.repertoire.actions.sample(&mut self.rng, OTHERS_COMPARED);
        actions.extend(others.map(|it| it.text.clone()));
        let with_past = self.verdicts(turn, &actions)?;
        self.reload();
        Ok(with_past[0] != verdict || with_past != self.verdicts(turn, &actions)?)
    }

    /// As far as the first crash, which is a None.
    fn verdicts(&mut self, turn: &Turn, actions: &[String]) -> Result<Vec<Option<bool>>, Halt> {
        let mut verdicts = Vec::new();
        for action in actions {
            let seated = self.seats.take(turn);
            match seated
                .and_then(|()| self.seats.player(turn).is_legal_action(&turn.observation, action))
            {
                Ok(verdict) => verdicts.push(Some(verdict)),
                Err(Error::Host(error)) => return Err(Halt::Host(error)),
                Err(Error::Guest(_)) => {
                    verdicts.push(None);
                    break;
                }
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
    ) -> Result<bool, Halt> {
        let Some(first) = self.strayed_at else { return Ok(false) };
        let moves_again =
            |at: &usize| turns[*at].player == turns.get(at + 1).unwrap_or(last).player;
        let mut checked: Vec<_> = (first..played.len()).filter(moves_again).collect();
        if checked.len() > 2 * MOVES_CHECKED {
            checked.drain(MOVES_CHECKED..checked.len() - MOVES_CHECKED);
        }
        let Some(&start) = checked.first() else { return Ok(false) };
        self.trial.take_back_to(start);
        for at in start..played.len() {
            if checked.contains(&at) && self.hides_move(&turns[at], &played[at])? {
                return Ok(true);
            }
            self.play(&turns[at], &played[at])?;
        }
        Ok(false)
    }

    /// Whether two moves here lead to states that look the same, and differ in what is legal.
    fn hides_move(&mut self, turn: &Turn, action: &str) -> Result<bool, Halt> {
        let variations = Variations::new(self.rules, &turn.observation);
        let mut rivals = vec![action.to_owned()];
        for _ in 0..RIVALS {
            let rival = variations.any(&rivals[..1], &self.repertoire, &mut self.rng);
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
    ) -> Result<Vec<bool>, Halt> {
        let depth = self.trial.played().len();
        self.play(turn, action)?;
        let legal = actions.iter().map(|it| self.is_taken(next, it)).collect();
        self.trial.take_back_to(depth);
        legal
    }
}

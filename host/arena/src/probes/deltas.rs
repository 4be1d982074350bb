//! Probes of single actions, between the surveys of a game that lists its actions.
//!
//! Rules show where a list changes: an action has just become legal, or has just ceased to be.

use rand::RngExt;

use super::archive::Rarity;
use super::budget::Work;
use super::mutator::Mutator;
use super::prices;
use super::probe::State;
use super::{Abort, Prober};
use crate::Outcome;
use crate::candidates::Candidate;
use crate::coverage::Feature;

const MOST_DELTA_PROBES: usize = 8;
const MOST_SCOUTED: usize = 16;
/// An effect is rare if fewer than one in this many scouted actions have had it.
const RARE_EFFECT: u64 = 200;
const LINES_COMPARED: usize = 32;

/// A checkpoint's action, in a branch from there.
pub(super) struct Focus<'a> {
    pub candidate: &'a Candidate,
    pub player: u32,
    /// Whether the game listed it at that player's last turn.
    pub was_listed: bool,
    /// Whether it has ceased to be legal, which is what the branch was taken to see.
    pub is_lost: bool,
}

impl Prober<'_> {
    /// `gained` and `lost` have just joined and left the list. They are ids in the corpus.
    pub(super) fn delta_probes(
        &mut self,
        state: &mut State<'_>,
        [gained, lost]: [Vec<usize>; 2],
        focus: Option<&mut Focus<'_>>,
    ) -> Result<(), Abort> {
        if !self.budget.is_by_fuel() {
            return Ok(());
        }
        let in_branch = focus.is_some();
        if let Some(focus) = focus {
            self.probe_focus(state, focus)?;
        }
        if self.budget.allows_scouting() {
            for &id in gained.iter().take(MOST_SCOUTED) {
                self.scout(state, id, in_branch)?;
            }
        }
        for &id in &lost {
            if std::mem::take(&mut self.corpus.actions[id].is_unusual) {
                let candidate = Candidate::well_formed(&self.corpus.actions[id].text);
                self.delta_probe(state, candidate)?;
            }
        }
        if !self.budget.allows_delta_probe() {
            return Ok(());
        }
        let changes =
            gained.into_iter().map(|it| (it, 1)).chain(lost.into_iter().map(|it| (it, 0)));
        let ranked = changes.map(|(id, legal): (usize, usize)| {
            let asked = 1 + self.corpus.actions[id].questions[legal];
            (asked as f32 * self.rng.random_range(0.2..1.0), id, legal)
        });
        let mut ranked: Vec<_> = ranked.collect();
        self.budget.charge(ranked.len() as u64 * prices::WEIGHING);
        ranked.sort_by(|one, other| one.0.total_cmp(&other.0));
        for (_, id, legal) in ranked.into_iter().take(MOST_DELTA_PROBES) {
            if self.is_done() || !self.budget.allows_delta_probe() {
                break;
            }
            let known = &mut self.corpus.actions[id];
            known.questions[legal] += 1;
            let candidate = Candidate::well_formed(&known.text);
            self.delta_probe(state, candidate)?;
        }
        Ok(())
    }

    fn delta_probe(&mut self, state: &mut State<'_>, candidate: Candidate) -> Result<(), Abort> {
        self.budget.charge(prices::CANDIDATE);
        self.budget.delta_probes += 1;
        let verdict = self.ask(state.turn, candidate)?;
        self.book(Work::Delta);
        self.judge(state, &verdict)
    }

    /// Probes a checkpoint's action when it has just become illegal, and at other times by chance.
    fn probe_focus(&mut self, state: &mut State<'_>, focus: &mut Focus<'_>) -> Result<(), Abort> {
        let Focus { candidate: focus, was_listed, is_lost, .. } = focus;
        let is_listed = self.corpus.is_listed(&state.listed, &focus.action);
        *is_lost = std::mem::replace(was_listed, is_listed) && !is_listed;
        if *is_lost || self.rng.random_ratio(1, 5) {
            self.delta_probe(state, Candidate::clone(focus))?;
        }
        if self.rng.random_ratio(1, 4) {
            let mutator = Mutator::new(self.rules, &state.turn.observation);
            let near = mutator.mutate(&focus.action, &self.corpus, &mut self.rng);
            self.budget.charge(mutator.bytes_read() as u64 * prices::BYTE_READ);
            near.map_or(Ok(()), |near| self.delta_probe(state, near))?;
        }
        Ok(())
    }

    /// Tries a listed action on the game, and probes it if it does something rare.
    fn scout(&mut self, state: &mut State<'_>, id: usize, in_branch: bool) -> Result<(), Abort> {
        let action = self.corpus.actions[id].text.clone();
        let outcome = self.attempt(state.turn, &action)?;
        self.budget.scouted += 1;
        self.budget.charge(prices::CANDIDATE);
        self.book(Work::Scout);
        let Some(Outcome::Next(next)) = outcome else { return Ok(()) };
        let effect =
            Feature(6).and_roughly(changed_bytes(&state.turn.observation, &next.observation));
        let is_rare = u64::from(self.coverage.see(effect)) * RARE_EFFECT < self.budget.scouted;
        self.corpus.actions[id].is_unusual = is_rare;
        if !is_rare {
            return Ok(());
        }
        let candidate = Candidate::well_formed(action);
        if !in_branch {
            self.checkpoint(Rarity::Effect, effect, candidate.clone());
        }
        self.delta_probe(state, candidate)
    }
}

/// How much of a board has changed. Its rows are the last lines that are as long as a neighbour.
fn changed_bytes(before: &str, after: &str) -> u64 {
    let lines: Vec<_> = before.rsplit('\n').zip(after.rsplit('\n')).take(LINES_COMPARED).collect();
    let length = |at: usize| lines.get(at).map(|(old, _)| old.len());
    // A neighbour may be two lines away, since a border may run between two rows.
    let is_row =
        |at: usize| (at.saturating_sub(2)..=at + 2).any(|it| it != at && length(it) == length(at));
    let rows = lines
        .iter()
        .enumerate()
        .filter(|(at, (old, new))| old != new && old.len() == new.len() && is_row(*at));
    let bytes = rows.flat_map(|(_, (old, new))| old.bytes().zip(new.bytes()));
    bytes.filter(|(old, new)| old != new).count() as u64
}

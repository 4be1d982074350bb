//! Probes of single actions, between the surveys of a game that lists its actions.
//!
//! Rules show where a list changes: an action has just become legal, or has just ceased to be.

use rand::RngExt;

use super::budget::Work;
use super::coverage::Feature;
use super::landmarks::Rarity;
use super::prices;
use super::probe::Site;
use super::variation::{Candidate, Variations};
use super::{Halt, Prober};
use crate::Outcome;

const MOST_SPOT_PROBES: usize = 8;
const MOST_SCOUTED: usize = 16;
/// An effect is rare if fewer than one in this many scouted actions have had it.
const RARE_EFFECT: u64 = 200;
const LINES_COMPARED: usize = 32;

/// A landmark's action, in a branch from there.
pub(super) struct Focus<'a> {
    pub candidate: &'a Candidate,
    pub player: u32,
    /// At that player's last turn.
    pub was_listed: bool,
    /// Whether it has ceased to be legal, which is what the branch was taken to see.
    pub is_lost: bool,
}

impl Prober<'_> {
    /// `gained` and `lost` are places in the repertoire.
    pub(super) fn spot_probes(
        &mut self,
        site: &mut Site<'_>,
        [gained, lost]: [Vec<usize>; 2],
        focus: Option<&mut Focus<'_>>,
    ) -> Result<(), Halt> {
        if !self.budget.is_by_fuel() {
            return Ok(());
        }
        let in_branch = focus.is_some();
        if let Some(focus) = focus {
            self.probe_focus(site, focus)?;
        }
        if self.budget.allows_scouting() {
            for &place in gained.iter().take(MOST_SCOUTED) {
                self.scout(site, place, in_branch)?;
            }
        }
        for &place in &lost {
            if std::mem::take(&mut self.repertoire.actions[place].is_unusual) {
                self.spot_probe(
                    site,
                    Candidate::well_formed(&self.repertoire.actions[place].text),
                )?;
            }
        }
        if !self.budget.allows_spot_probe() {
            return Ok(());
        }
        let changes =
            gained.into_iter().map(|it| (it, 1)).chain(lost.into_iter().map(|it| (it, 0)));
        let ranked = changes.map(|(place, legal): (usize, usize)| {
            let asked = 1 + self.repertoire.actions[place].questions[legal];
            (asked as f32 * self.rng.random_range(0.2..1.0), place, legal)
        });
        let mut ranked: Vec<_> = ranked.collect();
        self.budget.charge(ranked.len() as u64 * prices::WEIGHING);
        ranked.sort_by(|one, other| one.0.total_cmp(&other.0));
        for (_, place, legal) in ranked.into_iter().take(MOST_SPOT_PROBES) {
            if self.is_done() || !self.budget.allows_spot_probe() {
                break;
            }
            let known = &mut self.repertoire.actions[place];
            known.questions[legal] += 1;
            let candidate = Candidate::well_formed(&known.text);
            self.spot_probe(site, candidate)?;
        }
        Ok(())
    }

    /// A landmark's action, above all once it is illegal, and now and then one like it.
    fn probe_focus(&mut self, site: &mut Site<'_>, focus: &mut Focus<'_>) -> Result<(), Halt> {
        let Focus { candidate: focus, was_listed, is_lost, .. } = focus;
        let is_listed = self.repertoire.is_listed(&site.listed, &focus.action);
        *is_lost = std::mem::replace(was_listed, is_listed) && !is_listed;
        if *is_lost || self.rng.random_ratio(1, 5) {
            self.spot_probe(site, Candidate::clone(focus))?;
        }
        if self.rng.random_ratio(1, 4) {
            let variations = Variations::new(self.rules, &site.turn.observation);
            let near = variations.vary(&focus.action, &self.repertoire, &mut self.rng);
            self.budget.charge(variations.bytes_read() as u64 * prices::BYTE_READ);
            near.map_or(Ok(()), |near| self.spot_probe(site, near))?;
        }
        Ok(())
    }

    /// Tries a listed action on the game, and probes it if it does something rare.
    fn scout(&mut self, site: &mut Site<'_>, place: usize, in_branch: bool) -> Result<(), Halt> {
        let action = self.repertoire.actions[place].text.clone();
        let outcome = self.attempt(site.turn, &action)?;
        self.budget.count_scouted();
        self.budget.charge(prices::CANDIDATE);
        self.book(Work::Scout);
        let Some(Outcome::Next(next)) = outcome else { return Ok(()) };
        let effect =
            Feature(6).and_roughly(changed_bytes(&site.turn.observation, &next.observation));
        let is_rare = u64::from(self.coverage.see(effect)) * RARE_EFFECT < self.budget.scouted();
        self.repertoire.actions[place].is_unusual = is_rare;
        if !is_rare {
            return Ok(());
        }
        let candidate = Candidate::well_formed(action);
        if !in_branch {
            self.landmarks.add(
                Rarity::Effect,
                effect,
                self.trial.played().len(),
                candidate.clone(),
            );
        }
        self.spot_probe(site, candidate)
    }
}

/// Among the last lines, in those that are as long as a neighbour, as the rows of a board are.
fn changed_bytes(before: &str, after: &str) -> u64 {
    let lines: Vec<_> = before.rsplit('\n').zip(after.rsplit('\n')).take(LINES_COMPARED).collect();
    let length = |at: usize| lines.get(at).map(|(old, _)| old.len());
    // A rule may run between two rows.
    let is_row =
        |at: usize| (at.saturating_sub(2)..=at + 2).any(|it| it != at && length(it) == length(at));
    let rows = lines
        .iter()
        .enumerate()
        .filter(|(at, (old, new))| old != new && old.len() == new.len() && is_row(*at));
    let bytes = rows.flat_map(|(_, (old, new))| old.bytes().zip(new.bytes()));
    bytes.filter(|(old, new)| old != new).count() as u64
}

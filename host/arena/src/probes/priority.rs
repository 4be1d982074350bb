//! Which of the actions that a checker was asked about are worth an attempt on the game.

use rand::RngExt;

use super::Prober;
use super::corpus::value_at;
use super::probe::Verdict;
use crate::coverage::{Coverage, Feature};
use crate::syntax::{form, parts, shape};

/// A verdict that waits for an attempt.
pub(super) struct Queued {
    pub verdict: Verdict,
    /// Its shape, the checker's fuel, the action itself, and its least tried value.
    features: [Feature; 4],
    weight: f64,
}

impl Prober<'_> {
    /// `most_fuel` is what the checker's costliest verdict in this state burnt. How much less
    /// another one burnt hints at the path that it took through the checker's code.
    pub(super) fn weigh(&mut self, verdict: Verdict, player: u32, most_fuel: u64) -> Queued {
        let Verdict { candidate, accepted, fuel, .. } = &verdict;
        let parts = parts(&candidate.action);
        let form = form(&candidate.action, &parts);
        let shape = shape(form, &parts);
        let tried = |feature: Feature| feature.and(u64::from(*accepted) + 2);
        let values = parts.iter().enumerate().map(|(at, it)| tried(value_at(form, at, it.value)));
        let saving = (most_fuel - fuel).max(most_fuel / 256);
        let features = [
            tried(shape.directed.and(player.into())),
            tried(Feature(1).and(saving.max(1).ilog2().into())),
            tried(Feature::of(&candidate.action)),
            values.min_by_key(|&it| self.coverage.count(it)).unwrap_or(tried(form)),
        ];

        // Most actions are rightly refused, so a refusal is tried only as far as it looks wrong.
        let mut weight = self.rng.random_range(0.5..1.0);
        if !accepted {
            let known = self.corpus.form(form);
            let in_range = known.is_some_and(|known| {
                let mut ranges = known.ranges.iter().zip(&parts);
                ranges.all(|(range, part)| !part.is_ordered() || range.contains(&part.value))
            });
            let signs = [
                (!candidate.well_formed, 0.01),
                (candidate.is_near, 2.0),
                (candidate.borrowed.is_some(), 0.5),
                (self.corpus.has_trait(shape.undirected), 4.0),
                (!in_range, 0.3),
                (known.is_some_and(|known| shape.reach > known.reach + 1), 0.2),
            ];
            weight *= signs.iter().filter(|(holds, _)| *holds).map(|(_, by)| by).product::<f64>();
        }
        Queued { verdict, features, weight }
    }
}

impl Queued {
    fn priority(&self, coverage: &Coverage) -> f64 {
        let [shape, fuel, action, value] = self.features.map(|it| coverage.novelty(it));
        let novelty = 2.0 * shape + fuel + 0.2 * action + value;
        self.weight * if self.verdict.accepted { novelty } else { novelty.sqrt() }
    }

    pub fn mark_tried(&self, coverage: &mut Coverage) {
        self.features.iter().for_each(|&feature| _ = coverage.see(feature));
    }
}

pub(super) fn take_first(queue: &mut Vec<Queued>, coverage: &Coverage) -> Option<Queued> {
    let priorities = queue.iter().map(|it| it.priority(coverage)).enumerate();
    let (first, _) = priorities.max_by(|(_, one), (_, other)| one.total_cmp(other))?;
    Some(queue.swap_remove(first))
}

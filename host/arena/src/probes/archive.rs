//! States where something rare was seen, kept so that walks can branch off from them.

use std::rc::Rc;

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::IndexedRandom;

use crate::candidates::Candidate;
use crate::coverage::{Coverage, Feature};

const KEPT_OF_A_KIND: usize = 128;
const COMPARED: usize = 4;
/// What a visit costs beside the replay that leads there, in steps.
const VISIT_STEPS: usize = 30;

/// What was rare. Each kind gets its turn, however many checkpoints the others have.
#[derive(Clone, Copy)]
pub(super) enum Rarity {
    /// An example from the rules was legal.
    Example,
    Action,
    Shape,
    Reason,
    /// How much of the observation an action changed.
    Effect,
    Fuel,
}

/// The moves of one walk.
pub(super) struct Path {
    pub seed: u64,
    pub actions: Vec<String>,
    pub off_policy_from: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Checkpoint {
    pub path: Rc<Path>,
    /// How many of the path's actions lead to it.
    pub depth: usize,
    /// The action that showed what is rare.
    pub focus: Candidate,
    /// How many short walks a visit takes from it.
    pub branches: usize,
    feature: Feature,
    visits: usize,
}

#[derive(Default)]
pub(super) struct Archive {
    kept: [Vec<Checkpoint>; 6],
    /// Those of the current walk, which will share one copy of its path.
    found: Vec<(Rarity, Feature, usize, Candidate)>,
    /// The steps that visits have taken.
    pub steps: u64,
}

impl Archive {
    pub fn add(&mut self, rarity: Rarity, feature: Feature, depth: usize, focus: Candidate) {
        self.found.push((rarity, feature, depth, focus));
    }

    pub fn end_walk(&mut self, path: impl FnOnce() -> Path, rng: &mut Rng) {
        if self.found.is_empty() {
            return;
        }
        let path = Rc::new(path());
        // A fault of the game can leave a walk short of where it had been.
        for (rarity, feature, depth, focus) in
            self.found.drain(..).filter(|it| it.2 <= path.actions.len())
        {
            // A rare effect most often means a special rule, such as castling.
            let branches = if matches!(rarity, Rarity::Effect) { 16 } else { 4 };
            let checkpoint =
                Checkpoint { path: path.clone(), depth, focus, branches, feature, visits: 0 };
            let kept = &mut self.kept[rarity as usize];
            if kept.len() < KEPT_OF_A_KIND {
                kept.push(checkpoint);
            } else {
                kept[rng.random_range(0..KEPT_OF_A_KIND)] = checkpoint;
            }
        }
    }

    /// One whose feature is still rare, that has had few visits, and that is quick to reach.
    pub fn choose(&mut self, coverage: &Coverage, rng: &mut Rng) -> Option<Checkpoint> {
        use Rarity::*;
        let rarity = [Example, Effect, Effect, Effect, Action, Shape, Reason, Fuel].choose(rng)?;
        let kept = &mut self.kept[*rarity as usize];
        let cost = |it: &Checkpoint| {
            coverage.count(it.feature) as usize * (1 + it.visits) * (it.depth + VISIT_STEPS)
        };
        let drawn = (0..COMPARED.min(kept.len())).map(|_| rng.random_range(0..kept.len() as u32));
        let best = drawn.min_by_key(|&index| cost(&kept[index as usize]))? as usize;
        kept[best].visits += 1;
        Some(kept[best].clone())
    }
}

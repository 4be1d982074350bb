//! The shape of one game's search, without its code and evaluations.

use std::collections::BTreeMap;

use roundpen_arena::{Language, Report};
use roundpen_play::folder_of;
use roundpen_store::{Run, SeedKey};
use roundpen_synth::{
    BaselineResult, Challenge, Conclusion, FinalTest, Iteration, LastAttempt, Node, Origin,
    Strength,
};
use serde::Serialize;

use crate::address::address;
use crate::error::Result;
use crate::page::Cell;

pub(super) struct StoredTree {
    pub game: String,
    pub scope: String,
    /// Empty in a run of one game.
    pub address: String,
    /// The name under which a node's source is saved.
    pub file: String,
    pub nodes: Vec<TreeNode>,
    pub iterations: BTreeMap<u32, TreeIteration>,
    pub best: Option<u32>,
    /// None unless the search has ended, and has not gone on since.
    pub conclusion: Option<Conclusion>,
    /// Whether the run has been resumed under newer scoring rules, and this tree not yet rescored.
    pub awaits_scores: bool,
}

#[derive(Clone, Serialize)]
pub(super) struct TreeNode {
    pub number: u32,
    pub parent: Option<u32>,
    pub origin: Origin,
    /// The iteration that made the node. For a node from elsewhere, the last one before it.
    pub iteration: u32,
    pub score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub challenge: Option<Challenge>,
    /// Whether it was the best node when it came.
    pub was_best: bool,
    /// Whether it is the best node, or an ancestor of it.
    pub leads_to_best: bool,
}

#[derive(Clone, Serialize)]
pub(super) struct TreeIteration {
    pub number: u32,
    pub parent: u32,
    pub node: Option<u32>,
    pub wasted: Option<String>,
}

impl StoredTree {
    /// `source` is the game's name, or the hash of its file.
    pub fn read(
        run: &Run,
        scope: &str,
        source: &str,
        language: Language,
        is_only: bool,
    ) -> Result<Self> {
        let mut iterations = BTreeMap::new();
        for (number, Iteration { parent, wasted }) in run.all(scope)? {
            iterations.insert(number, TreeIteration { number, parent, node: None, wasted });
        }
        let (mut nodes, mut best) = (Vec::new(), None::<(u32, Node)>);
        for number in 0..run.numbers::<Node>(scope)?.len() as u32 {
            let node: Node = run.require(scope, number)?;
            let (iteration, maker) = match node.origin {
                Origin::Iteration(it) => (it, iterations.get_mut(&it)),
                _ => (node.joined_after.unwrap_or(0), None),
            };
            let parent = maker.map(|maker| {
                maker.node = Some(number);
                maker.parent
            });
            let (parent, origin) = (parent.filter(|&it| it < number), node.origin.clone());
            let (score, challenge, leads_to_best) = (node.score, node.challenge, false);
            let was_best = best.as_ref().is_none_or(|(_, best)| node.beats(best));
            nodes.push(TreeNode {
                number,
                parent,
                origin,
                iteration,
                score,
                challenge,
                was_best,
                leads_to_best,
            });
            if was_best {
                best = Some((number, node));
            }
        }
        // Resuming an older run stores a seed key at once, and then rescores one game at a time.
        let awaits_scores = best.as_ref().is_some_and(|(_, node)| node.scoring != Node::SCORING)
            && run.get::<SeedKey>("", 0)?.is_some();
        let best = best.map(|(number, _)| number);
        let mut ancestor = best;
        while let Some(node) = ancestor.map(|it| &mut nodes[it as usize]) {
            (node.leads_to_best, ancestor) = (true, node.parent);
        }
        let over = iterations.values().filter(|it| it.is_over()).count();
        let is_current = |it: &Conclusion| {
            !awaits_scores && (it.nodes as usize, it.iterations as usize) == (nodes.len(), over)
        };
        Ok(Self {
            game: if folder_of(source) == scope { source } else { scope }.into(),
            scope: scope.into(),
            address: if is_only { "" } else { scope }.into(),
            file: format!("harness.{}", language.extension()),
            conclusion: run.get(scope, 0)?.filter(is_current),
            nodes,
            iterations,
            best,
            awaits_scores,
        })
    }

    /// The best node's last test, once the search has ended.
    pub fn test(&self, run: &Run) -> Result<Option<Report>> {
        let test = self.conclusion.as_ref().map(|it| run.require(&self.scope, it.best));
        Ok(test.transpose()?.map(|FinalTest(report)| report))
    }

    /// The best node's last test against each baseline, once a search in a league has ended.
    pub fn baselines(&self, run: &Run) -> Result<Vec<BaselineResult>> {
        let strength = self.conclusion.as_ref().map(|it| run.get(&self.scope, it.best));
        Ok(strength.transpose()?.flatten().map(|Strength(it)| it).unwrap_or_default())
    }

    /// Why the harness did not hold, once the search has ended.
    pub fn shortfall(&self, run: &Run, test: Option<&Report>) -> Result<Option<String>> {
        let Some((end, test)) = self.conclusion.as_ref().zip(test) else { return Ok(None) };
        Ok(end.shortfall(run, &self.scope, test)?)
    }

    /// None unless the best node is the stub.
    pub fn last_attempt(&self, run: &Run) -> Result<Option<LastAttempt>> {
        Ok(self.best.map(|it| LastAttempt::read(run, &self.scope, it)).transpose()?.flatten())
    }

    pub fn iterations_over(&self) -> u32 {
        self.iterations.values().filter(|it| it.is_over()).count() as u32
    }
}

impl TreeIteration {
    pub fn is_over(&self) -> bool {
        self.node.is_some() || self.wasted.is_some()
    }
}

/// Leads to the attempt, and says what was wrong with it.
pub(super) fn attempt_cell(game: &str, attempt: &LastAttempt) -> Cell {
    let LastAttempt { iteration, node, flaw } = attempt;
    let link = match node {
        Some(node) => node_link(game, *node),
        None => Cell::from(format!("iteration {iteration}")).link(address(
            game,
            "iteration",
            *iteration,
        )),
    };
    Cell::list([link, flaw.into()])
}

pub(super) fn node_link(game: &str, number: u32) -> Cell {
    Cell::from(format!("node {number}")).link(address(game, "node", number))
}

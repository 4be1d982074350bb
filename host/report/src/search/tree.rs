//! The shape of one game's search, without its code and evaluations.

use std::collections::BTreeMap;

use roundpen_arena::Report;
use roundpen_play::folder_of;
use roundpen_store::{Run, SeedKey};
use roundpen_synth::{Conclusion, Iteration, Node, Origin, Stop, Test};
use serde::Serialize;

use crate::error::Result;
use crate::page::{Cell, Tone};
use crate::report::address;
use crate::words::counted;

pub(super) struct Tree {
    pub game: String,
    pub scope: String,
    /// Empty in a run of one game.
    pub address: String,
    pub nodes: Vec<TreeNode>,
    pub iterations: BTreeMap<u32, TreeIteration>,
    pub best: Option<u32>,
    /// None unless the search has ended, and has not gone on since.
    pub conclusion: Option<Conclusion>,
    /// Whether its scores are by older rules than those that its run now has.
    pub awaits_scores: bool,
}

#[derive(Clone, Serialize)]
pub(super) struct TreeNode {
    pub number: u32,
    pub parent: Option<u32>,
    pub origin: Origin,
    /// The iteration that made it, or after which it joined.
    pub iteration: u32,
    pub score: f64,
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

impl Tree {
    /// `source` is the game's name, or the hash of its file.
    pub fn read(run: &Run, scope: &str, source: &str, is_only: bool) -> Result<Self> {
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
            let score = node.score;
            nodes.push(TreeNode { number, parent, origin, iteration, score, leads_to_best: false });
            if best.as_ref().is_none_or(|(_, best)| node.beats(best)) {
                best = Some((number, node));
            }
        }
        // A run gets its key when it is resumed, and its games their new scores one by one.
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
        Ok(test.transpose()?.map(|Test(report)| report))
    }

    pub fn node_address(&self, number: u32) -> String {
        address(&self.address, "node", number)
    }

    pub fn iteration_address(&self, number: u32) -> String {
        address(&self.address, "iteration", number)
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

pub(super) fn node_link(game: &str, number: u32) -> Cell {
    Cell::from(format!("node {number}")).link(address(game, "node", number))
}

pub(super) fn origin_in_words(origin: &Origin) -> String {
    match origin {
        Origin::Stub => "the stub".into(),
        Origin::Given => "the given harness".into(),
        Origin::Sibling(game) => format!("the harness for {game}"),
        Origin::Iteration(number) => format!("iteration {number}"),
    }
}

/// How a search ended, in a sentence or two.
pub(super) fn verdict(conclusion: &Conclusion, test: Option<&Report>) -> (Tone, String) {
    let iterations = counted(conclusion.iterations, "iteration");
    let end = match conclusion.stop {
        Stop::Solved if conclusion.held && !test.is_some_and(|it| conclusion.is_solved(it)) => {
            format!("It had the full score only on the search's own, after {iterations}")
        }
        Stop::Solved => format!("Solved in {iterations}"),
        Stop::GameBroken => format!("After {iterations}, the game broke too often to judge"),
        Stop::Inconclusive => format!("After {iterations}, the probes were inconclusive"),
        Stop::NoProgress => format!("The search stopped improving, after {iterations}"),
        Stop::Iterations => format!("The search used its {iterations}"),
        Stop::Budget => format!("The budget or the replay ran out after {iterations}"),
    };
    let (tone, held) =
        (Tone::of(conclusion.held), if conclusion.held { "held" } else { "fell short" });
    match conclusion.stop {
        Stop::Solved if !conclusion.held => {
            (tone, format!("The harness fell short on unseen seeds. {end}, on the search's own."))
        }
        _ => (tone, format!("The harness {held} on unseen seeds. {end}.")),
    }
}

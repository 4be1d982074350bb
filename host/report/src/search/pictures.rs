//! A search's chart and tree.

use serde::Serialize;

use super::tree::{TreeIteration, TreeNode};
use crate::address::address;
use crate::page::{Axis, Block, Branch, Chart, Point, Tone};
use crate::words::{origin_in_words, score};

/// An iteration, with its place on the chart's axis of tokens.
#[derive(Serialize)]
pub(super) struct IterationRow {
    #[serde(flatten)]
    pub iteration: TreeIteration,
    /// The tokens of this iteration and of all before it.
    pub tokens_so_far: u64,
}

pub(super) fn chart(game: &str, nodes: &[&TreeNode], iterations: &[IterationRow]) -> Block {
    let place = |number: u32| {
        let begun = iterations.partition_point(|it| it.iteration.number <= number);
        vec![number.into(), iterations[..begun].last().map_or(0, |it| it.tokens_so_far)]
    };
    let nodes = nodes.iter().map(|node| Point {
        x: place(node.iteration),
        y: Some(node.score),
        leads: node.was_best,
        tone: if node.was_best { Tone::Good } else { Tone::Plain },
        label: label(node),
        link: address(game, "node", node.number),
    });
    let wasted = iterations.iter().filter_map(|row| {
        let (number, why) = (row.iteration.number, row.iteration.wasted.as_ref()?);
        let label = format!("iteration {number}: {why}");
        let link = address(game, "iteration", number);
        Some(Point { x: place(number), y: None, leads: false, tone: Tone::Bad, label, link })
    });
    let mut points: Vec<_> = nodes.chain(wasted).collect();
    points.sort_by_key(|point| point.x[0]);
    Block::Chart(Chart {
        axes: ["Iterations", "Tokens"].map(|name| Axis { name, ticks: Vec::new() }).into(),
        percent: false,
        points,
        line: "best so far",
        legend: vec![(Tone::Good, "new best"), (Tone::Plain, "other node")],
        unmeasured: "no node",
    })
}

pub(super) fn tree(game: &str, nodes: &[&TreeNode]) -> Block {
    let branches = nodes.iter().map(|node| Branch {
        parent: node.parent,
        score: node.score,
        leads: node.leads_to_best,
        label: label(node),
        link: address(game, "node", node.number),
    });
    Block::Tree { branches: branches.collect() }
}

fn label(node: &TreeNode) -> String {
    format!("node {}: {}, from {}", node.number, score(node.score), origin_in_words(&node.origin))
}

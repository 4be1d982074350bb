//! A search's chart and tree.

use super::SearchView;
use super::tree::{TreeNode, origin_in_words};
use crate::page::{Axis, Block, Branch, Chart, Point, Tone};
use crate::report::address;
use crate::words::score;

pub(super) fn chart(search: &SearchView) -> Chart {
    let place = |number: u32| {
        let begun = search.iterations.partition_point(|it| it.iteration.number <= number);
        vec![number.into(), search.iterations[..begun].last().map_or(0, |it| it.tokens_so_far)]
    };
    let nodes = search.nodes.iter().map(|row| Point {
        x: place(row.node.iteration),
        y: Some(row.node.score),
        leads: false,
        tone: Tone::Plain,
        label: label(&row.node),
        link: address(&search.address, "node", row.node.number),
    });
    let wasted = search.iterations.iter().filter_map(|row| {
        let (number, why) = (row.iteration.number, row.iteration.wasted.as_ref()?);
        let label = format!("iteration {number}: {why}");
        let link = address(&search.address, "iteration", number);
        Some(Point { x: place(number), y: None, leads: false, tone: Tone::Bad, label, link })
    });
    let mut points: Vec<_> = nodes.chain(wasted).collect();
    points.sort_by_key(|point| point.x[0]);
    let mut best = None;
    for point in &mut points {
        if point.y > best {
            (best, point.leads, point.tone) = (point.y, true, Tone::Good);
        }
    }
    Chart {
        axes: ["Iterations", "Tokens"].map(|name| Axis { name, ticks: Vec::new() }).into(),
        percent: false,
        points,
        line: "best so far",
        legend: vec![(Tone::Good, "new best"), (Tone::Plain, "other node")],
        unmeasured: "no node",
    }
}

pub(super) fn tree(search: &SearchView) -> Block {
    let branches = search.nodes.iter().map(|row| Branch {
        parent: row.node.parent,
        score: row.node.score,
        leads: row.node.leads_to_best,
        label: label(&row.node),
        link: address(&search.address, "node", row.node.number),
    });
    Block::Tree { branches: branches.collect() }
}

fn label(node: &TreeNode) -> String {
    format!("node {}: {}, from {}", node.number, score(node.score), origin_in_words(&node.origin))
}

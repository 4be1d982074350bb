//! The harness in use as a line of steps, among the candidates of each round.

use roundpen_evolve::{AuditTrail, Comparison, Passes, Round, Score};

use super::candidate::{address, pass_rate, score_cell, tone};
use crate::page::{Axis, Block, Chart, Point, Tone};
use crate::words::word;

pub(super) fn charts(trail: &AuditTrail) -> [Block; 2] {
    [
        Block::half("Held-in pass rate", [chart(trail, |it| it.held_in, |it| it.held_in)]),
        Block::half("Held-out pass rate", [chart(trail, |it| it.held_out, |it| it.held_out)]),
    ]
}

/// Each round has a point for the fresh trials of its harness, and one for each validation.
fn chart(
    trail: &AuditTrail,
    score: fn(&Round) -> Score,
    passes: fn(&Comparison) -> Passes,
) -> Block {
    let (mut points, mut ticks) = (Vec::new(), Vec::new());
    for it in &trail.rounds {
        let (Round { number, parent, result, .. }, score) = (&it.round, score(&it.round));
        ticks.push((points.len() as u64, format!("round {number}")));
        points.push(Point {
            x: vec![points.len() as u64],
            y: pass_rate(score.passes, score.trials),
            leads: true,
            tone: Tone::Plain,
            label: format!("{parent} as round {number} began: {}", score_cell(score).text),
            link: address(parent),
        });
        // The promoted candidate comes last, so that the others stand beside their parent's line.
        let mut candidates: Vec<_> = it.candidates.iter().collect();
        candidates.sort_by_key(|it| result.as_ref() == Some(&it.id));
        for candidate in candidates {
            let passes = candidate.validation.as_ref().map(passes);
            let count = passes.map(|it| format!("{} of {}", it.after, it.trials));
            let (id, decision) = (&candidate.id, word(&candidate.decision));
            let name = id.split_once('-').map_or(id.as_str(), |(_, name)| name);
            ticks.extend((trail.rounds.len() <= 2).then(|| (points.len() as u64, name.into())));
            points.push(Point {
                x: vec![points.len() as u64],
                y: passes.and_then(|it| pass_rate(it.after, it.trials)),
                leads: result.as_ref() == Some(id),
                tone: tone(candidate),
                label: format!("{id}, {decision}: {}", count.unwrap_or("no result".into())),
                link: address(id),
            });
        }
    }
    Block::Chart(Chart {
        axes: vec![Axis { name: "Rounds and their candidates", ticks }],
        percent: true,
        points,
        line: "harness in use",
        legend: vec![
            (Tone::Plain, "measured afresh"),
            (Tone::Good, "accepted"),
            (Tone::Bad, "rejected"),
            (Tone::Open, "pending"),
        ],
        unmeasured: "no result",
    })
}

//! How a port compares with the harness that it was made from.

use roundpen_synth::{PortCheck, Speed};

use crate::page::{Block, Cell};
use crate::words::{count, counted, difference};

pub(crate) fn port(check: Option<&PortCheck>) -> Block {
    let Some(check) = check else { return Block::note("") };
    let same = format!("{} of {}", count(check.compared - check.differing), count(check.compared));
    let verdict = check.shortfall.as_ref().map_or("yes".into(), |why| format!("no, {why}"));
    let mut facts: Vec<(_, Cell)> = vec![
        ("Accepted", verdict.into()),
        ("Same answers", (check.compared > 0).then_some(same).into()),
    ];
    facts.extend(check.rewards.iter().map(|it| {
        let moves = if it.same_moves { ", with the same moves" } else { "" };
        let label = if it.head_to_head { "Gain head to head" } else { "Gain in reward" };
        let start = if it.own_start { " from the game's own start" } else { "" };
        (label, format!("{}{start}{moves}", difference(it.difference)).into())
    }));
    facts.push(("Speed", check.speed.map(speed).into()));
    let divergences = check.divergences.iter().filter(|_| !check.accepted).map(|it| {
        let words = [("Original", (&it.original).into()), ("Port", (&it.port).into())];
        Block::half(&it.call, [Block::observation(&it.observation), Block::facts(words)])
    });
    Block::section("The port", [Block::facts(facts)].into_iter().chain(divergences))
}

fn speed(Speed { speedup, fuel_ratio, turns, original_seconds, port_seconds }: Speed) -> String {
    let [slow, quick] = [original_seconds, port_seconds].map(|it| it * 1e6);
    let times = |ratio: f64| format!("{ratio:.*}", if ratio < 1.0 { 3 } else { 1 });
    format!(
        "{} times the original's ({} by fuel): {quick:.1} µs a turn against {slow:.1}, over {}",
        times(speedup),
        times(fuel_ratio),
        counted(turns, "turn"),
    )
}

//! `roundpen check`

use roundpen_api::{CheckOptions, Frontend};
use roundpen_arena::Conformance;
use roundpen_report::words::indented;
use serde::Serialize;

use crate::{Status, terminal};

#[derive(Serialize)]
struct Line<'a> {
    game: &'a str,
    #[serde(flatten)]
    result: &'a Conformance,
}

pub fn run(args: &CheckOptions, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    let mut status = Status::Held;
    args.run(frontend, |game, result| {
        if result.violation.is_some() {
            status = Status::FellShort;
        }
        Ok(terminal::print_either(args.json, &Line { game, result }, |_| summary(game, result))?)
    })?;
    Ok(status)
}

fn summary(name: &str, result: &Conformance) -> String {
    if let Some(violation) = &result.violation {
        let (promise, seed, actions) = (violation.promise, violation.seed, &violation.actions);
        let message = indented(&violation.message, 4);
        return format!(
            "{name}: breaks {promise}, with seed {seed} after {actions:?}\n    {message}"
        );
    }
    let Conformance { states, attempts, finished_episodes, .. } = result;
    let remarks = [
        (result.lists_actions, "; it lists no actions, so they were guessed from its text"),
        (result.copies_state, "; it cannot copy its state, so it was replayed"),
        (result.rejects_nonsense, "; it takes any text at its first turn"),
    ];
    let remarks: String = remarks.iter().filter(|(is_usual, _)| !is_usual).map(|it| it.1).collect();
    let verdict = if result.moves > 0 { "passes" } else { "inconclusive, as no action was legal" };
    format!(
        "{name}: {verdict}, over {attempts} actions in {states} states and {finished_episodes} \
         finished episodes{remarks}"
    )
}

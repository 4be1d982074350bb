//! `roundpen check`

use roundpen_arena::{Conformance, Sandbox, Worker, check, expand_sets};
use roundpen_report::words::indented;
use serde::Serialize;

use crate::game_args::GameArgs;
use crate::{Status, terminal};

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if a game breaks a promise.\n\n\
    Examples:\n  roundpen check my_game.rs\n  roundpen check paper-1p --episodes 2")]
pub struct Args {
    /// Games, or the sets paper-145, paper-1p, paper-2p, paper-32 and paper-policies
    #[arg(required = true, value_name = "GAME")]
    games: Vec<String>,
    /// Episodes to play in each game
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
    episodes: u64,
    /// Steps in each episode, at most
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u64).range(1..))]
    steps: u64,
    /// Print one line of JSON for each game
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: GameArgs,
}

#[derive(Serialize)]
struct Line<'a> {
    game: &'a str,
    #[serde(flatten)]
    result: &'a Conformance,
}

pub fn run(args: &Args, worker: Worker) -> anyhow::Result<Status> {
    let executor = crate::executor(worker, Sandbox::DEFAULT_STACK)?;
    let mut status = Status::Held;
    for name in expand_sets(&args.games) {
        let result = match crate::or_fault(executor.game(&args.settings.spec(&name)))? {
            Ok(game) => check(&game, args.episodes, args.steps)?,
            Err(fault) => Conformance::of_fault(&fault),
        };
        let line = Line { game: &name, result: &result };
        terminal::print_either(args.json, &line, |_| summary(&name, &result))?;
        if result.violation.is_some() {
            status = Status::FellShort;
        }
    }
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

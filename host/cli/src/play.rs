//! `roundpen play`

use std::fmt::Write;

use indicatif::{ProgressBar, ProgressState};
use roundpen_api::{Frontend, PlayOptions, Played};
use roundpen_model::Ledger;
use roundpen_play::{GameResult, Matchup, Overall, PlayerSpec, RunError};
use roundpen_report::{summary, words};
use serde_json::json;

use crate::{Status, terminal};

#[derive(clap::Args)]
#[command(after_help = "An illegal move loses the match, and a failure of the game voids it.\n\n\
    Examples:\n  \
    roundpen play --game tic-tac-toe --player human --player mcts:100 --matches 2\n  \
    roundpen play --game textarena:Othello-v0 --player gemini:gemini-pro-latest \\\n      \
    --player gemini:gemini-3.8-flash+verifier=runs/othello --out runs/match")]
pub struct Args {
    /// Built-in games, textarena:ID, .wasm, .rs or .py files, or sets such as paper-32.
    /// With the Python package, also gymnasium:ID, pettingzoo:ID and openspiel:NAME
    #[arg(long, required = true, num_args = 1..)]
    game: Vec<String>,
    /// HARNESS, MODEL, MODEL+verifier=HARNESS, MODEL+filter=HARNESS, random, mcts:N or human: one
    /// for each seat, or more for a round robin with ratings. HARNESS is a file, or the folder of
    /// a run of synth
    #[arg(long, required = true, num_args = 1..)]
    player: Vec<PlayerSpec>,
    #[command(flatten)]
    options: PlayOptions,
}

pub fn run(args: &Args, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    attempt(args, frontend).or_else(|error| match error.downcast_ref() {
        Some(RunError::Unfit(..)) => {
            terminal::note(&format!("error: {error}"));
            Ok(Status::FellShort)
        }
        _ => Err(error),
    })
}

fn attempt(args: &Args, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    let Args { game, player, options } = args;
    if options.dry_run {
        let forecasts = options.forecast(frontend, game, player)?;
        match options.json {
            true => forecasts.iter().try_for_each(terminal::print_json)?,
            false => terminal::print(&summary::forecasts(&forecasts))?,
        }
        return Ok(Status::Held);
    }
    let begin = |matchup: &Matchup, ledger: &Ledger| {
        let bar = progress_bar(player, matchup, ledger);
        move || bar.inc(1)
    };
    let print = |result: &GameResult| {
        if options.json {
            terminal::print_json(result)?;
        } else if result.matches > 0 {
            terminal::print(&summary::matches(result))?;
        }
        Ok(())
    };
    let Played { games, results, stopped, harness_fell_short, spent } =
        options.play(frontend, game, player, begin, print)?;
    if games > 1 {
        let overall = Overall::of(&results);
        if options.json {
            terminal::print_json(&json!({ "overall": overall }))?;
        } else if results.iter().any(|result| result.matches > 0) {
            terminal::print(&summary::tournament(&results))?;
        }
    }
    match stopped.filter(|cause| !matches!(cause, RunError::PersonLeft)) {
        None if harness_fell_short => Ok(Status::FellShort),
        None if results.iter().all(|it| it.void == 0) => Ok(Status::Held),
        None => Ok(Status::NotDone),
        Some(cause) => {
            let advice = match options.out {
                Some(_) => "The run keeps its matches and calls, and resumes with the same --out.",
                None => "With --out, matches and calls are kept, and can be resumed.",
            };
            anyhow::bail!("{cause}\nStopped after {}. {advice}", words::spent(&spent))
        }
    }
}

fn progress_bar(players: &[PlayerSpec], matchup: &Matchup, ledger: &Ledger) -> ProgressBar {
    if players.contains(&PlayerSpec::Human) {
        return ProgressBar::hidden();
    }
    let bar = terminal::progress_bar(matchup.game.name(), matchup.schedule.total.into());
    if players.iter().any(|player| player.model().is_some()) {
        let ledger = ledger.clone();
        let spent = move |_: &ProgressState, text: &mut dyn Write| {
            // Writing to a string cannot fail.
            let _ = text.write_str(&words::spent(&ledger.spent()));
        };
        let template = "{msg} {wide_bar} {human_pos}/{human_len} matches, {spent}, {elapsed}";
        let style = bar.style().with_key("spent", spent).template(template);
        bar.set_style(style.expect("the template is valid"));
    }
    bar
}

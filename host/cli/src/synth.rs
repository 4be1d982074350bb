//! `roundpen synth`

use std::cell::RefCell;
use std::path::PathBuf;

use indicatif::HumanCount;
use roundpen_api::{Frontend, SynthOptions};
use roundpen_model::{ModelError, ModelSpec};
use roundpen_play::RunError;
use roundpen_report::{summary, words};
use roundpen_synth::{Origin, SearchConfig, SearchEnd, SearchProgress};

use crate::{RESUMES, Status, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    roundpen synth --game textarena:Othello-v0 --model gemini:gemini-3.8-flash --out runs/othello\n  \
    roundpen synth --game 2048 --mode policy --from 2048.py --language rust --model ollama:qwen3 --out runs/2048")]
pub struct Args {
    /// One game or more, or a set such as paper-145
    #[arg(long = "game", value_name = "GAME", required = true, num_args = 1..)]
    games: Vec<String>,
    /// PROVIDER:NAME, cmd:PROGRAM ARGS or replay:RUN
    #[arg(long)]
    model: ModelSpec,
    /// The run's folder. The same command resumes it
    #[arg(long, value_name = "RUN")]
    out: PathBuf,
    #[command(flatten)]
    options: SynthOptions,
}

pub fn run(args: &Args, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    let search = args.options.open(frontend, &args.games, &args.model, &args.out)?;
    let (config, json) = (&search.config, args.options.json);
    if args.options.dry_run {
        config.open_games(&search.executor)?;
        terminal::print_either(json, &config.estimate(), |_| estimate(config))?;
        return Ok(Status::Held);
    }
    let (spinner, last_game) = (terminal::spinner(), RefCell::new(String::new()));
    // An error in printing waits until the end, so that a closed pipe does not stop a paid search.
    let printed = RefCell::new(Ok(()));
    let results = search.run(frontend, &|progress| match progress {
        SearchProgress::Asking => spinner.set_message("waiting for the model"),
        SearchProgress::Evaluating => spinner.set_message("evaluating"),
        SearchProgress::Judged { game, origin, score, best, challenge, complaint } => {
            if last_game.replace(game.into()) != game {
                terminal::note(game);
            }
            if *origin != Origin::Stub {
                let label = words::origin_in_words(origin);
                let (score, best) = (score.map_or("none".into(), words::score), words::score(best));
                let tokens = HumanCount(search.ledger().spent().tokens());
                let complaint = complaint.map(|text| format!("; {text}")).unwrap_or_default();
                let verdict = challenge.as_ref().and_then(words::challenge);
                let verdict = verdict.map(|text| format!("; {text}")).unwrap_or_default();
                terminal::note(&format!(
                    "  {label}: score {score}, best {best}, {tokens} tokens{verdict}{complaint}"
                ));
            }
        }
        SearchProgress::Done(result) => {
            let print = || terminal::print_either(json, result, |it| summary::search(config, it));
            *printed.borrow_mut() = spinner.suspend(print);
        }
    });
    spinner.finish_and_clear();
    let results = results.map_err(|error| match error.downcast_ref() {
        Some(RunError::Model(ModelError::Spent(_))) => anyhow::anyhow!(
            "{error}, before the search had a result.\n\
             Nothing is lost: the run resumes with a larger budget."
        ),
        Some(RunError::Model(ModelError::Outage(_))) => {
            anyhow::anyhow!("{error}\n{RESUMES}")
        }
        _ => error,
    })?;
    printed.into_inner()?;
    if !json && results.len() > 1 {
        terminal::print(&summary::sweep(config, &results))?;
    }

    let mut fell_short = results.iter().map(|it| &it.conclusion).filter(|it| !it.held);
    Ok(if fell_short.clone().any(|it| it.stop != SearchEnd::GameBroken) {
        Status::FellShort
    } else {
        fell_short.next().map_or(Status::Held, |_| Status::NotDone)
    })
}

fn estimate(config: &SearchConfig) -> String {
    let (usual, most) = (config.estimate().calls, config.estimate().most_calls);
    let opponent = config.opponents.iter().find_map(|opponent| opponent.model());
    format!(
        "About {usual} model calls if the search goes as in the paper, and at most {most}.{}",
        if opponent.is_some() { " The opponent adds one for each new position." } else { "" }
    )
}

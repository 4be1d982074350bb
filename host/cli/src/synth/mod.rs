//! `roundpen synth`

mod live;

use std::cell::RefCell;
use std::path::PathBuf;

use roundpen_api::{Frontend, SynthOptions};
use roundpen_model::{ModelError, ModelSpec};
use roundpen_play::RunError;
use roundpen_report::summary;
use roundpen_synth::{Progress, SearchConfig, Stop, Synthesis};

use crate::{RESUMES, Status, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    roundpen synth --game textarena:Othello-v0 --model gemini:gemini-2.5-flash --out runs/othello\n  \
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
    let config = &search.config;
    if args.options.dry_run {
        config.open_games(&search.executor)?;
        return estimate(args, config);
    }
    let live = live::Live::new(search.ledger());
    // A reader that has left is no reason to stop a search that is being paid for.
    let printed = RefCell::new(Ok(()));
    let results = search.run(frontend, &|progress| match progress {
        Progress::Done(result) => {
            *printed.borrow_mut() = live.around(|| print(args, config, result))
        }
        _ => live.show(progress),
    });
    drop(live);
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
    if !args.options.json && results.len() > 1 {
        terminal::print(&summary::sweep(config, &results))?;
    }

    let mut fell_short = results.iter().map(|it| &it.conclusion).filter(|it| !it.held);
    Ok(if fell_short.clone().any(|it| it.stop != Stop::GameBroken) {
        Status::FellShort
    } else {
        fell_short.next().map_or(Status::Held, |_| Status::NotDone)
    })
}

fn print(args: &Args, config: &SearchConfig, result: &Synthesis) -> anyhow::Result<()> {
    match args.options.json {
        true => Ok(terminal::print_json(result)?),
        false => Ok(terminal::print(&summary::search(config, result))?),
    }
}

fn estimate(args: &Args, config: &SearchConfig) -> anyhow::Result<Status> {
    let estimate = config.estimate();
    if args.options.json {
        terminal::print_json(&estimate)?;
    } else {
        let (usual, most) = (estimate.calls, estimate.most_calls);
        let opponent = config.opponent.as_ref().and_then(|opponent| opponent.model());
        terminal::print(&format!(
            "About {usual} model calls if the search goes as in the paper, and at most {most}.{}",
            if opponent.is_some() { " The opponent adds one for each new position." } else { "" }
        ))?;
    }
    Ok(Status::Held)
}

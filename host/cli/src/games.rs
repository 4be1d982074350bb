//! `roundpen games`

use roundpen_api::{Frontend, GameOptions};
use roundpen_arena::{Executor, Listing, Sandbox, Table, named_set};
use serde_json::json;

use crate::{Status, terminal};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  roundpen games --players 3\n  roundpen games --search poker\n  \
    roundpen games paper-1p\n  roundpen games textarena:Othello-v0"
)]
pub struct Args {
    /// A game to show, or a set to list: paper-145, paper-1p, paper-2p, paper-32 or paper-policies.
    /// The Python package also lists gymnasium, pettingzoo and openspiel
    game: Option<String>,
    /// List only names that contain this, in any case
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// List only games that this many can play
    #[arg(long, value_name = "N")]
    players: Option<u32>,
    /// Also list TextArena's -train and -raw forms, and the games that are refused
    #[arg(long)]
    all: bool,
    /// The seed of the observation that is shown
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Print one line of JSON for each game
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: GameOptions,
}

pub fn run(args: &Args, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    let executor = frontend.executor(Sandbox::DEFAULT_STACK)?;
    let Some(name) = &args.game else {
        list(args, executor.listings()?)?;
        return Ok(Status::Held);
    };
    if let Some(set) = named_set(name) {
        list(args, executor.listings()?.into_iter().filter(|it| set.contains(&it.name)).collect())?;
    } else if let Some(listings) = executor.library_listings(name)? {
        list(args, listings)?;
    } else {
        show(args, &executor, name)?;
    }
    Ok(Status::Held)
}

fn show(args: &Args, executor: &Executor, name: &str) -> anyhow::Result<()> {
    let game = executor.game(&args.settings.spec(name))?;
    let (about, turn) = (game.description(), Table::new(&game).reset(args.seed)?);
    let (players, lowest, highest) = (about.players, about.min_reward, about.max_reward);
    if args.json {
        return Ok(terminal::print_json(&json!({
            "name": name, "players": players, "min_reward": lowest, "max_reward": highest,
            "rules": about.rules, "player": turn.player, "observation": turn.observation,
        }))?);
    }
    Ok(terminal::print(&format!(
        "{name}\nPlayers: {players}\nRewards: {lowest} to {highest}\n\nRules:\n{}\n\n\
         What player {} sees first, with seed {}:\n{}",
        about.rules.trim(),
        turn.player,
        args.seed,
        turn.observation.trim_matches('\n'),
    ))?)
}

fn list(args: &Args, mut listings: Vec<Listing>) -> anyhow::Result<()> {
    let search = args.search.as_deref().unwrap_or_default().to_lowercase();
    listings.retain(|Listing { name, min_players, max_players, refusal }| {
        let is_plain = !name.ends_with("-train") && !name.ends_with("-raw");
        (args.all || is_plain && refusal.is_none())
            && name.to_lowercase().contains(&search)
            && args.players.is_none_or(|count| (*min_players..=*max_players).contains(&count))
    });
    if args.json {
        return Ok(listings.iter().try_for_each(terminal::print_json)?);
    }
    let width = listings.iter().map(|listing| listing.name.len()).max().unwrap_or(0);
    for Listing { name, min_players, max_players, refusal } in &listings {
        let players = match (min_players, max_players) {
            (1, 1) => "1 player".to_owned(),
            (least, most) if least == most => format!("{least} players"),
            (least, most) => format!("{least} to {most} players"),
        };
        let refusal =
            refusal.as_ref().map(|why| format!(", refused: it {why}")).unwrap_or_default();
        terminal::print(&format!("{name:width$}  {players}{refusal}"))?;
    }
    let more = if args.all { "" } else { "; --all adds the -train forms and the refused games" };
    terminal::note(&format!("{} listed{more}", listings.len()));
    Ok(())
}

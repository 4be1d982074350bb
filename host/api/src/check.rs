//! Checks that games keep their side of the contract.

use roundpen_arena::{Conformance, Sandbox, catch_fault, check};

use crate::{Frontend, GameOptions};

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if a game breaks a promise.\n\n\
    Examples:\n  roundpen check my_game.rs\n  roundpen check paper-1p --episodes 2")]
pub struct CheckOptions {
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
    pub json: bool,
    #[command(flatten)]
    settings: GameOptions,
}

impl CheckOptions {
    /// Checks one game after another, and hands each one's name and result to `each`.
    pub fn run(
        &self,
        frontend: &dyn Frontend,
        mut each: impl FnMut(&str, &Conformance) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let executor = frontend.executor(Sandbox::DEFAULT_STACK)?;
        self.settings.specs(&self.games).iter().try_for_each(|spec| {
            match catch_fault(executor.game(spec))? {
                Ok(game) => each(&spec.name, &check(&game, self.episodes, self.steps)?),
                Err(fault) => each(&spec.name, &Conformance::of_fault(&fault)),
            }
        })
    }
}

//! A game's settings as flags.

use std::path::PathBuf;

use roundpen_arena::GameSpec;

use crate::values::{fuel, pair, size};

#[derive(clap::Args)]
#[command(next_help_heading = "Game settings")]
pub struct GameArgs {
    /// One of the game's own options; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    game_option: Vec<(String, String)>,
    /// A folder that the game may read as /data
    #[arg(long, value_name = "DIR")]
    game_data: Option<PathBuf>,
    /// Leave lists of legal moves in the observations
    #[arg(long)]
    keep_hints: bool,
    /// As --fuel, for the game [default: 3s, and 20s for TextArena]
    #[arg(long, value_name = "F", value_parser = fuel)]
    game_fuel: Option<u64>,
    /// As --memory, for the game [default: 512MiB]
    #[arg(long, value_name = "M", value_parser = size)]
    game_memory: Option<u64>,
}

impl GameArgs {
    pub fn spec(&self, name: &str) -> GameSpec {
        let mut spec = GameSpec::new(name);
        spec.options.clone_from(&self.game_option);
        spec.data.clone_from(&self.game_data);
        spec.keep_hints = self.keep_hints;
        spec.limits.fuel = self.game_fuel.unwrap_or(spec.limits.fuel);
        spec.limits.memory = self.game_memory.unwrap_or(spec.limits.memory);
        spec
    }

    /// The flags that were given, spelled again.
    pub fn words(&self) -> Vec<String> {
        let options =
            self.game_option.iter().map(|(key, value)| format!("--game-option={key}={value}"));
        options
            .chain(
                self.game_data.as_ref().map(|folder| format!("--game-data={}", folder.display())),
            )
            .chain(self.keep_hints.then(|| "--keep-hints".to_owned()))
            .chain(self.game_fuel.map(|fuel| format!("--game-fuel={fuel}")))
            .chain(self.game_memory.map(|bytes| format!("--game-memory={bytes}")))
            .collect()
    }
}

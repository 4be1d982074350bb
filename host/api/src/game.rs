//! A game's settings.

use std::path::PathBuf;

use roundpen_arena::{GameSpec, expand_sets};
use serde::Deserialize;

use crate::values::{Fuel, Size, pair, pairs};

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Game settings")]
pub struct GameOptions {
    /// One of the game's own options; may be repeated
    #[arg(long = "game-option", value_name = "KEY=VALUE")]
    #[arg(value_parser = |text: &str| pair(text).ok_or("expected KEY=VALUE"))]
    #[serde(default, deserialize_with = "pairs")]
    game_options: Vec<(String, String)>,
    /// A folder that the game may read as /data
    #[arg(long, value_name = "DIR")]
    game_data: Option<PathBuf>,
    /// Leave lists of legal moves in the observations
    #[arg(long)]
    keep_hints: bool,
    /// As --fuel, for the game [default: 3s, and 20s for TextArena]
    #[arg(long, value_name = "F")]
    game_fuel: Option<Fuel>,
    /// As --memory, for the game [default: 512MiB]
    #[arg(long, value_name = "M")]
    game_memory: Option<Size>,
}

impl GameOptions {
    pub fn spec(&self, name: &str) -> GameSpec {
        let mut spec = GameSpec::new(name);
        spec.options.clone_from(&self.game_options);
        spec.data.clone_from(&self.game_data);
        spec.keep_hints = self.keep_hints;
        spec.limits.fuel = self.game_fuel.map_or(spec.limits.fuel, |it| it.0);
        spec.limits.memory = self.game_memory.map_or(spec.limits.memory, |it| it.0);
        spec
    }

    /// One for each named game, and for each game of a named set.
    pub(crate) fn specs(&self, names: &[String]) -> Vec<GameSpec> {
        expand_sets(names).iter().map(|name| self.spec(name)).collect()
    }

    /// The options that were given, as flags. Runs store these.
    pub(crate) fn words(&self) -> Vec<String> {
        let own = self.game_options.iter().map(|(key, it)| format!("--game-option={key}={it}"));
        let others = [
            self.game_data.as_ref().map(|folder| format!("--game-data={}", folder.display())),
            self.keep_hints.then(|| "--keep-hints".into()),
            self.game_fuel.map(|it| format!("--game-fuel={}", it.0)),
            self.game_memory.map(|it| format!("--game-memory={}", it.0)),
        ];
        own.chain(others.into_iter().flatten()).collect()
    }
}

use std::path::PathBuf;

use roundpen_arena::{GameSpec, MatchPlan, Openings, expand_sets};
use roundpen_play::{PlayContext, PlayerSpec};
use serde_json::{Value, json};

use crate::game_args::GameArgs;
use crate::limit_args::LimitArgs;
use crate::model_args::ModelArgs;

#[derive(clap::Args)]
#[command(after_help = "An illegal move loses the match, and a failure of the game voids it.\n\n\
    Examples:\n  \
    roundpen play --game tic-tac-toe --player human --player random.py --matches 2\n  \
    roundpen play --game textarena:Othello-v0 --player gemini:gemini-2.5-pro \\\n      \
    --player gemini:gemini-2.5-flash+verifier=runs/othello --out runs/match")]
pub struct Args {
    /// Built-in games, textarena:ID, .wasm, .rs or .py files, or sets such as paper-32
    #[arg(long, required = true, num_args = 1..)]
    game: Vec<String>,
    /// HARNESS, MODEL, MODEL+verifier=HARNESS, MODEL+filter=HARNESS or human: one for each seat,
    /// or any number for a one-player game. HARNESS is a file, or the folder of a run of synth
    #[arg(long, required = true, num_args = 1..)]
    pub player: Vec<PlayerSpec>,
    /// Matches for each player on each game [default: 20 for each seat]
    #[arg(long, value_name = "N")]
    matches: Option<u32>,
    /// The first match's seed
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Moves in a match, after which it is a draw or pays a lone player the lowest reward
    /// [default: 2000, and 10000 in a one-player game]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Whether matches begin with random moves: always, never, or auto once they repeat
    #[arg(long, value_name = "WHEN", default_value_t)]
    openings: Openings,
    /// How often a model is asked again for one move, before its harness moves for it
    #[arg(long, value_name = "N", default_value_t = PlayContext::RETRIES)]
    pub move_retries: u32,
    /// Matches at once; changes no result [default: all cores, and 16 with a model]
    #[arg(long, value_name = "K", alias = "threads")]
    parallel: Option<usize>,
    /// Keep every move and call in this folder; the same command resumes
    #[arg(long, value_name = "RUN")]
    pub out: Option<PathBuf>,
    /// Estimate the calls, and make none
    #[arg(long)]
    pub dry_run: bool,
    /// List each match's seed, seats, rewards and ending
    #[arg(long)]
    pub details: bool,
    /// Print one line of JSON for each game, and with several a last one of their means
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub settings: GameArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub model: ModelArgs,
}

impl Args {
    pub fn games(&self) -> Vec<GameSpec> {
        expand_sets(&self.game).iter().map(|name| self.settings.spec(name)).collect()
    }

    /// What a resumed run must not change, beyond what a tournament knows.
    pub fn run_settings(&self) -> [(&'static str, Value); 2] {
        [("game settings", json!(self.settings.words())), ("stack", json!(self.limits.stack()))]
    }

    pub fn series(&self) -> MatchPlan {
        let &Self { matches, seed, steps, openings, parallel, .. } = self;
        MatchPlan { matches, seed, steps, openings, parallel }
    }
}

//! Plays matches on one game after another.

use std::path::PathBuf;

use roundpen_arena::{Executor, MatchPlan, Openings};
use roundpen_model::{Ledger, Usage};
use roundpen_play::{
    Forecast, GameResult, Matchup, PlayContext, PlayerSpec, RunError, Tournament, forecast,
};
use serde::Deserialize;
use serde_json::json;

use crate::models::ModelOptions;
use crate::{Frontend, GameOptions, LimitOptions};

#[derive(clap::Args, Deserialize)]
pub struct PlayOptions {
    /// Matches on each game, for each pair or group that fills the seats [default: 20 for each seat]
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
    move_retries: u32,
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
    details: bool,
    /// Print one line of JSON for each game, and with several a last one of their means
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    #[serde(flatten)]
    settings: GameOptions,
    #[command(flatten)]
    #[serde(flatten)]
    pub limits: LimitOptions,
    #[command(flatten)]
    #[serde(flatten)]
    models: ModelOptions,
}

/// What came of the matches.
#[derive(Default)]
pub struct Played {
    /// How many games were to be played.
    pub games: usize,
    /// One for each game that was begun.
    pub results: Vec<GameResult>,
    /// Why the matches ended early, if they did.
    pub stopped: Option<RunError>,
    pub harness_fell_short: bool,
    pub spent: Usage,
}

impl PlayOptions {
    /// What these players need in order to play.
    pub fn context<'a>(
        &self,
        frontend: &dyn Frontend,
        executor: &'a Executor,
        players: &[PlayerSpec],
    ) -> anyhow::Result<PlayContext<'a>> {
        let models = self.models.check(frontend, players.iter().filter_map(PlayerSpec::model))?;
        let context = models.context(frontend, executor, self.limits.limits());
        Ok(PlayContext { retries: self.move_retries, ..context })
    }

    pub fn forecast(
        &self,
        frontend: &dyn Frontend,
        games: &[String],
        players: &[PlayerSpec],
    ) -> anyhow::Result<Vec<Forecast>> {
        let executor = frontend.executor(self.limits.stack())?;
        let context = self.context(frontend, &executor, players)?;
        Ok(forecast(&context, &self.settings.specs(games), players, self.plan())?)
    }

    /// For each game, `begin` makes a function to call after each match, and `end` gets the result.
    pub fn play<P: Fn() + Sync>(
        &self,
        frontend: &dyn Frontend,
        games: &[String],
        players: &[PlayerSpec],
        begin: impl Fn(&Matchup, &Ledger) -> P,
        end: impl Fn(&GameResult) -> anyhow::Result<()>,
    ) -> anyhow::Result<Played> {
        let executor = frontend.executor(self.limits.stack())?;
        let context = self.context(frontend, &executor, players)?;
        let games = self.settings.specs(games);
        let mut tournament = Tournament::open(&context, &games, players, self.plan())?;
        if let Some(folder) = &self.out {
            let (settings, stack) = (json!(self.settings.words()), json!(self.limits.stack()));
            tournament.record_in(folder, [("game settings", settings), ("stack", stack)])?;
        }
        let mut played = Played { games: games.len(), ..Played::default() };
        for matchup in &tournament.matchups {
            let result;
            (result, played.stopped) =
                matchup.play(self.details, &begin(matchup, &context.ledger))?;
            end(&result)?;
            played.harness_fell_short |= matchup.harness_fell_short(&result);
            played.results.push(result);
            if played.stopped.is_some() {
                break;
            }
        }
        Ok(Played { spent: context.ledger.spent(), ..played })
    }

    fn plan(&self) -> MatchPlan {
        let &Self { matches, seed, steps, openings, parallel, .. } = self;
        MatchPlan { matches, seed, steps, openings, parallel }
    }
}

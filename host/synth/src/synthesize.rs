//! Opens a run, and searches its games one after another.

use std::sync::Arc;
use std::time::Instant;

use roundpen_arena::{Baseline, Executor, Game, GameSpec, HostError, Mode, PlayerFactory};
use roundpen_model::Model;
use roundpen_play::{LoadedPlayer, PlayContext, PlayerSpec, RunError, folder_of};
use roundpen_store::Run;

use crate::evaluator::Evaluator;
use crate::league::Named;
use crate::prompts::Problem;
use crate::refiner::Refiner;
use crate::searcher::Searcher;
use crate::seeds::Seeds;
use crate::tree::Tree;
use crate::{Node, Origin, SearchConfig, SearchProgress, Synthesis};

/// The latest solved variants that a game tries before it asks the model.
const SIBLINGS_TRIED: usize = 3;

/// Has a model write a harness for each game, or goes on with the run in its folder.
///
/// `context` compiles the candidates and loads the opponent. It should have the model's ledger.
/// A spent budget ends a search in good order. After an error, the same call resumes.
pub fn synthesize(
    context: &PlayContext<'_>,
    model: &Model,
    config: &SearchConfig,
    progress: &dyn Fn(SearchProgress<'_>),
) -> Result<Vec<Synthesis>, RunError> {
    let (executor, games) = (context.executor, config.open_games(context.executor)?);
    let opponent_models = config.opponents.iter().map(|it| it.open_model(context));
    let opponent_models = opponent_models.collect::<Result<Vec<_>, _>>()?;
    let opponents = games.iter().map(|it| load_opponents(context, config, &opponent_models, it));
    let mut opponents = opponents.collect::<Result<Vec<_>, _>>()?;

    let run = Arc::new(Run::start(&config.out, "synth", &config.settings(executor)?)?);
    run.resume(&[model].into_iter().chain(opponent_models.iter().flatten()).collect::<Vec<_>>())?;
    opponents.iter_mut().flatten().for_each(|opponent| opponent.record_in(&run));
    let key = &run.seed_key(Some(model))?;
    let (run, method, mut done) = (&*run, config.method(), Vec::new());
    for (game, opponents) in games.iter().zip(opponents) {
        let (started, name) = (Instant::now(), game.name());
        let opponents = Vec::from_iter(opponents.into_iter().map(Arc::new));
        let (scope, problem) =
            (&folder_of(name), Problem { config, method, game: game.description() });
        let refiner = &Refiner::new(run, model, scope, problem, executor, game);
        let tree = Tree::load(run, scope)?;
        let mut starts = if method.tries_siblings { siblings(run, &done, name)? } else { vec![] };
        let (given, to_port): (Vec<_>, Vec<_>) =
            config.from.iter().partition(|from| from.language() == config.language);
        starts.extend(given.iter().flat_map(|from| from.text()).map(|code| (Origin::Given, code)));
        if starts.is_empty() && (tree.nodes.is_empty() || !to_port.is_empty()) {
            starts.push((Origin::Stub, problem.stub()));
        }
        let named = (1..).zip(config.opponents.iter().zip(&opponents)).map(named).collect();
        let interruption = || opponents.iter().find_map(|it| it.interruption());
        let synthesis =
            Evaluator::new(executor, problem, game, named, Seeds { key, scope }, model.ledger())
                .and_then(|evaluator| {
                    Searcher { name, config, refiner, evaluator, tree, progress }
                        .run(starts, started)
                })
                .map_err(|error| interruption().unwrap_or(error))?;
        progress(SearchProgress::Done(&synthesis));
        done.push(synthesis);
    }
    Ok(done)
}

/// `models` has what each of the configured opponents opened. A game for one has no opponent.
fn load_opponents(
    context: &PlayContext<'_>,
    config: &SearchConfig,
    models: &[Option<Model>],
    game: &Game,
) -> Result<Vec<LoadedPlayer>, RunError> {
    let load = |(number, (spec, model)): (u32, (&PlayerSpec, &Option<Model>))| {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        let scope = format!("{}/opponent{suffix}", folder_of(game.name()));
        spec.open_with(model.clone(), context, game, &scope)
    };
    let specs = (1..).zip(config.opponents.iter().zip(models));
    specs.filter(|_| game.description().players > 1).map(load).collect()
}

/// Prompts and records show the name, so it holds no path and no command.
fn named((number, (spec, player)): (u32, (&PlayerSpec, &Arc<LoadedPlayer>))) -> Named {
    let name = match spec {
        PlayerSpec::Baseline(baseline) => baseline.to_string(),
        _ => format!("opponent {number}"),
    };
    (name, player.clone() as Arc<dyn PlayerFactory>)
}

impl SearchConfig {
    /// Validates the options and opens all games, so that a mistyped name does not turn up hours
    /// into the run.
    pub fn open_games(&self, executor: &Executor) -> Result<Vec<Game>, RunError> {
        self.validate()?;
        let games = self.games.iter().map(|spec| open(executor, self, spec));
        let games = games.collect::<Result<Vec<_>, _>>()?;
        if !self.opponents.is_empty() && !games.iter().any(|game| game.description().players > 1) {
            return Err(HostError::new("a game for one player takes no opponent").into());
        }
        Ok(games)
    }
}

fn open(executor: &Executor, config: &SearchConfig, spec: &GameSpec) -> Result<Game, HostError> {
    let game = executor.playable_game(spec)?;
    let has_opponents = config.plan.mode == Mode::Policy && game.description().players > 1;
    if !has_opponents || !config.opponents.is_empty() {
        return Ok(game);
    }
    let why = match config.paper {
        true => "the paper's search has no league".into(),
        false => match Baseline::Random.open(&game)? {
            Ok(_) => return Ok(game),
            Err(why) => why,
        },
    };
    Err(HostError::new(format!(
        "a policy for {} needs an --opponent, since {why}. Any harness that makes legal moves will \
         do, such as a verifier.",
        spec.name
    )))
}

/// The harnesses that held in other variants of this game.
fn siblings(run: &Run, done: &[Synthesis], name: &str) -> Result<Vec<(Origin, String)>, RunError> {
    let is_sibling = |it: &&Synthesis| it.conclusion.held && family(&it.game) == family(name);
    let mut starts = Vec::new();
    for sibling in done.iter().rev().filter(is_sibling) {
        let node: Node = run.require(&folder_of(&sibling.game), sibling.conclusion.best)?;
        if starts.len() < SIBLINGS_TRIED && starts.iter().all(|(_, code)| *code != node.code) {
            starts.push((Origin::Sibling(sibling.game.clone()), node.code));
        }
    }
    Ok(starts)
}

/// What the variants of a game share. TextArena names a variant by what follows the version.
pub fn family(game: &str) -> &str {
    game.split_once("-v0").map_or(game, |(family, _)| family)
}

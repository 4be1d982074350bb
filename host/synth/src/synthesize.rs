//! Opens a run, and searches its games one after another.

use std::sync::Arc;
use std::time::Instant;

use roundpen_arena::{Executor, Game, GameSpec, HostError, Mode, PlayerFactory};
use roundpen_model::Model;
use roundpen_play::{PlayContext, RunError, folder_of};
use roundpen_store::Run;

use crate::evaluator::Evaluator;
use crate::prompts::Problem;
use crate::refine::Refiner;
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
    let opponent_model =
        config.opponent.as_ref().map(|it| it.open_model(context)).transpose()?.flatten();
    let load_opponent = |game: &Game| {
        let spec = config.opponent.as_ref().filter(|_| game.description().players > 1);
        let scope = format!("{}/opponent", folder_of(game.name()));
        spec.map(|it| it.open_with(opponent_model.clone(), context, game, &scope)).transpose()
    };
    let mut opponents = games.iter().map(load_opponent).collect::<Result<Vec<_>, _>>()?;

    let run = Arc::new(Run::start(&config.out, "synth", &config.settings(executor)?)?);
    run.resume(&[model].into_iter().chain(&opponent_model).collect::<Vec<_>>())?;
    opponents.iter_mut().flatten().for_each(|opponent| opponent.record_in(&run));
    let key = &run.seed_key(Some(model))?;
    let (run, method, mut done) = (&*run, config.method(), Vec::new());
    for (game, opponent) in games.iter().zip(opponents) {
        let (started, name, opponent) = (Instant::now(), game.name(), opponent.map(Arc::new));
        let (scope, problem) =
            (&folder_of(name), Problem { config, method, game: game.description() });
        let refiner = &Refiner { run, model, scope, problem, cancelled: false.into() };
        let tree = Tree::load(run, scope)?;
        let mut starts = if method.tries_siblings { siblings(run, &done, name)? } else { vec![] };
        let (given, to_port): (Vec<_>, Vec<_>) =
            config.from.iter().partition(|from| from.language() == config.language);
        starts.extend(given.iter().flat_map(|from| from.text()).map(|code| (Origin::Given, code)));
        if starts.is_empty() && (tree.nodes.is_empty() || !to_port.is_empty()) {
            starts.push((Origin::Stub, problem.stub()));
        }
        let factory = opponent.clone().map(|it| it as Arc<dyn PlayerFactory>);
        let synthesis =
            Evaluator::new(executor, problem, game, factory, Seeds { key, scope }, model.ledger())
                .and_then(|evaluator| {
                    Searcher { name, config, refiner, evaluator, tree, progress }
                        .run(starts, started)
                })
                .map_err(|error| opponent.and_then(|it| it.interruption()).unwrap_or(error))?;
        progress(SearchProgress::Done(&synthesis));
        done.push(synthesis);
    }
    Ok(done)
}

impl SearchConfig {
    /// Validates the options and opens all games, so that a mistyped name does not turn up hours
    /// into the run.
    pub fn open_games(&self, executor: &Executor) -> Result<Vec<Game>, RunError> {
        self.validate()?;
        let games = self.games.iter().map(|spec| open(executor, self, spec));
        let games = games.collect::<Result<Vec<_>, _>>()?;
        if self.opponent.is_some() && !games.iter().any(|game| game.description().players > 1) {
            return Err(HostError::new("a game for one player takes no opponent").into());
        }
        Ok(games)
    }
}

fn open(executor: &Executor, config: &SearchConfig, spec: &GameSpec) -> Result<Game, HostError> {
    let game = executor.playable_game(spec)?;
    if config.plan.mode == Mode::Policy
        && game.description().players > 1
        && config.opponent.is_none()
    {
        return Err(HostError::new(format!(
            "a policy for {} needs an --opponent, since against itself it would lose all that it \
             wins. Any harness that makes legal moves will do, such as a verifier.",
            spec.name
        )));
    }
    Ok(game)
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

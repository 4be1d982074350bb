//! A named player, made ready for one game.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use roundpen_arena::{
    Error, Executor, Game, HostError, Limits, Mode, Player, PlayerFactory, Policy, Source,
};
use roundpen_model::{Ledger, Model, ModelSpec, Settings};
use roundpen_store::{Run, open_model};

use crate::{HarnessSpec, PlayerSpec, RunError};

/// Where a person reads and types.
pub trait Console: Send + Sync {
    /// The text comes from guests: escape it.
    fn show(&self, text: &str);

    /// Waits for a line. None once the input has ended.
    fn read_line(&self) -> Option<String>;
}

/// What players need in order to play.
#[derive(Clone)]
pub struct PlayContext<'a> {
    /// Compiles their harnesses.
    pub executor: &'a Executor,
    /// How to reach their models.
    pub settings: Settings,
    /// Where their calls are counted.
    pub ledger: Ledger,
    /// The limits of their harnesses.
    pub limits: Limits,
    /// How often a model is asked again for one move. Default 3.
    pub retries: u32,
    /// Records the calls, and answers those that it has recorded. Default none.
    pub run: Option<Arc<Run>>,
    /// Without one, `human` is refused. Default none.
    pub console: Option<Arc<dyn Console>>,
    /// What each [`ModelSpec::Given`] stands for. Default none.
    pub models: HashMap<String, Model>,
    /// What each [`PlayerSpec::Given`] stands for. They play one match at a time. Default none.
    pub players: HashMap<String, Arc<dyn PlayerFactory>>,
}

impl<'a> PlayContext<'a> {
    /// The default of [`Self::retries`].
    pub const RETRIES: u32 = 3;

    /// A context with no run and no console.
    pub fn new(executor: &'a Executor, settings: Settings, ledger: Ledger, limits: Limits) -> Self {
        Self {
            executor,
            settings,
            ledger,
            limits,
            retries: Self::RETRIES,
            run: None,
            console: None,
            models: HashMap::new(),
            players: HashMap::new(),
        }
    }
}

impl PlayerSpec {
    /// Compiles and loads its harness for the game, and opens its model.
    ///
    /// `scope` starts the key of each of its calls, so no other player of the run may have it.
    pub fn open(
        &self,
        context: &PlayContext<'_>,
        game: &Game,
        scope: &str,
    ) -> Result<LoadedPlayer, RunError> {
        context.settings.check_shared_by(self.model())?;
        self.open_with(self.open_model(context)?, context, game, scope)
    }

    /// The SHA-256 of its harness for the named game, for a run's settings.
    pub fn harness_digest(&self, game: &str) -> Result<Option<String>, RunError> {
        let Some(harness) = self.harness() else { return Ok(None) };
        let digest = harness.read(Some(game))?.digest();
        digest.map(Some).map_err(|fault| RunError::Unfit(harness.to_string(), fault))
    }

    /// Opens its model, if it has one. Games that share it share its caps on requests.
    pub fn open_model(&self, context: &PlayContext<'_>) -> Result<Option<Model>, RunError> {
        let open = |spec: &ModelSpec| match spec {
            ModelSpec::Given(name) if let Some(model) = context.models.get(name) => {
                Ok(model.clone())
            }
            _ => open_model(spec, &context.settings, &context.ledger),
        };
        Ok(self.model().map(open).transpose()?)
    }

    /// As [`Self::open`], with what [`Self::open_model`] gave.
    pub fn open_with(
        &self,
        model: Option<Model>,
        context: &PlayContext<'_>,
        game: &Game,
        scope: &str,
    ) -> Result<LoadedPlayer, RunError> {
        let console = context.console.clone().filter(|_| *self == Self::Human);
        if *self == Self::Human && console.is_none() {
            return Err(HostError::new("a person cannot play here").into());
        }
        let given = match self {
            Self::Given(name) if let Some(player) = context.players.get(name) => {
                Some(player.clone())
            }
            Self::Given(name) => return Err(HostError::new(format!("{name} was not given")).into()),
            Self::Baseline(baseline) => {
                let player = baseline.open(game)?.map_err(HostError::new)?;
                Some(Arc::new(player) as Arc<dyn PlayerFactory>)
            }
            _ => None,
        };
        let load = |harness: &HarnessSpec| {
            let (file, source) =
                (harness.file(Some(game.name()))?, harness.read(Some(game.name()))?);
            self.load(&source, context).map_err(|error| RunError::of_harness(&file, error))
        };
        Ok(LoadedPlayer {
            spec: self.clone(),
            game: game.clone(),
            code: self.harness().map(load).transpose()?,
            retries: context.retries,
            model,
            run: context.run.clone(),
            scope: scope.into(),
            console,
            given,
            interruption: Mutex::default(),
        })
    }

    fn load(&self, source: &Source, context: &PlayContext<'_>) -> Result<Policy, Error> {
        let harness = context.executor.harness(source)?;
        // Python's syntax errors and missing functions show only now.
        let mut player = Player::new(&harness, context.limits);
        player.start(0, 0)?;
        player.require(match self {
            Self::Verifier(..) => Mode::Verifier,
            Self::Filter(..) => Mode::Filter,
            _ => Mode::Policy,
        })?;
        Ok(Policy { harness, limits: context.limits })
    }
}

/// An opened [`PlayerSpec`]. In an `Arc`, it can be a plan's opponent.
pub struct LoadedPlayer {
    pub(super) spec: PlayerSpec,
    pub(super) game: Game,
    pub(super) code: Option<Policy>,
    pub(super) retries: u32,
    pub(super) model: Option<Model>,
    pub(super) run: Option<Arc<Run>>,
    /// What the keys of its calls begin with.
    pub(super) scope: String,
    pub(super) console: Option<Arc<dyn Console>>,
    /// A built-in player, or one that the caller has given.
    pub(super) given: Option<Arc<dyn PlayerFactory>>,
    interruption: Mutex<Option<RunError>>,
}

impl LoadedPlayer {
    /// Its model, for [`Run::resume`].
    pub fn model(&self) -> Option<&Model> {
        self.model.as_ref()
    }

    /// Why it could not play on, if it could not. An evaluation fails with only the text of this.
    pub fn interruption(&self) -> Option<RunError> {
        self.interruption.lock().expect("no holder panics").clone()
    }

    pub(super) fn interrupt(&self, cause: RunError) -> Error {
        let error = HostError::new(cause.to_string());
        *self.interruption.lock().expect("no holder panics") = Some(cause);
        error.into()
    }

    /// Records its calls in this run from now on.
    pub fn record_in(&mut self, run: &Arc<Run>) {
        self.run = Some(run.clone());
    }
}

/// The SHA-256 of a source file, for a run's settings.
pub fn digest_of(file: &Path) -> Result<String, RunError> {
    Source::read(file)?.digest().map_err(|fault| RunError::of_harness(file, fault.into()))
}

use std::collections::HashMap;
use std::sync::Arc;

use roundpen_compile::{Cache, Compiler, Role, Source, Worker};
use roundpen_sandbox::{Error, HostError, Sandbox};

use crate::game::Code;
use crate::{
    Blame, Game, GameSpec, Harness, Libraries, Listing, NativeGame, Plan, Report, catalog,
    catch_fault, evaluate,
};

/// Compiles harnesses and games. Make one for the process, and share it between threads.
#[derive(Clone)]
pub struct Executor {
    compiler: Arc<Compiler>,
    natives: HashMap<String, Arc<dyn NativeGame>>,
    libraries: Option<Arc<dyn Libraries>>,
}

impl Executor {
    /// An executor with the user's cache and the default stack. It sets up nothing until needed.
    pub fn new(worker: Worker) -> Result<Self, HostError> {
        let sandbox = Sandbox::new(Sandbox::DEFAULT_STACK)?;
        Ok(Self::with(Compiler::new(sandbox, Cache::for_user()?, worker)))
    }

    /// An executor with a sandbox and a cache of your choice.
    pub fn with(compiler: Compiler) -> Self {
        Self { compiler: compiler.into(), natives: HashMap::new(), libraries: None }
    }

    /// An executor for which a [`GameSpec`] of this name is that game, whatever else it says.
    pub fn with_native(mut self, name: impl Into<String>, game: Arc<dyn NativeGame>) -> Self {
        self.natives.insert(name.into(), game);
        self
    }

    /// An executor that also knows the games of these libraries.
    pub fn with_libraries(self, libraries: Arc<dyn Libraries>) -> Self {
        Self { libraries: Some(libraries), ..self }
    }

    /// The compiler, for setting things up ahead of time.
    pub fn compiler(&self) -> &Compiler {
        &self.compiler
    }

    /// The built-in games, then all of TextArena's.
    pub fn listings(&self) -> Result<Vec<Listing>, Error> {
        catalog::listings(&self.compiler)
    }

    /// The games of one of its [`Libraries`]. None if it has no library of that name.
    pub fn library_listings(&self, library: &str) -> Result<Option<Vec<Listing>>, HostError> {
        self.libraries.as_ref().map_or(Ok(None), |it| it.listings(library))
    }

    /// Compiles a game, and has it check its settings.
    pub fn game(&self, spec: &GameSpec) -> Result<Game, Error> {
        let native = match (self.natives.get(&spec.name), &self.libraries) {
            (None, Some(libraries)) => libraries.open(spec)?,
            (given, _) => given.cloned(),
        };
        let Some(native) = native else { return Game::open(&self.compiler, spec) };
        Game::new(&self.compiler, &spec.name, native.description(), Code::Native(native))
    }

    /// As [`Executor::game`], for jobs to which a game that fails to load is trouble with the set-up.
    pub fn playable_game(&self, spec: &GameSpec) -> Result<Game, HostError> {
        let unplayable =
            |fault| HostError::because(format!("{} cannot be played", spec.name), fault);
        catch_fault(self.game(spec))?.map_err(unplayable)
    }

    /// Compiles a harness. A Python syntax error shows only when a [`Player`](crate::Player) starts.
    pub fn harness(&self, source: &Source) -> Result<Harness, Error> {
        Ok(Harness::new(self.compiler.compile(source, Role::Harness)?, None)?)
    }

    /// As [`Executor::harness`], with whatever else the plan needs of it.
    pub fn harness_for(&self, source: &Source, plan: &Plan) -> Result<Harness, Error> {
        let program = self.compiler.compile(source, Role::Harness)?;
        let profiled = plan.profile.then(|| self.compiler.for_profiling(source, &program));
        Ok(Harness::new(program, profiled.transpose()?)?)
    }

    /// Compiles and evaluates a harness. One that does not compile gets a report too.
    pub fn evaluate(&self, source: &Source, game: &Game, plan: &Plan) -> Result<Report, HostError> {
        self.evaluate_with_progress(source, game, plan, &|_| {})
    }

    /// As [`Executor::evaluate`], with the `progress` of [`evaluate`](fn@evaluate).
    pub fn evaluate_with_progress(
        &self,
        source: &Source,
        game: &Game,
        plan: &Plan,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Report, HostError> {
        plan.validate()?;
        match catch_fault(self.harness_for(source, plan))? {
            Ok(harness) => evaluate(&harness, game, plan, progress),
            Err(fault) => Ok(Report::of_fault(fault, Blame::Harness, plan)),
        }
    }
}

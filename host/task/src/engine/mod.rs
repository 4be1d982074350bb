//! Choosing an engine for each task, and starting environments on it.

mod bubblewrap;
mod containers;
mod images;
mod kind;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use bubblewrap::Bubblewrap;
use containers::Containers;
pub use kind::Engine;

use crate::environment::channel::Channel;
use crate::environment::{Base, Environment};
use crate::error::Result;
use crate::process::Processes;
use crate::task::recipe::{HostSupport, Recipe};
use crate::{Task, TaskError};

/// Starts environments, and knows all that are running.
pub struct Environments {
    choice: Engine,
    path: OsString,
    owner: String,
    processes: Arc<Processes>,
    bubblewrap: OnceLock<Result<Bubblewrap>>,
    containers: OnceLock<Result<Containers>>,
}

enum Placement<'a> {
    Bubblewrap(&'a Bubblewrap, &'a Recipe),
    Container(&'a Containers),
}

impl Environments {
    /// Checks that the engine works, and removes the containers of runs that were killed.
    /// [`Engine::Auto`] does both when a task first needs the engine.
    ///
    /// `owner`, such as a run's folder, labels containers for whoever lists them.
    pub fn new(choice: Engine, owner: &str) -> Result<Self> {
        Self::on_path(choice, owner, std::env::var_os("PATH").unwrap_or_default())
    }

    /// As [`Self::new`], looking for the engines in these folders instead of those of `PATH`.
    pub fn on_path(choice: Engine, owner: &str, path: impl Into<OsString>) -> Result<Self> {
        let environments = Self {
            choice,
            path: path.into(),
            owner: owner.into(),
            processes: Arc::new(Processes::new()),
            bubblewrap: OnceLock::new(),
            containers: OnceLock::new(),
        };
        match choice {
            Engine::Auto => {}
            Engine::Bubblewrap => _ = environments.bubblewrap()?,
            Engine::Docker | Engine::Podman => _ = environments.containers()?,
        }
        Ok(environments)
    }

    /// Checks that this machine has what the task needs, and builds nothing. Gives a warning if
    /// bubblewrap will run a task that asks for an image.
    pub fn check(&self, task: &Task) -> Result<Option<&'static str>> {
        let placement = self.place(task).map_err(|error| self.explain(task, error))?;
        Ok(matches!(
            (placement, &task.0.host_support),
            (Placement::Bubblewrap(..), HostSupport::LastResort(_))
        )
        .then_some(
            "this machine's programs stand in for the base image, under bubblewrap and with no \
             network, so results may differ from a container's",
        ))
    }

    /// Which engine will run the task. It builds nothing.
    pub fn engine_for(&self, task: &Task) -> Result<Engine> {
        match self.place(task).map_err(|error| self.explain(task, error))? {
            Placement::Bubblewrap(..) => Ok(Engine::Bubblewrap),
            Placement::Container(containers) => Ok(containers.engine),
        }
    }

    /// Builds or pulls the task's image, once however many threads ask, and tells which engine
    /// will run it. [`Self::start`] does this too.
    pub fn prepare(&self, task: &Task) -> Result<Engine> {
        if let Ok(Placement::Container(containers)) = self.place(task) {
            containers.image(task).map_err(|error| self.explain(task, error))?;
        }
        self.engine_for(task)
    }

    /// A fresh environment, ready for the agent.
    pub fn start(&self, task: &Task) -> Result<Environment> {
        let set_up = |channel: Channel, base: Base| {
            Environment::set_up(task, self.processes.clone(), channel, base)
        };
        let started = self.place(task).and_then(|placement| match placement {
            Placement::Bubblewrap(bubblewrap, recipe) => {
                set_up(bubblewrap.start(&task.0.config)?, Base::Host(&recipe.steps))
            }
            Placement::Container(containers) => {
                let image = containers.image(task)?;
                let base = Base::Image(image.config.clone().unwrap_or_default());
                set_up(containers.start(&task.0.config, &image)?, base)
            }
        });
        started.map_err(|error| self.explain(task, error))
    }

    /// Ends every environment and build, and returns when they are gone. From then on, all calls
    /// fail with [`TaskError::Stopped`]. For a Ctrl-C handler that runs on a thread.
    pub fn stop_all(&self) {
        self.processes.stop_all();
    }

    fn place<'a>(&'a self, task: &'a Task) -> Result<Placement<'a>> {
        let config = &task.0.config;
        for variables in [&config.variables, &config.verifier.variables] {
            variables.resolve()?;
        }
        let without_image = || {
            let recipe = task.0.host_support.recipe().map_err(TaskError::Setup)?;
            let bubblewrap = self.bubblewrap()?;
            bubblewrap::check_programs(&recipe.programs)?;
            Ok(Placement::Bubblewrap(bubblewrap, recipe))
        };
        let in_container = || self.containers().map(Placement::Container);
        let neither = |one, other| TaskError::Setup(format!("{one}\n{other}"));
        match (self.choice, &task.0.host_support) {
            (Engine::Bubblewrap, _) => without_image(),
            (Engine::Docker | Engine::Podman, _) => in_container(),
            (Engine::Auto, HostSupport::Declared(_)) => without_image()
                .or_else(|first| in_container().map_err(|second| neither(first, second))),
            (Engine::Auto, _) => in_container()
                .or_else(|second| without_image().map_err(|first| neither(first, second))),
        }
    }

    fn bubblewrap(&self) -> Result<&Bubblewrap> {
        let found = self.bubblewrap.get_or_init(|| {
            Bubblewrap::try_out(self.program(Engine::Bubblewrap)?, self.processes.clone())
        });
        found.as_ref().map_err(Clone::clone)
    }

    fn containers(&self) -> Result<&Containers> {
        let connect = |engine| self.containers_of(engine)?.remove_leftovers();
        let found = self.containers.get_or_init(|| match self.choice {
            Engine::Auto => connect(Engine::Docker).or_else(|docker| {
                connect(Engine::Podman).map_err(|podman| {
                    TaskError::Setup(format!(
                        "Neither Docker nor Podman works:\n{docker}\n{podman}"
                    ))
                })
            }),
            engine => connect(engine),
        });
        found.as_ref().map_err(Clone::clone)
    }

    fn containers_of(&self, engine: Engine) -> Result<Containers> {
        Ok(Containers::new(engine, self.program(engine)?, &self.owner, self.processes.clone()))
    }

    fn program(&self, engine: Engine) -> Result<PathBuf> {
        let name = if engine == Engine::Bubblewrap { "bwrap".into() } else { engine.to_string() };
        let folders = std::env::split_paths(&self.path).filter(|folder| folder.is_absolute());
        let found = folders.map(|folder| folder.join(&name)).find(|path| path.is_file());
        found.ok_or(TaskError::Setup(format!("{engine} is not installed")))
    }

    fn explain(&self, task: &Task, error: TaskError) -> TaskError {
        self.processes.check_running().err().unwrap_or(error).in_task(task.name())
    }
}

impl Engine {
    /// Checks that it works here, and changes nothing. [`Self::Auto`] works if any other does.
    pub fn try_out(self) -> Result<()> {
        let environments = Environments::new(Self::Auto, "")?;
        match self {
            Self::Auto => (Self::Docker.try_out())
                .or_else(|_| Self::Podman.try_out())
                .or_else(|_| Self::Bubblewrap.try_out()),
            Self::Bubblewrap => environments.bubblewrap().map(drop),
            engine => environments.containers_of(engine)?.leftovers().map(drop),
        }
    }
}

//! What a function of the package was called with, as the options and the front end of a job.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use roundpen_api::{Frontend, Invalid, from_keywords};
use roundpen_arena::{Executor, HostError, Language, Source};
use roundpen_model::{Ledger, Model, ModelError, ModelSpec, Settings};
use roundpen_play::{HarnessSpec, PlayContext, PlayerSpec};
use serde::de::DeserializeOwned;

use crate::callable::{Callable, PythonAgent};
use crate::errors::raise;
use crate::game::PythonGame;
use crate::installation::Installation;
use crate::model;
use crate::supervisor::Supervisor;

/// A file's name and content, or the path of a file or a run.
#[derive(FromPyObject)]
pub enum Code {
    Memory(PathBuf, PyBackedBytes),
    Path(PathBuf),
}

impl Code {
    pub fn spec(&self) -> anyhow::Result<HarnessSpec> {
        match self {
            Self::Path(path) => Ok(path.into()),
            Self::Memory(name, bytes) => {
                let language = Language::of(name).with_context(|| {
                    format!("{} does not end in .py, .rs or .wasm", name.display())
                })?;
                let source = Source::new(name.to_string_lossy(), language, &**bytes);
                Ok(HarnessSpec { path: name.clone(), source: Some(source) })
            }
        }
    }
}

/// A PLAYER of the command, a harness in memory, or a callable with its role and its harness.
#[derive(FromPyObject)]
enum Player {
    Named(String),
    Harness(Code),
    Callable(Callable, String, Option<Code>),
}

/// A `roundpen._request.Request`.
#[derive(FromPyObject)]
pub struct Request {
    installation: Py<Installation>,
    keywords: Vec<(String, String)>,
    games: Vec<String>,
    natives: Vec<PythonGame>,
    players: Vec<Player>,
    harness: Option<Code>,
}

/// The front end of one call. Cheap to clone, also without the GIL.
#[derive(Clone)]
pub struct Caller {
    installation: Arc<Py<Installation>>,
    natives: Vec<Arc<PythonGame>>,
    /// The players that are callables, each under a name of its own.
    pub callables: Vec<Callable>,
    pub games: Vec<String>,
    pub players: Vec<PlayerSpec>,
    pub harness: Option<HarnessSpec>,
    /// The model that writes harnesses, if it is a callable.
    pub writer: Option<Callable>,
    pub supervisor: Supervisor,
}

impl Request {
    pub fn read<T: clap::Args + DeserializeOwned>(self) -> PyResult<(T, Caller)> {
        let options = from_keywords(&self.keywords).map_err(raise)?;
        let (players, callables) = specs(self.players).map_err(raise)?;
        let caller = Caller {
            installation: self.installation.into(),
            natives: self.natives.into_iter().map(Arc::new).collect(),
            callables,
            games: self.games,
            players,
            harness: self.harness.as_ref().map(Code::spec).transpose().map_err(raise)?,
            writer: None,
            supervisor: Supervisor::default(),
        };
        Ok((options, caller))
    }
}

/// Results and runs tell players apart by name, so a name that is taken gets the player's number.
fn specs(players: Vec<Player>) -> anyhow::Result<(Vec<PlayerSpec>, Vec<Callable>)> {
    let named = |it: &Player| if let Player::Named(text) = it { Some(text.clone()) } else { None };
    let mut names: HashSet<_> = players.iter().filter_map(named).collect();
    let (mut specs, mut callables) = (Vec::new(), Vec::new());
    for (number, player) in (1..).zip(players) {
        let mut unique = |name: String| {
            if names.insert(name.clone()) { name } else { format!("{name}#{number}") }
        };
        specs.push(match player {
            Player::Named(text) => text.parse().map_err(Invalid)?,
            Player::Harness(code) => {
                let harness = code.spec()?;
                PlayerSpec::Harness(HarnessSpec {
                    path: unique(harness.to_string()).into(),
                    ..harness
                })
            }
            Player::Callable(mut callable, role, harness) => {
                callable.name = unique(callable.name);
                let name = callable.name.clone();
                callables.push(callable);
                match (role.as_str(), harness) {
                    ("verifier", Some(it)) => {
                        PlayerSpec::Verifier(ModelSpec::Given(name), it.spec()?)
                    }
                    ("filter", Some(it)) => PlayerSpec::Filter(ModelSpec::Given(name), it.spec()?),
                    ("model", _) => PlayerSpec::Model(ModelSpec::Given(name)),
                    _ => PlayerSpec::Given(name),
                }
            }
        });
    }
    Ok((specs, callables))
}

impl Caller {
    /// As [`Supervisor::run`]. What the callables raise meanwhile ends this work.
    pub fn run<T: Send + 'static>(
        self,
        py: Python<'_>,
        work: impl FnOnce(&Self) -> anyhow::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        Supervisor::run(py, move |it| work(&Self { supervisor: it.clone(), ..self }))
    }
}

impl Frontend for Caller {
    fn executor(&self, stack: u64) -> Result<Executor, HostError> {
        let add = |to: Executor, game: &Arc<PythonGame>| to.with_native(&game.id, game.clone());
        Ok(self.natives.iter().fold(self.installation.get().executor(stack)?, add))
    }

    /// Each callable is lent both as a model and as an agent. Its [`PlayerSpec`] picks one.
    fn lend(&self, context: &mut PlayContext<'_>) {
        for callable in &self.callables {
            let agent = PythonAgent(callable.clone(), self.supervisor.clone());
            let model = model::of_agent(agent.clone(), &context.settings, &context.ledger);
            context.models.insert(callable.name.clone(), model);
            context.players.insert(callable.name.clone(), Arc::new(agent));
        }
    }

    fn open_model(
        &self,
        spec: &ModelSpec,
        settings: &Settings,
        ledger: &Ledger,
    ) -> Result<Model, ModelError> {
        // The inner model has a ledger of its own, so that `ledger` counts each call only once.
        let inner = Ledger::new(ledger.budget());
        let model = match self.writer.clone() {
            Some(it) => model::of_agent(PythonAgent(it, self.supervisor.clone()), settings, &inner),
            None => roundpen_store::open_model(spec, settings, &inner)?,
        };
        Ok(model::interruptible(model, &self.supervisor.interrupt, settings, ledger))
    }
}

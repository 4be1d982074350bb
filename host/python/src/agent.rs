//! A Python agent with a verifier or a filter, as `play` seats a model, for another's game loop.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use pyo3::prelude::*;
use roundpen::flags::LimitArgs;
use roundpen_arena::{
    Description, Error, GameSpec, HostError, NativeGame, NativeTable, PlayerFactory, Turn,
};
use roundpen_model::{Budget, Ledger, ModelSpec, Settings};
use roundpen_play::{LoadedPlayer, PlayContext, PlayerSpec};

use crate::arguments::parse;
use crate::errors::Raise;
use crate::installation::Installation;
use crate::job::{self, Job};
use crate::player::Given;

const GAME: &str = "a text game";

struct Question {
    /// The seed and the seat, for the first move of an episode.
    episode: Option<(u64, u32)>,
    observation: String,
    answer: Sender<Result<String, Raise>>,
}

/// A mover borrows its entrant and stays on one thread, so both live on a thread of their own.
#[pyclass(frozen)]
pub struct Agent {
    job: Job,
    questions: Sender<Question>,
}

#[pymethods]
impl Agent {
    #[new]
    fn new(
        py: Python<'_>,
        installation: &Installation,
        agent: Given,
        harness: PathBuf,
        filter: bool,
        retries: u32,
        flags: Vec<OsString>,
    ) -> PyResult<Self> {
        let limits: LimitArgs = parse(flags)?;
        let executor =
            installation.executor(limits.stack())?.with_native(GAME, Arc::new(Elsewhere));
        Job::run(py, move |job| {
            let (settings, ledger) = (Settings::default(), Ledger::new(Budget::default()));
            let mut context = PlayContext {
                retries,
                ..PlayContext::new(&executor, settings, ledger, limits.limits())
            };
            let aided = if filter { PlayerSpec::Filter } else { PlayerSpec::Verifier };
            let game = executor.game(&GameSpec::new(GAME))?;
            let mut player = aided(ModelSpec::Given(agent.name.clone()), harness.into());
            agent.seat(&mut player, &mut context, job);
            let entrant = player.open(&context, &game, "agent")?;
            let (interrupt, (questions, inbox)) = (job.interrupt.clone(), mpsc::channel());
            job::spawn(move || interrupt.scope(|| answer(&entrant, &inbox)))?;
            Ok(Self { job: job.clone(), questions })
        })
    }

    fn act(
        &self,
        py: Python<'_>,
        observation: String,
        episode: Option<(u64, u32)>,
    ) -> PyResult<String> {
        let (answer, mut receiver) = mpsc::channel();
        // If the thread is gone, waiting says so.
        let _ = self.questions.send(Question { episode, observation, answer });
        self.job.wait(py, &mut receiver)
    }
}

fn answer(entrant: &LoadedPlayer, inbox: &Receiver<Question>) {
    let mut mover = entrant.new_player();
    for Question { episode, observation, answer } in inbox {
        let started = episode.map_or(Ok(()), |(seed, seat)| mover.start(seed, seat));
        let action = started.and_then(|()| mover.act(&Turn { player: 0, observation }));
        // The caller may have been interrupted.
        let _ = answer.send(action.map_err(Raise::from));
    }
}

/// The caller's game, of which only the observations are known.
struct Elsewhere;

impl NativeGame for Elsewhere {
    fn description(&self) -> Description {
        let (name, rules) = (GAME.into(), String::new());
        Description { name, rules, players: 1, min_reward: 0.0, max_reward: 1.0 }
    }

    fn table(&self) -> Result<Box<dyn NativeTable>, Error> {
        Err(HostError::new("the caller runs this game").into())
    }
}

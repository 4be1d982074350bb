//! A Python agent with a verifier or a filter, as `play` seats a model, for another's game loop.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use pyo3::prelude::*;
use roundpen_api::{Frontend, PlayOptions};
use roundpen_arena::{
    Description, Error, GameSpec, HostError, NativeGame, NativeTable, PlayerFactory, Turn,
};
use roundpen_play::{LoadedPlayer, PlayContext};

use crate::request::Request;
use crate::supervisor::{self, Supervisor};

const GAME: &str = "a text game";

struct Question {
    /// The seed and the seat, for the first move of an episode.
    episode: Option<(u64, u32)>,
    observation: String,
    answer: Sender<anyhow::Result<String>>,
}

/// A running player borrows its `LoadedPlayer` and cannot change threads, so both get their own thread.
#[pyclass(frozen)]
pub struct Agent {
    supervisor: Supervisor,
    questions: Sender<Question>,
}

#[pymethods]
impl Agent {
    #[new]
    fn new(py: Python<'_>, request: Request, retries: u32) -> PyResult<Self> {
        let (options, caller) = request.read::<PlayOptions>()?;
        caller.run(py, move |caller| {
            let (player, supervisor) = (&caller.players[0], caller.supervisor.clone());
            // The game has no name, so a run of several games is refused.
            player.harness().map(|harness| harness.file(None)).transpose()?;
            let executor =
                caller.executor(options.limits.stack())?.with_native(GAME, Arc::new(CallersGame));
            let context =
                PlayContext { retries, ..options.context(caller, &executor, &caller.players)? };
            let loaded = player.open(&context, &executor.game(&GameSpec::new(GAME))?, "agent")?;
            let (interrupt, (questions, inbox)) = (supervisor.interrupt.clone(), mpsc::channel());
            supervisor::spawn(move || interrupt.scope(|| answer(&loaded, &inbox)))?;
            Ok(Self { supervisor, questions })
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
        self.supervisor.wait(py, &mut receiver)
    }
}

fn answer(loaded: &LoadedPlayer, inbox: &Receiver<Question>) {
    let mut player = loaded.new_player();
    for Question { episode, observation, answer } in inbox {
        let started = episode.map_or(Ok(()), |(seed, seat)| player.start(seed, seat));
        let action = started.and_then(|()| player.act(&Turn { player: 0, observation }));
        // The caller may have been interrupted.
        let _ = answer.send(action.map_err(Into::into));
    }
}

/// The caller's game, of which only the observations are known.
struct CallersGame;

impl NativeGame for CallersGame {
    fn description(&self) -> Description {
        let (name, rules) = (GAME.into(), String::new());
        Description { name, rules, players: 1, min_reward: 0.0, max_reward: 1.0 }
    }

    fn table(&self) -> Result<Box<dyn NativeTable>, Error> {
        Err(HostError::new("the caller runs this game").into())
    }
}

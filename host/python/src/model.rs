//! Models for jobs: a Python callable, or a MODEL that an interrupt need not wait for.

use std::sync::mpsc::{self, RecvTimeoutError};

use roundpen_arena::Interrupt;
use roundpen_model::{
    Backend, Ledger, Message, Model, ModelError, Reply, Request, Settings, Usage,
};

use crate::callable::PythonAgent;
use crate::supervisor::{self, TICK};

/// The callable as a function from a prompt to a reply.
pub fn of_agent(agent: PythonAgent, settings: &Settings, ledger: &Ledger) -> Model {
    let name = agent.0.name.clone();
    let ask = move |request: &Request| {
        let [Message::User { text: prompt }] = &request.messages[..] else {
            return Err(refused("a Python callable takes one prompt, and no conversation"));
        };
        let text = agent.ask(prompt).map_err(refused)?;
        let usage = Usage::guess(prompt.len(), text.len());
        Ok(Reply { text, usage, ..Reply::default() })
    };
    Model::with(name, ask, settings, ledger)
}

/// The same model under `ledger`, with calls that the interrupt abandons.
pub fn interruptible(
    model: Model,
    interrupt: &Interrupt,
    settings: &Settings,
    ledger: &Ledger,
) -> Model {
    let (name, interrupt) = (model.name().to_owned(), interrupt.clone());
    Model::with(name, Interruptible { model, interrupt }, settings, ledger)
}

struct Interruptible {
    model: Model,
    interrupt: Interrupt,
}

impl Backend for Interruptible {
    fn ask(&self, request: &Request) -> Result<Reply, ModelError> {
        self.interrupt.check().map_err(refused)?;
        let (model, request) = (self.model.clone(), request.clone());
        let (sender, receiver) = mpsc::channel();
        supervisor::spawn(move || drop(sender.send(model.ask(&request)))).map_err(refused)?;
        loop {
            match receiver.recv_timeout(TICK) {
                Ok(reply) => return reply,
                Err(RecvTimeoutError::Timeout) => self.interrupt.check().map_err(refused)?,
                Err(gone) => return Err(refused(gone)),
            }
        }
    }

    fn answered_before(&self, key: &str, purpose: &str) {
        self.model.answered_before(key, purpose);
    }

    fn replayed_key(&self) -> Option<&roundpen_model::ReplayedKey> {
        self.model.replayed_key()
    }
}

fn refused(why: impl ToString) -> ModelError {
    ModelError::Refused(why.to_string())
}

//! Models for jobs: a Python callable, or a MODEL that an interrupt need not wait for.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};

use pyo3::prelude::*;
use roundpen_arena::Interrupt;
use roundpen_model::{
    Backend, Ledger, Message, Model, ModelError, ModelSpec, Reply, Request, Settings, Usage,
};

use crate::errors::Raise;
use crate::job::{self, Job, TICK};

const BYTES_PER_TOKEN: usize = 4;

/// A function from a prompt to a reply. What it raises ends the job.
pub fn of_callable(
    name: &str,
    callable: Py<PyAny>,
    job: &Job,
    settings: &Settings,
    ledger: &Ledger,
) -> Model {
    let job = job.clone();
    let ask = move |request: &Request| {
        let [Message::User { text: prompt }] = &request.messages[..] else {
            return Err(refused("a Python callable takes one prompt, and no conversation"));
        };
        let reply = job::attach(|py| callable.call1(py, (prompt,))?.extract::<String>(py));
        let text = reply.map_err(refused)?.map_err(|error| {
            job.fail(error);
            refused("the model raised an exception")
        })?;
        let [input_tokens, output_tokens] =
            [prompt, &text].map(|it| it.len().div_ceil(BYTES_PER_TOKEN) as u64);
        let usage = Usage { input_tokens, output_tokens, estimated: true, ..Usage::default() };
        Ok(Reply { text, usage, ..Reply::default() })
    };
    Model::with(name, ask, settings, ledger)
}

/// The same model under `ledger`, with calls that the job's interrupt abandons.
pub fn interruptible(model: Model, job: &Job, settings: &Settings, ledger: &Ledger) -> Model {
    let (name, interrupt) = (model.name().to_owned(), job.interrupt.clone());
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
        job::spawn(move || drop(sender.send(model.ask(&request)))).map_err(refused)?;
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
}

/// The thread that drives providers and programs does not survive a fork, and a call would hang.
pub fn check_reachable<'a>(specs: impl IntoIterator<Item = &'a ModelSpec>) -> Result<(), Raise> {
    static FIRST_USER: AtomicU32 = AtomicU32::new(0);
    let Some(spec) = specs.into_iter().find(|it| !matches!(it, ModelSpec::Replay(_))) else {
        return Ok(());
    };
    let process = std::process::id();
    match FIRST_USER.compare_exchange(0, process, Ordering::Relaxed, Ordering::Relaxed) {
        Err(parent) if parent != process => {
            let kind = if matches!(spec, ModelSpec::Command(_)) { "program" } else { "provider" };
            Err(Raise::host(format!(
                "a {kind} cannot be the model in a process that was forked after its parent had \
                 used one; start processes with `spawn` or `forkserver`, or pass a callable"
            )))
        }
        _ => Ok(()),
    }
}

fn refused(why: impl ToString) -> ModelError {
    ModelError::Refused(why.to_string())
}

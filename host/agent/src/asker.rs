//! Numbers one trial's model calls, and records them if there is a run.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use roundpen_model::{Model, ModelError, Reply, Request};
use roundpen_store::{Run, Series};
use roundpen_task::TaskError;
use sha2::{Digest, Sha256};

use crate::BatchError;
use crate::batch::ATTEMPTS;

pub(crate) struct Asker<'a> {
    key: &'a str,
    model: &'a Model,
    series: Option<Series<'a>>,
    abandoned: &'a AtomicBool,
    turn: u32,
}

impl<'a> Asker<'a> {
    pub fn new(
        key: &'a str,
        model: &'a Model,
        run: Option<&'a Run>,
        abandoned: &'a AtomicBool,
    ) -> Self {
        Self {
            key,
            model,
            series: run.map(|run| run.series(format!("{key}#"))),
            abandoned,
            turn: 0,
        }
    }

    /// The trial's key and the model's name.
    pub fn names(&self) -> [&str; 2] {
        [self.key, self.model.name()]
    }

    /// The same whenever this trial is run.
    pub fn seed(&self) -> u64 {
        u64::from_le_bytes(*Sha256::digest(self.key).first_chunk().expect("a digest is longer"))
    }

    /// The replies so far.
    pub fn turn(&self) -> u32 {
        self.turn
    }

    /// After an outage only the call is made again, since the environment is as good as it was.
    pub fn ask(&mut self, request: &mut Request) -> Result<Reply, BatchError> {
        request.key = format!("{}#{}", self.key, self.turn + 1);
        let mut attempts = 1..=ATTEMPTS;
        loop {
            if self.abandoned.load(Relaxed) {
                return Err(TaskError::Stopped.into());
            }
            let answered = match &mut self.series {
                Some(series) => series.ask(self.model, request),
                None => self.model.ask(request).map_err(BatchError::from),
            };
            match answered {
                Err(BatchError::Model(ModelError::Outage(_)))
                    if attempts.next() < Some(ATTEMPTS) => {}
                answered => return answered.inspect(|_| self.turn += 1),
            }
        }
    }
}

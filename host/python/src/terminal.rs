//! The terminal agent, with a Python callable for its shell.

use std::ffi::OsString;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use roundpen::flags;
use roundpen_agent::{BatchError, End, Shell};
use roundpen_arena::Source;
use roundpen_hooks::AgentHarness;
use roundpen_model::Ledger;
use roundpen_store::open_model;
use roundpen_task::{Output, TaskError};

use crate::arguments::{json, parse};
use crate::errors::Raise;
use crate::installation::Installation;
use crate::job::{self, Job};
use crate::model;

/// What the callable raises ends the job.
struct PythonShell<'a>(Py<PyAny>, &'a Job);

impl Shell for PythonShell<'_> {
    fn exec(
        &self,
        command: &str,
        stdin: &[u8],
        timeout: Duration,
        limit: usize,
    ) -> Result<Output, TaskError> {
        let Self(callable, job) = self;
        let answer = job.call_back(|py| {
            let answer = callable.call1(py, (command, stdin, timeout.as_secs_f64(), limit))?;
            let (status, timed_out, kept, size): (_, _, PyBackedBytes, _) = answer.extract(py)?;
            Ok(Output::of_ends(status, timed_out, &kept, size, limit))
        });
        answer.map_err(|_| TaskError::Stopped)
    }
}

/// `record` gets what was done as JSON, also when the work was cut short.
#[pyfunction]
pub fn solve(
    py: Python<'_>,
    installation: &Installation,
    flags: Vec<OsString>,
    key: String,
    instruction: String,
    shell: Py<PyAny>,
    record: Py<PyAny>,
) -> PyResult<()> {
    let args: flags::Agent = parse(flags)?;
    let spec = args.model.clone().ok_or_else(|| Raise::host("the agent needs a model"))?;
    let executor = installation.executor(args.limits.stack())?;
    Job::run(py, move |job| {
        let (settings, ledger) = (args.model_settings.settings(), args.model_settings.ledger());
        let model = open_model(&spec, &settings, &Ledger::new(ledger.budget()))?;
        let model = model::interruptible(model, job, &settings, &ledger);
        let harness = match &args.harness {
            Some(file) => {
                AgentHarness::load(executor.compiler(), &Source::read(file)?, args.limits.limits())?
            }
            None => AgentHarness::default(),
        };
        let shell = PythonShell(shell, job);
        let (end, trajectory) = roundpen_agent::work(
            &harness,
            &model,
            &shell,
            &args.trials.limits(),
            &key,
            &instruction,
        )?;
        let done = serde_json::json!({
            "end": end.as_ref().ok(), "trajectory": trajectory, "usage": ledger.spent(),
        });
        job::attach(|py| record.call1(py, (json(&done),)).map(drop))??;
        match end? {
            End::HarnessFault { fault } => Err(Raise::Fault(fault)),
            _ => Ok(()),
        }
    })
}

impl From<BatchError> for Raise {
    fn from(error: BatchError) -> Self {
        match error {
            BatchError::Model(error) => error.into(),
            other => Self::host(other),
        }
    }
}

//! The terminal agent, with a Python callable for its shell.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use roundpen_agent::{Briefing, Shell, TrialEnd};
use roundpen_api::{Invalid, TrialOptions};
use roundpen_arena::Error;
use roundpen_task::{Output, TaskError};

use crate::json;
use crate::request::Request;
use crate::supervisor::attach;

/// `briefing` is a [`Briefing`] as JSON. `record` gets what was done as JSON, also when the work was cut short.
#[pyfunction]
#[pyo3(signature = (request, model, key, instruction, shell, record, briefing = None))]
#[expect(clippy::too_many_arguments, reason = "they are those of a Python function")]
pub fn solve(
    py: Python<'_>,
    request: Request,
    model: String,
    key: String,
    instruction: String,
    shell: Py<PyAny>,
    record: Py<PyAny>,
    briefing: Option<String>,
) -> PyResult<()> {
    let (options, caller) = request.read::<TrialOptions>()?;
    caller.run(py, move |caller| {
        let briefing = briefing.as_deref().map(serde_json::from_str::<Briefing>).transpose()?;
        let limits = options.agent_limits()?;
        let model = options.open_model(caller, &model.parse().map_err(Invalid)?)?;
        let source = caller.harness.as_ref().map(|it| it.read(None)).transpose()?;
        let harness = options.load_harness(caller, source.as_ref())?;
        // What the callable raises ends the job.
        let shell: Shell<'_> = &|command, stdin, timeout, limit| {
            let answer = caller.supervisor.call_back(|py| {
                let answer = shell.call1(py, (command, stdin, timeout.as_secs_f64(), limit))?;
                let (status, timed_out, kept, size): (_, _, PyBackedBytes, _) =
                    answer.extract(py)?;
                Ok(Output::of_ends(status, timed_out, &kept, size, limit))
            });
            answer.map_err(|_| TaskError::Stopped)
        };
        let instruction = briefing.unwrap_or_default().text(&instruction, shell)?;
        let (end, trajectory) =
            roundpen_agent::work(&harness, &model, shell, &limits, &key, &instruction)?;
        let done = serde_json::json!({
            "end": end.as_ref().ok(), "trajectory": trajectory, "usage": model.ledger().spent(),
        });
        attach(|py| record.call1(py, (json(&done),)).map(drop))??;
        match end? {
            TrialEnd::HarnessFault { fault } => Err(Error::Guest(fault).into()),
            _ => Ok(()),
        }
    })
}

//! Keeps each task of a run under one engine, since its results may differ under another.

use roundpen_runtime::HostError;
use roundpen_store::{Run, records};
use roundpen_task::{Environments, Task};
use serde::{Deserialize, Serialize};

use crate::BatchError;

/// What a task's trials ran under. A run keeps it with the task's digest as the scope.
#[derive(Serialize, Deserialize)]
struct RanUnder {
    engine: String,
}

records!(RanUnder = "engine");

/// Refuses if a task would now get another engine than its trials in the run had.
pub fn check_engines<'a>(
    run: &Run,
    environments: &Environments,
    tasks: impl IntoIterator<Item = &'a Task>,
) -> Result<(), BatchError> {
    for task in tasks {
        let Some(RanUnder { engine: was }) = run.get(task.digest(), 0)? else { continue };
        let now = environments.engine_for(task)?.to_string();
        if was != now {
            let (folder, task) = (run.folder().display(), task.name());
            return Err(HostError::new(format!(
                "{folder} has trials of {task} under {was}, and would add some under {now}.\n\
                 Resume with --engine {was}, or use another --out for a new run."
            ))
            .into());
        }
    }
    Ok(())
}

pub(crate) fn record(
    run: &Run,
    environments: &Environments,
    task: &Task,
) -> Result<(), BatchError> {
    let engine = environments.engine_for(task)?.to_string();
    Ok(run.put(task.digest(), 0, &RanUnder { engine })?)
}

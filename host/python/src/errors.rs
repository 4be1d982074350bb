//! Rust's errors as the exceptions of `roundpen.errors`.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use roundpen_agent::BatchError;
use roundpen_api::Invalid;
use roundpen_arena::{Error, Fault};
use roundpen_model::ModelError;
use roundpen_play::RunError;

pub fn raise(error: impl Into<anyhow::Error>) -> PyErr {
    let error = match error.into().downcast() {
        Ok(exception) => return exception,
        Err(error) if error.is::<Invalid>() => return PyValueError::new_err(error.to_string()),
        Err(error) => error,
    };
    let is_models = error.is::<ModelError>()
        || matches!(error.downcast_ref(), Some(RunError::Model(_)))
        || matches!(error.downcast_ref(), Some(BatchError::Model(_)));
    let class = if is_models { "ModelError" } else { "HostError" };
    Python::attach(|py| {
        let errors = py.import("roundpen.errors")?;
        Ok(PyErr::from_value(match (error.downcast_ref(), error.downcast_ref()) {
            (Some(Error::Guest(Fault { kind, message })), _)
            | (_, Some(RunError::Unfit(_, Fault { kind, message }))) => {
                errors.call_method1("fault", (kind.to_string(), message))?
            }
            _ => errors.call_method1(class, (format!("{error:#}"),))?,
        }))
    })
    .unwrap_or_else(|error: PyErr| error)
}

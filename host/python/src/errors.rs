//! Rust's errors as the exceptions of `roundpen.errors`.

use std::fmt::Display;

use pyo3::prelude::*;
use roundpen_arena::{Error, Fault, HostError};
use roundpen_model::ModelError;
use roundpen_play::RunError;

/// What ends a job. It can be made without the GIL.
pub enum Raise {
    Fault(Fault),
    /// The name of an exception's class, and its message.
    Named(&'static str, String),
    Python(PyErr),
}

impl Raise {
    pub fn host(message: impl Display) -> Self {
        Self::Named("HostError", format!("{message:#}"))
    }
}

impl From<Raise> for PyErr {
    fn from(raise: Raise) -> Self {
        Python::attach(|py| {
            let errors = || py.import("roundpen.errors");
            let exception = match raise {
                Raise::Python(error) => return Ok(error),
                Raise::Named(class, message) => errors()?.call_method1(class, (message,))?,
                Raise::Fault(Fault { kind, message }) => {
                    errors()?.call_method1("fault", (kind.to_string(), message))?
                }
            };
            Ok(Self::from_value(exception))
        })
        .unwrap_or_else(|error: Self| error)
    }
}

impl From<PyErr> for Raise {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<HostError> for Raise {
    fn from(error: HostError) -> Self {
        Self::host(error)
    }
}

impl From<Error> for Raise {
    fn from(error: Error) -> Self {
        match error {
            Error::Guest(fault) => Self::Fault(fault),
            Error::Host(error) => error.into(),
        }
    }
}

impl From<ModelError> for Raise {
    fn from(error: ModelError) -> Self {
        Self::Named("ModelError", error.to_string())
    }
}

impl From<RunError> for Raise {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Model(error) => error.into(),
            RunError::Unfit(_, fault) => Self::Fault(fault),
            other => Self::host(other),
        }
    }
}

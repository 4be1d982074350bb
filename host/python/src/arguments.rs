//! Flags and sources on their way in, and JSON on its way out.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Command};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use roundpen_arena::{HostError, Language, Source};
use roundpen_model::Secrets;
use serde::Serialize;

use crate::errors::Raise;

pub fn parse<T: Args>(flags: Vec<OsString>) -> PyResult<T> {
    let matches =
        T::augment_args(Command::new("").no_binary_name(true)).try_get_matches_from(&flags);
    matches.and_then(|it| T::from_arg_matches(&it)).map_err(|error| {
        // The paragraphs after the first are about the command's usage.
        let text = Secrets::of_arguments(&flags).scrub(&error.to_string());
        let complaint = text.split("\n\n").next().unwrap_or_default();
        PyValueError::new_err(complaint.trim_start_matches("error: ").to_owned())
    })
}

/// A file, or a file's name and content.
#[derive(FromPyObject)]
pub enum Code {
    Text(PathBuf, PyBackedBytes),
    File(PathBuf),
}

impl Code {
    pub fn source(self) -> Result<Source, Raise> {
        match self {
            Self::File(path) => Ok(Source::read(path)?),
            Self::Text(name, bytes) => {
                let language = Language::of(&name).ok_or_else(|| {
                    Raise::host(format!("{} does not end in .py, .rs or .wasm", name.display()))
                })?;
                Ok(Source::new(name.to_string_lossy(), language, &*bytes))
            }
        }
    }
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results have only strings for keys")
}

pub fn invalid(error: HostError) -> PyErr {
    PyValueError::new_err(error.to_string())
}

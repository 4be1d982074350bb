//! The games of Gymnasium, PettingZoo and OpenSpiel, by name.

use std::sync::Arc;

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use roundpen_arena::{GameSpec, HostError, Libraries, Listing, NativeGame};

use crate::game::PythonGame;
use crate::supervisor::attach;

pub struct PythonLibraries;

impl Libraries for PythonLibraries {
    fn open(&self, spec: &GameSpec) -> Result<Option<Arc<dyn NativeGame>>, HostError> {
        let name = spec.name.as_str();
        // Spares the other games the wait for the GIL.
        if !name.contains(':') {
            return Ok(None);
        }
        let confined = spec.data.is_some() || spec.limits != GameSpec::new(name).limits;
        let arguments = (name, spec.options.clone(), confined);
        let game: Option<PythonGame> =
            call(name, ("roundpen._hosting", "host_by_name"), arguments, |it| it.extract())?;
        Ok(game.map(|game| Arc::new(game) as _))
    }

    fn listings(&self, library: &str) -> Result<Option<Vec<Listing>>, HostError> {
        let rows: Option<Vec<_>> =
            call(library, ("roundpen._libraries", "listings"), (library,), |it| it.extract())?;
        let listing = |(name, min_players, max_players, refusal)| Listing {
            name,
            min_players,
            max_players,
            refusal,
        };
        Ok(rows.map(|rows| rows.into_iter().map(listing).collect()))
    }
}

/// What the function raises is about `name`: a wrong id or option, or a missing package.
fn call<T>(
    name: &str,
    (module, function): (&str, &str),
    arguments: impl for<'py> PyCallArgs<'py>,
    read: impl FnOnce(Bound<'_, PyAny>) -> PyResult<T>,
) -> Result<T, HostError> {
    attach(|py| {
        let result =
            py.import(module).and_then(|it| it.call_method1(function, arguments)).and_then(read);
        result.map_err(|error| {
            let text = error.to_string();
            HostError::because(name, text.strip_prefix("BadOption: ").unwrap_or(&text))
        })
    })?
}

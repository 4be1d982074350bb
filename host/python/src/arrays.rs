//! Arrays as JSON. Python's encoder would take a third as long as a step of CartPole itself.

use std::io::Write;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList};

/// As many as numpy allows.
const MOST_DIMENSIONS: u32 = 64;

/// The text that `json.dumps` gives for nested lists of numbers. `encode` gets any other value.
#[pyfunction]
pub fn array_json(value: &Bound<'_, PyAny>, encode: &Bound<'_, PyAny>) -> PyResult<String> {
    let mut text = Vec::with_capacity(256);
    write(&mut text, value, encode, 0)?;
    Ok(String::from_utf8(text)?)
}

fn write(
    text: &mut Vec<u8>,
    value: &Bound<'_, PyAny>,
    encode: &Bound<'_, PyAny>,
    depth: u32,
) -> PyResult<()> {
    // Outside this range Python has its own spelling of exponents and of what is not finite.
    let is_plain = |number: &f64| *number == 0.0 || (1e-4..1e15).contains(&number.abs());
    if let Some(number) = value.cast_exact::<PyFloat>().ok().map(|it| it.value()).filter(is_plain) {
        serde_json::to_writer(text, &number).map_err(std::io::Error::from)?;
    } else if let Some(list) = value.cast_exact::<PyList>().ok().filter(|_| depth < MOST_DIMENSIONS)
    {
        text.push(b'[');
        for (at, item) in list.iter().enumerate() {
            if at > 0 {
                text.extend(b", ");
            }
            write(text, &item, encode, depth + 1)?;
        }
        text.push(b']');
    } else if let Ok(truth) = value.cast_exact::<PyBool>() {
        write!(text, "{}", truth.is_true())?;
    } else if let Some(Ok(number)) = value.cast_exact::<PyInt>().ok().map(|it| it.extract::<i64>())
    {
        write!(text, "{number}")?;
    } else {
        text.extend(encode.call1((value,))?.extract::<&str>()?.as_bytes());
    }
    Ok(())
}

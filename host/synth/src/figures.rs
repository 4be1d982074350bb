//! Numbers as prompts give them.

use roundpen_arena::FUEL_PER_SECOND;
use serde::Serialize;

use crate::Difference;

/// A mean with its standard error.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Mean {
    pub value: f64,
    /// None for a single value.
    pub error: Option<f64>,
    pub count: usize,
}

impl Mean {
    pub fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let values = Vec::from_iter(values);
        let (count, error) = (values.len(), Difference::of(&values).map(|it| it.error));
        let value = values.iter().sum::<f64>() / count as f64;
        (count > 0).then_some(Self { value, error, count })
    }
}

pub(crate) fn milliseconds(fuel: u64) -> f64 {
    fuel as f64 * 1000.0 / FUEL_PER_SECOND as f64
}

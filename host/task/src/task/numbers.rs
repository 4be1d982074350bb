//! Numbers as Harbor takes them: also in quotes, and whole ones also with a point.

use std::time::Duration;

use serde::Deserialize;

const YEAR: f64 = 365.0 * 24.0 * 3600.0;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number")]
enum Written {
    Number(f64),
    Text(String),
}

/// Finite, and above 0.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Written")]
pub struct Amount(pub f64);

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "Written")]
pub struct Count(pub u32);

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Written")]
pub struct Seconds(pub Duration);

impl Written {
    /// None if it is negative or no number.
    fn value(self) -> Option<f64> {
        let number = match self {
            Self::Number(number) => Some(number),
            Self::Text(text) => text.trim().parse().ok(),
        };
        number.filter(|it| *it >= 0.0)
    }
}

impl TryFrom<Written> for Amount {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let amount = written.value().filter(|it| it.is_finite() && *it > 0.0);
        amount.map(Self).ok_or("expected a number above 0")
    }
}

impl TryFrom<Written> for Count {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let whole = written.value().filter(|&it| f64::from(it as u32) == it);
        whole.map(|it| Self(it as u32)).ok_or("expected a whole number from 0 to 4294967295")
    }
}

impl TryFrom<Written> for Seconds {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        // The cap keeps sums with the present time from overflowing.
        let duration = written.value().map(|it| Duration::from_secs_f64(it.min(YEAR)));
        duration.map(Self).ok_or("a time must be 0 seconds or more")
    }
}

impl Seconds {
    pub const fn of<const SECONDS: u64>() -> Self {
        Self(Duration::from_secs(SECONDS))
    }
}

/// A size like `2G` or `512m`, in whole megabytes.
pub fn megabytes(size: &str) -> Option<u32> {
    let upper = size.trim().to_uppercase();
    let units = [('G', 1024.0), ('M', 1.0), ('K', 1.0 / 1024.0)];
    units.iter().find_map(|&(unit, factor)| {
        Some((upper.strip_suffix(unit)?.trim().parse::<f64>().ok()? * factor) as u32)
    })
}

//! Values with units or bounds. Each has one parser, for a flag's text and a keyword's JSON alike.

use std::str::FromStr;
use std::time::Duration;

use bytesize::ByteSize;
use roundpen_arena::FUEL_PER_SECOND;
use roundpen_model::Prices;
use serde::de::{Deserialize, Deserializer, Error};
use serde_json::Value;

/// Declares `Name(Inner) = parser, spelling;`, where `spelling` makes text of a keyword's value.
macro_rules! values {
    ($($name:ident($inner:ty) = $parse:expr, $spell:expr;)*) => {$(
        #[derive(Clone, Copy)]
        pub struct $name(pub $inner);

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                $parse(text).map(Self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
                $spell(&Value::deserialize(value)?).parse().map_err(D::Error::custom)
            }
        }
    )*};
}

values! {
    Amount(f64) = amount, word;
    Fuel(u64) = fuel, word;
    Size(u64) = size, word;
    Time(Duration) = time, seconds;
    Timeout(Duration) = timeout, seconds;
    TokenPrices(Prices) = prices, word;
}

fn word(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(word)).join(","),
        other => other.to_string(),
    }
}

fn seconds(value: &Value) -> String {
    value.as_f64().map_or_else(|| word(value), |seconds| format!("{:.0}us", seconds * 1e6))
}

/// Reads a dict for a flag that takes `KEY=VALUE` any number of times.
pub fn pairs<'de, D: Deserializer<'de>>(value: D) -> Result<Vec<(String, String)>, D::Error> {
    match Value::deserialize(value)? {
        Value::Object(dict) => Ok(dict.into_iter().map(|(key, it)| (key, word(&it))).collect()),
        _ => Err(D::Error::custom("expected a dict")),
    }
}

/// As [`pairs`], for a flag that is kept as text. One text may stand in place of the dict.
pub fn words<'de, D: Deserializer<'de>>(value: D) -> Result<Vec<String>, D::Error> {
    Ok(match Value::deserialize(value)? {
        Value::Object(dict) => dict.iter().map(|(key, it)| format!("{key}={}", word(it))).collect(),
        other => vec![word(&other)],
    })
}

/// Reads `KEY=VALUE`.
pub fn pair(text: &str) -> Option<(String, String)> {
    text.split_once('=').map(|(key, value)| (key.trim().into(), value.into()))
}

fn time(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text).map_err(|error| error.to_string())
}

fn timeout(text: &str) -> Result<Duration, String> {
    Some(time(text)?).filter(|it| !it.is_zero()).ok_or("the time must be more than 0".into())
}

fn size(text: &str) -> Result<u64, String> {
    let size = text.parse::<ByteSize>().map_err(|_| "expected a size such as 512MiB or 2GB")?;
    Ok(size.as_u64())
}

fn amount(text: &str) -> Result<f64, String> {
    let amount = text.trim().parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
    amount.ok_or("expected a number such as 2.50, without a currency".into())
}

fn prices(text: &str) -> Result<Prices, String> {
    let amounts = text.split(',').map(amount).collect::<Result<Vec<_>, _>>()?;
    match amounts[..] {
        [input, output] => Ok(Prices::new(input, output)),
        [input, output, cached] => Ok(Prices { cached, ..Prices::new(input, output) }),
        [input, output, cached, cache_write] => Ok(Prices { input, output, cached, cache_write }),
        _ => Err("expected two prices, such as 0.30,2.50, and up to two more for the cache".into()),
    }
}

fn fuel(text: &str) -> Result<u64, String> {
    const SCALES: [(&[char], f64); 4] =
        [(&['k', 'K'], 1e3), (&['M'], 1e6), (&['G', 'B'], 1e9), (&['T'], 1e12)];
    let digits = text.replace('_', "");
    let scaled =
        SCALES.iter().find_map(|(units, scale)| Some((digits.strip_suffix(*units)?, *scale)));
    let (number, scale) = scaled.unwrap_or((&digits, 1.0));
    // Only seconds and their fractions: 5m could as well mean five million.
    let time = || humantime::parse_duration(text).ok().filter(|_| text.ends_with('s'));
    let count = number.parse::<f64>().ok().map(|number| number * scale);
    match count.or_else(|| Some(time()?.as_secs_f64() * FUEL_PER_SECOND as f64)) {
        Some(count) if (1.0..=u64::MAX as f64).contains(&count) => Ok(count.round() as u64),
        _ => Err("expected a positive count such as 5e9 or 500M, or a time such as 250ms".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuel_takes_counts_and_times() {
        for text in ["2500000000", "2_500_000_000", "2.5e9", "2500M", "2.5G", "250ms", "0.25s"] {
            assert_eq!(fuel(text), Ok(2_500_000_000), "{text}");
        }
        for text in ["", "0", "-1", "NaN", "inf", "1e30", "5m", "much"] {
            assert!(fuel(text).is_err(), "{text}");
        }
    }
}

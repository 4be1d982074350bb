//! Parsers for the values of flags.

use std::time::Duration;

use bytesize::ByteSize;
use roundpen_arena::FUEL_PER_SECOND;

pub fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.trim().into(), value.into()))
}

pub fn some_time(text: &str) -> Result<Duration, String> {
    let time = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    if time.is_zero() { Err("the time must be more than 0".into()) } else { Ok(time) }
}

pub fn size(text: &str) -> Result<u64, String> {
    let size = text.parse::<ByteSize>().map_err(|_| "expected a size such as 512MiB or 2GB")?;
    Ok(size.as_u64())
}

pub fn fuel(text: &str) -> Result<u64, String> {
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

//! Limits as flags, with units.

use std::time::Duration;

use bytesize::ByteSize;
use roundpen_arena::{FUEL_PER_SECOND, Limits, Sandbox};

#[derive(clap::Args)]
#[command(next_help_heading = "Limits on the harness")]
pub struct LimitArgs {
    /// Fuel for each call: a count (5e9, 500M) or time on the guest's clock (250ms) [default: 3s]
    #[arg(long, value_name = "F", value_parser = fuel)]
    fuel: Option<u64>,
    /// Memory for each seat, such as 512MiB [default: 256MiB]
    #[arg(long, value_name = "M", value_parser = size)]
    memory: Option<u64>,
    /// Stack, for the game too [default: 8MiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    stack: Option<u64>,
    /// The most that one call may return [default: 1MiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    return_size: Option<u64>,
    /// How much of the last output a failure quotes [default: 2KiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    output_tail: Option<u64>,
    /// Real time for each call, as a backstop to fuel [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
}

impl LimitArgs {
    pub fn limits(&self) -> Limits {
        let default = Limits::default();
        Limits {
            fuel: self.fuel.unwrap_or(default.fuel),
            memory: self.memory.unwrap_or(default.memory),
            return_size: self.return_size.unwrap_or(default.return_size),
            output: self.output_tail.unwrap_or(default.output),
            timeout: self.timeout.unwrap_or(default.timeout),
        }
    }

    pub fn stack(&self) -> u64 {
        self.stack.unwrap_or(Sandbox::DEFAULT_STACK)
    }

    /// The flags that were given, spelled again.
    pub fn words(&self) -> Vec<String> {
        let counts = [
            ("fuel", self.fuel),
            ("memory", self.memory),
            ("stack", self.stack),
            ("return-size", self.return_size),
            ("output-tail", self.output_tail),
        ];
        let counts =
            counts.into_iter().filter_map(|(flag, count)| Some(format!("--{flag}={}", count?)));
        let timeout =
            self.timeout.map(|time| format!("--timeout={}", humantime::format_duration(time)));
        counts.chain(timeout).collect()
    }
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

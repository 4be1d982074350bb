//! Limits as flags, with units.

use std::time::Duration;

use roundpen_arena::{Limits, Sandbox};

use crate::values::{fuel, size};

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

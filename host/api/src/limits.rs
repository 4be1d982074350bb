//! What a harness may use.

use roundpen_arena::{Limits, Sandbox};
use serde::Deserialize;

use crate::values::{Fuel, Size, Time};

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Limits on the harness")]
pub struct LimitOptions {
    /// Fuel for each call: a count (5e9, 500M) or time on the guest's clock (250ms) [default: 3s]
    #[arg(long, value_name = "F")]
    fuel: Option<Fuel>,
    /// Memory for each seat, such as 512MiB [default: 256MiB]
    #[arg(long, value_name = "M")]
    memory: Option<Size>,
    /// Stack, for the game too [default: 8MiB]
    #[arg(long, value_name = "SIZE")]
    stack: Option<Size>,
    /// The most that one call may return [default: 1MiB]
    #[arg(long, value_name = "SIZE")]
    return_size: Option<Size>,
    /// How much of the last output a failure quotes [default: 2KiB]
    #[arg(long, value_name = "SIZE")]
    output_tail: Option<Size>,
    /// Real time for each call, as a backstop to fuel [default: 60s]
    #[arg(long, value_name = "TIME")]
    timeout: Option<Time>,
}

impl LimitOptions {
    pub fn limits(&self) -> Limits {
        let default = Limits::default();
        Limits {
            fuel: self.fuel.map_or(default.fuel, |it| it.0),
            memory: self.memory.map_or(default.memory, |it| it.0),
            return_size: self.return_size.map_or(default.return_size, |it| it.0),
            output: self.output_tail.map_or(default.output, |it| it.0),
            timeout: self.timeout.map_or(default.timeout, |it| it.0),
        }
    }

    pub fn stack(&self) -> u64 {
        self.stack.map_or(Sandbox::DEFAULT_STACK, |it| it.0)
    }

    /// The options that were given, as flags. Runs store these.
    pub(crate) fn words(&self) -> Vec<String> {
        let words = [
            self.fuel.map(|it| format!("--fuel={}", it.0)),
            self.memory.map(|it| format!("--memory={}", it.0)),
            self.stack.map(|it| format!("--stack={}", it.0)),
            self.return_size.map(|it| format!("--return-size={}", it.0)),
            self.output_tail.map(|it| format!("--output-tail={}", it.0)),
            self.timeout.map(|it| format!("--timeout={}", humantime::format_duration(it.0))),
        ];
        words.into_iter().flatten().collect()
    }
}

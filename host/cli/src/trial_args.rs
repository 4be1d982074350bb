//! Where trials run and what the agent may use, as flags.

use std::time::Duration;

use clap::value_parser;
use roundpen_agent::{AgentLimits, Trials};
use roundpen_task::Engine;

use crate::values::some_time;

#[derive(clap::Args)]
#[command(next_help_heading = "Trials")]
pub struct TrialArgs {
    /// What confines commands: auto, bubblewrap, docker or podman
    #[arg(long, default_value_t)]
    pub engine: Engine,
    /// How many trials run at once
    #[arg(long, value_name = "N", default_value_t = 4,
        value_parser = value_parser!(u16).range(1..=Trials::MAX_PARALLEL as i64))]
    pub parallel: u16,
    /// The model's replies in a trial
    #[arg(long, value_name = "N", default_value_t = AgentLimits::default().turns,
        value_parser = value_parser!(u32).range(1..))]
    max_turns: u32,
    /// Time in tools for a trial [default: the task's own limit]
    #[arg(long, value_name = "TIME", value_parser = some_time)]
    agent_timeout: Option<Duration>,
    /// Time for a command, unless the model asks for another [default: 3m]
    #[arg(long, value_name = "TIME", value_parser = some_time)]
    command_timeout: Option<Duration>,
    /// The size of a request, past which old tool output is dropped
    #[arg(long, value_name = "TOKENS", default_value_t = AgentLimits::default().context_tokens,
        value_parser = value_parser!(u32).range(2000..))]
    context: u32,
}

impl TrialArgs {
    pub fn limits(&self) -> AgentLimits {
        AgentLimits {
            turns: self.max_turns,
            time: self.agent_timeout,
            command_time: self.command_timeout.unwrap_or(AgentLimits::default().command_time),
            context_tokens: self.context,
        }
    }
}

//! Where trials run, and what the terminal agent may use in them.

use clap::value_parser;
use roundpen_agent::{AgentLimits, TrialRunner};
use roundpen_arena::{Error, Source};
use roundpen_hooks::AgentHarness;
use roundpen_model::{Model, ModelSpec};
use roundpen_task::{Engine, Environments};
use serde::Deserialize;

use crate::models::ModelOptions;
use crate::values::Timeout;
use crate::{Frontend, Invalid, LimitOptions, Selection};

const LEAST_CONTEXT: u32 = 2000;

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Trials")]
pub struct TrialOptions {
    /// What confines commands: auto, bubblewrap, docker or podman
    #[arg(long, default_value_t)]
    #[serde(skip)]
    engine: Engine,
    /// How many trials run at once
    #[arg(long, value_name = "N", default_value_t = 4,
        value_parser = value_parser!(u16).range(1..=TrialRunner::MAX_PARALLEL as i64))]
    pub(crate) parallel: u16,
    /// The model's replies in a trial
    #[arg(long, value_name = "N", default_value_t = AgentLimits::default().turns)]
    max_turns: u32,
    /// Time in tools for a trial [default: the task's own limit]
    #[arg(long, value_name = "TIME")]
    agent_timeout: Option<Timeout>,
    /// Time for a command, unless the model asks for another [default: 3m]
    #[arg(long, value_name = "TIME")]
    command_timeout: Option<Timeout>,
    /// The size of a request, past which old tool output is dropped
    #[arg(long, value_name = "TOKENS", default_value_t = AgentLimits::default().context_tokens)]
    context: u32,
    /// Let a harness run start-up commands and tools of its own in the task
    #[arg(long)]
    pub(crate) allow_harness_commands: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) models: ModelOptions,
    #[command(flatten)]
    #[serde(flatten)]
    pub limits: LimitOptions,
}

impl TrialOptions {
    pub fn agent_limits(&self) -> Result<AgentLimits, Invalid> {
        if self.max_turns == 0 {
            return Err(Invalid::new("--max-turns must be at least 1"));
        } else if self.context < LEAST_CONTEXT {
            return Err(Invalid(format!("--context must be at least {LEAST_CONTEXT}")));
        }
        let default = AgentLimits::default();
        Ok(AgentLimits {
            turns: self.max_turns,
            time: self.agent_timeout.map(|it| it.0),
            command_time: self.command_timeout.map_or(default.command_time, |it| it.0),
            context_tokens: self.context,
        })
    }

    pub fn open_model(&self, frontend: &dyn Frontend, spec: &ModelSpec) -> anyhow::Result<Model> {
        self.models.check(frontend, [spec])?.open(frontend, spec)
    }

    /// With no source, the default harness.
    pub fn load_harness(
        &self,
        frontend: &dyn Frontend,
        source: Option<&Source>,
    ) -> Result<AgentHarness, Error> {
        let Some(source) = source else { return Ok(AgentHarness::default()) };
        let executor = frontend.executor(self.limits.stack())?;
        let harness = AgentHarness::load(executor.compiler(), source, self.limits.limits())?;
        harness.commands().require_consent(source.name(), self.allow_harness_commands)?;
        Ok(harness)
    }

    /// Settles which tasks this machine can run, before a trial of any is paid for.
    pub fn environments(
        &self,
        frontend: &dyn Frontend,
        owner: &str,
        selection: &mut Selection,
    ) -> anyhow::Result<Environments> {
        let environments = Environments::new(self.engine, owner)?;
        let (mut warning, mut names) = (None, Vec::new());
        selection.sift(|task| {
            let parts = task.and_verifier().map(|part| environments.check(part));
            let found = parts.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().next();
            names.extend(found.map(|_| task.name().to_owned()));
            warning = warning.or(found);
            Ok(())
        });
        selection.settle(frontend)?;
        if let Some(warning) = warning {
            frontend.notes()(&format!("For {}, {warning}.", names.join(", ")));
        }
        Ok(environments)
    }
}

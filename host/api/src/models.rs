//! How to reach a job's models, and how much to spend on them.

use std::num::NonZeroU32;
use std::sync::Arc;

use anyhow::Context;
use roundpen_arena::{Executor, Game, Limits, Plan};
use roundpen_model::{Budget, Ledger, Model, ModelSpec, Settings};
use roundpen_play::{PlayContext, PlayerSpec};
use serde::Deserialize;

use crate::values::{Amount, Time, Timeout, TokenPrices, pair, words};
use crate::{Frontend, Invalid};

// The first three may hold a key. clap's errors quote a value, so `settings` parses them instead.
#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Model settings and budgets")]
pub struct ModelOptions {
    /// The server's address, such as http://localhost:8000/v1 with openai:NAME. With models of
    /// several providers, say whose it is, as in openai=http://localhost:8000/v1; may be repeated
    #[arg(long, value_name = "[PROVIDER=]URL")]
    #[serde(default, deserialize_with = "words")]
    base_url: Vec<String>,
    /// An HTTP header, such as 'X-Team: games'. With models of several providers, say whose it is,
    /// as in 'openai=X-Team: games'; may be repeated
    #[arg(long = "model-header", value_name = "[PROVIDER=]HEADER")]
    #[serde(default, deserialize_with = "words")]
    model_headers: Vec<String>,
    /// Such as temperature=0.2, max_tokens=8000 or reasoning_effort=low; may be repeated
    #[arg(long = "model-option", value_name = "KEY=VALUE")]
    #[serde(default, deserialize_with = "words")]
    model_options: Vec<String>,
    /// How long a server may be silent, or a cmd: program may run [default: 10m]
    #[arg(long, value_name = "TIME")]
    model_timeout: Option<Timeout>,
    /// How often to repeat a call that failed [default: 8, or 2 for cmd:]
    #[arg(long, value_name = "N")]
    retries: Option<u32>,
    /// The most requests to a model at once
    #[arg(long, value_name = "N")]
    max_in_flight: Option<NonZeroU32>,
    /// The most requests to a model in any minute, retries included
    #[arg(long, value_name = "N")]
    max_per_minute: Option<NonZeroU32>,
    /// Start no call after this many, those of a resumed run included
    #[arg(long, value_name = "N")]
    max_calls: Option<u64>,
    /// The same for tokens, sent and received
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// The same for cost
    #[arg(long, value_name = "AMOUNT")]
    max_cost: Option<Amount>,
    /// Start no call after this long, such as 90m
    #[arg(long, value_name = "TIME")]
    max_time: Option<Time>,
    /// The prices of a million tokens sent and received, such as 0.30,2.50. Those of reading and
    /// writing the provider's cache may follow [default: 0.1 and 1.25 times the first]
    #[arg(long, value_name = "IN,OUT[,READ[,WRITE]]")]
    prices: Option<TokenPrices>,
}

/// Settings that have been checked against all of a job's models, and the ledger of their calls.
/// Only [`ModelOptions::check`] makes one, and jobs open models only through it.
#[derive(Clone)]
pub(crate) struct Models {
    settings: Settings,
    pub ledger: Ledger,
}

impl ModelOptions {
    pub(crate) fn check<'a>(
        &self,
        frontend: &dyn Frontend,
        models: impl IntoIterator<Item = &'a ModelSpec>,
    ) -> anyhow::Result<Models> {
        let mut settings = self.settings().map_err(Invalid)?;
        settings.notes = Some(Arc::new(frontend.notes()));
        settings.check_shared_by(models)?;
        let (cost, time) = (self.max_cost.map(|it| it.0), self.max_time.map(|it| it.0));
        let budget = Budget { calls: self.max_calls, tokens: self.max_tokens, cost, time };
        Ok(Models { settings, ledger: Ledger::new(budget) })
    }

    fn settings(&self) -> Result<Settings, String> {
        if self.max_cost.is_some() && self.prices.is_none() {
            return Err("--max-cost needs --prices".into());
        }
        let mut settings = Settings {
            prices: self.prices.map(|it| it.0),
            timeout: self.model_timeout.map(|it| it.0),
            retries: self.retries,
            max_in_flight: self.max_in_flight,
            max_per_minute: self.max_per_minute,
            ..Settings::default()
        };
        for text in &self.base_url {
            match named(text) {
                Some((name, url)) => {
                    let provider = name.parse().map_err(|why| format!("in --base-url, {why}"))?;
                    if settings.base_urls.iter().any(|(it, _)| *it == provider) {
                        return Err(format!("--base-url names two servers for {provider}"));
                    }
                    settings.base_urls.push((provider, url));
                }
                None if self.base_url.len() == 1 => settings.base_url = Some(text.into()),
                None => return Err("write each of several as --base-url PROVIDER=URL".into()),
            }
        }
        for text in &self.model_headers {
            settings.headers.push(text.parse().map_err(|why| format!("in --model-header, {why}"))?);
        }
        for text in &self.model_options {
            settings.options.push(named(text).ok_or("in --model-option, expected KEY=VALUE")?);
        }
        Ok(settings)
    }
}

/// Reads `NAME=VALUE`. An `=` inside a URL or JSON does not count.
fn named(text: &str) -> Option<(String, String)> {
    pair(text).filter(|(name, _)| name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)))
}

impl Models {
    /// Those of `--model-option`, which a resumed run must not change.
    pub fn options(&self) -> &[(String, String)] {
        &self.settings.options
    }

    pub fn open(&self, frontend: &dyn Frontend, spec: &ModelSpec) -> anyhow::Result<Model> {
        Ok(frontend.open_model(spec, &self.settings, &self.ledger)?)
    }

    pub fn context<'a>(
        &self,
        frontend: &dyn Frontend,
        executor: &'a Executor,
        limits: Limits,
    ) -> PlayContext<'a> {
        let Self { settings, ledger } = self.clone();
        let mut context = PlayContext::new(executor, settings, ledger, limits);
        frontend.lend(&mut context);
        context
    }

    /// Opens a player as the plan's opponent.
    pub fn seat(
        &self,
        frontend: &dyn Frontend,
        executor: &Executor,
        opponent: &PlayerSpec,
        game: &Game,
        plan: &mut Plan,
    ) -> anyhow::Result<()> {
        game.require_opponents()?;
        let opened =
            opponent.open(&self.context(frontend, executor, plan.limits), game, "opponent");
        plan.opponent = Some(Arc::new(opened.context("the opponent")?));
        Ok(())
    }
}

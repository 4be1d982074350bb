//! How to reach a model and how much to spend on it, as flags.

use std::num::NonZeroU32;
use std::time::Duration;

use roundpen_model::{Budget, Ledger, Notes, Prices, Settings};

use crate::server_args::ServerArgs;
use crate::terminal;
use crate::values::some_time;

#[derive(clap::Args)]
#[command(next_help_heading = "Model settings and budgets")]
pub struct ModelArgs {
    #[command(flatten)]
    server: ServerArgs,
    /// How long to wait for a reply [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = some_time)]
    model_timeout: Option<Duration>,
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
    #[arg(long, value_name = "AMOUNT", requires = "prices", value_parser = amount)]
    max_cost: Option<f64>,
    /// Start no call after this long, such as 90m
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    max_time: Option<Duration>,
    /// The prices of a million tokens sent and received, such as 0.30,2.50
    #[arg(long, value_name = "IN,OUT", value_parser = prices)]
    prices: Option<Prices>,
}

impl ModelArgs {
    pub fn settings(&self) -> Settings {
        Settings {
            prices: self.prices,
            base_url: self.server.base_url.clone(),
            base_urls: self.server.base_urls.clone(),
            key: None,
            options: self.server.options.clone(),
            timeout: self.model_timeout.unwrap_or(Settings::default().timeout),
            retries: self.retries,
            max_in_flight: self.max_in_flight,
            max_per_minute: self.max_per_minute,
            notes: Some(Notes::new(terminal::note)),
        }
    }

    pub fn ledger(&self) -> Ledger {
        let &Self { max_calls: calls, max_tokens: tokens, max_cost: cost, max_time: time, .. } =
            self;
        Ledger::new(Budget { calls, tokens, cost, time })
    }
}

fn amount(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim().parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
    amount.ok_or("expected a number such as 2.50, without a currency")
}

fn prices(text: &str) -> Result<Prices, &'static str> {
    let (input, output) = text.split_once(',').ok_or("expected two prices, such as 0.30,2.50")?;
    Ok(Prices { input: amount(input)?, output: amount(output)? })
}

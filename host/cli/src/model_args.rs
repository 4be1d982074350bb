//! How to reach a model and how much to spend on it, as flags.

use std::time::Duration;

use roundpen_model::{Budget, Ledger, Prices, Settings};

#[derive(clap::Args)]
#[command(next_help_heading = "Model settings and budgets")]
pub struct ModelArgs {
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
        Settings { prices: self.prices }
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

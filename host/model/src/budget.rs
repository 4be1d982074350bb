//! What calls cost, and when to make no more.

use std::ops::AddAssign;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::ModelError;

/// What one call or many took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Calls that were answered.
    pub calls: u64,
    /// Tokens sent.
    pub input_tokens: u64,
    /// Those of the tokens sent that the provider read from its cache.
    pub cached_tokens: u64,
    /// Those of the tokens sent that the provider wrote to its cache, where it charges for that.
    pub cache_write_tokens: u64,
    /// Tokens received, reasoning included.
    pub output_tokens: u64,
    /// Whether any of the tokens were guessed from the text's length, for want of a count.
    pub estimated: bool,
    /// In the currency of the [`Prices`], and 0 without them.
    pub cost: f64,
}

impl Usage {
    /// Tokens sent and received.
    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    /// From the bytes sent and received, at four to a token.
    pub fn guess(sent: usize, received: usize) -> Self {
        let [input_tokens, output_tokens] = [sent, received].map(|it| it.div_ceil(4) as u64);
        Self { input_tokens, output_tokens, estimated: true, ..Self::default() }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(other.cache_write_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.estimated |= other.estimated;
        self.cost += other.cost;
    }
}

/// What a million tokens cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prices {
    /// Sent.
    pub input: f64,
    /// Received.
    pub output: f64,
    /// Sent, and read from the provider's cache.
    pub cached: f64,
    /// Sent, and written to the provider's cache.
    pub cache_write: f64,
}

impl Prices {
    /// With the usual rates for the cache: a tenth to read, and a quarter more to write.
    pub fn new(input: f64, output: f64) -> Self {
        Self { input, output, cached: input / 10.0, cache_write: input * 1.25 }
    }

    /// The cost of these tokens.
    pub fn of(&self, usage: &Usage) -> f64 {
        let cached = usage.cached_tokens.min(usage.input_tokens);
        let written = usage.cache_write_tokens.min(usage.input_tokens - cached);
        let parts = [
            (usage.input_tokens - cached - written, self.input),
            (cached, self.cached),
            (written, self.cache_write),
            (usage.output_tokens, self.output),
        ];
        parts.iter().map(|&(tokens, price)| tokens as f64 * price).sum::<f64>() / 1e6
    }
}

/// No call starts once one of these is reached. By default there are none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Budget {
    /// Calls.
    pub calls: Option<u64>,
    /// Tokens, sent and received.
    pub tokens: Option<u64>,
    /// Cost, which needs [`Prices`].
    pub cost: Option<f64>,
    /// Real time since the [`Ledger`] was made.
    pub time: Option<Duration>,
}

/// A budget and what has been spent of it. Clones share both, so one can serve several models.
#[derive(Clone, Debug)]
pub struct Ledger {
    budget: Budget,
    opened: Instant,
    account: Arc<Mutex<Account>>,
}

#[derive(Debug, Default)]
struct Account {
    spent: Usage,
    in_flight: u64,
}

impl Ledger {
    /// A ledger with nothing spent.
    pub fn new(budget: Budget) -> Self {
        Self { budget, opened: Instant::now(), account: Arc::default() }
    }

    /// Counts what was spent elsewhere, as before a run was resumed.
    pub fn add(&self, usage: Usage) {
        self.account().spent += usage;
    }

    /// The total so far.
    pub fn spent(&self) -> Usage {
        self.account().spent
    }

    /// The limits.
    pub fn budget(&self) -> Budget {
        self.budget
    }

    /// How many more calls the budgets surely allow, if each takes about this much. None if no
    /// budget tells. A conversation's calls grow, so each is counted as half as much again.
    pub fn calls_left(&self, usage: Usage, time: Duration) -> Option<u64> {
        let (Budget { calls, tokens, cost, .. }, spent) = (self.budget, self.spent());
        let fit = |left: f64, each: f64| (each > 0.0).then(|| (left / (1.5 * each)) as u64);
        let limits = [
            calls.map(|most| most.saturating_sub(spent.calls)),
            tokens.and_then(|it| fit(it as f64 - spent.tokens() as f64, usage.tokens() as f64)),
            cost.and_then(|most| fit(most - spent.cost, usage.cost)),
            self.budget.time.and_then(|_| fit(self.time_left().as_secs_f64(), time.as_secs_f64())),
        ];
        limits.into_iter().flatten().min()
    }

    /// Lets a call start, unless a budget is spent. [`Self::settle`] must follow.
    pub(crate) fn admit(&self) -> Result<(), ModelError> {
        let mut account = self.account();
        if self.budget.calls.is_some_and(|most| account.spent.calls + account.in_flight >= most) {
            return Err(Self::spent_on("calls"));
        }
        self.allows(account.spent)?;
        account.in_flight += 1;
        Ok(())
    }

    /// Whether the tokens, the cost and the time still let a call be sent.
    pub(crate) fn allows(&self, spent: Usage) -> Result<(), ModelError> {
        let reached = [
            ("tokens", self.budget.tokens.is_some_and(|most| spent.tokens() >= most)),
            ("cost", self.budget.cost.is_some_and(|most| spent.cost >= most)),
            ("time", self.time_left().is_zero()),
        ];
        let first = reached.into_iter().find(|(_, reached)| *reached);
        first.map_or(Ok(()), |(what, _)| Err(Self::spent_on(what)))
    }

    pub(crate) fn time_left(&self) -> Duration {
        self.budget.time.map_or(Duration::MAX, |most| most.saturating_sub(self.opened.elapsed()))
    }

    /// When the budget for time is spent, if there is one.
    pub fn deadline(&self) -> Option<Instant> {
        self.opened.checked_add(self.budget.time?)
    }

    /// The error for a budget that is spent, such as that for `time`.
    pub fn spent_on(what: &str) -> ModelError {
        ModelError::Spent(format!("the budget for {what} is spent"))
    }

    pub(crate) fn settle(&self, usage: Usage) {
        let mut account = self.account();
        account.in_flight -= 1;
        account.spent += usage;
    }

    fn account(&self) -> MutexGuard<'_, Account> {
        self.account.lock().expect("no holder panics")
    }
}

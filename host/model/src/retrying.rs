//! Makes a blocking backend of attempts: rate-limited, timed, and repeated while that may help.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use tokio::runtime::{Builder, Runtime};
use tokio::time::sleep;

use crate::attempt::{Attempt, AttemptError, Retry};
use crate::rate_limiter::RateLimiter;
use crate::secrets::Secrets;
use crate::{Backend, Ledger, ModelError, Reply, Request, Settings, Usage};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
const FEW_RETRIES: u32 = 2;
/// The longest wait between retries. Jitter can double it.
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// A server that asks for a longer wait has used up a quota, so the call fails at once.
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(120);

pub struct Retrying<A> {
    name: String,
    attempts: A,
    secrets: Secrets,
    limiter: RateLimiter,
    settings: Settings,
    ledger: Ledger,
    /// The highest retry shown since the last reply, so that parallel calls note an outage once.
    noted: AtomicU32,
    /// Drives sockets, pipes and timers. A call's own future runs on its caller's thread.
    /// Each model has its own, since a fork would leave a global runtime without its thread.
    runtime: OnceLock<Runtime>,
}

impl<A: Attempt> Retrying<A> {
    pub fn new(
        name: &str,
        attempts: A,
        secrets: Secrets,
        settings: &Settings,
        ledger: &Ledger,
    ) -> Self {
        let (limiter, noted, runtime) = (RateLimiter::new(settings), 0.into(), OnceLock::new());
        let (settings, ledger) = (settings.clone(), ledger.clone());
        Self { name: name.into(), attempts, secrets, limiter, settings, ledger, noted, runtime }
    }

    /// Adds the tokens of replies that broke off to `lost`.
    async fn call(&self, request: &Request, lost: &mut Usage) -> Result<Reply, ModelError> {
        let backoff = ExponentialBuilder::new().with_min_delay(A::FIRST_WAIT).with_jitter();
        let mut waits = backoff.with_max_delay(LONGEST_BACKOFF).without_max_times().build();
        let mut retried = 0;
        loop {
            let failure = match self.once(request, *lost).await? {
                Ok(reply) => {
                    self.noted.store(0, Ordering::Relaxed);
                    return Ok(reply);
                }
                Err(failure) => failure,
            };
            *lost += *failure.spent;
            lost.cost = self.settings.prices.map_or(0.0, |prices| prices.of(lost));
            let what = format!("{}: {}", self.name, failure.describe(&self.secrets));
            let give_up = |why: String| Err((failure.kind)(format!("{what}{why}")));
            let usual = if failure.retry == Retry::Briefly { FEW_RETRIES } else { A::RETRIES };
            let retries = self.settings.retries.unwrap_or(usual);
            let asked = match failure.retry {
                Retry::Never => return give_up(String::new()),
                Retry::After(wait) if wait > LONGEST_ASKED_WAIT => {
                    return give_up(format!(" (it asks for a wait of {})", rounded(wait)));
                }
                _ if retries == 0 => return give_up(String::new()),
                _ if retried >= retries => {
                    return give_up(format!(" (tried {} times)", retried + 1));
                }
                Retry::After(wait) => wait,
                Retry::Briefly | Retry::Soon => Duration::ZERO,
            };
            let wait = waits.next().expect("there is no last one").max(asked);
            if wait >= self.ledger.time_left() {
                let why = format!("the budget for time would be spent before a retry of {what}");
                return Err(ModelError::Spent(why));
            }
            retried += 1;
            if let Some(notes) = &self.settings.notes
                && self.noted.fetch_max(retried, Ordering::Relaxed) < retried
            {
                notes(&format!("{what} (retry {retried} of {retries} in {})", rounded(wait)));
            }
            sleep(wait).await;
        }
    }

    async fn once(
        &self,
        request: &Request,
        lost: Usage,
    ) -> Result<Result<Reply, AttemptError>, ModelError> {
        let permit = self.limiter.acquire(self.ledger.time_left()).await;
        let _in_flight = permit.ok_or_else(|| Ledger::spent_on("time"))?;
        let mut spent = self.ledger.spent();
        spent += lost;
        self.ledger.allows(spent)?;
        Ok(self.attempts.attempt(request, self.settings.timeout.unwrap_or(DEFAULT_TIMEOUT)).await)
    }
}

fn rounded(wait: Duration) -> humantime::FormattedDuration {
    let seconds = wait.as_secs_f64().round().clamp(1.0, 1e9);
    humantime::format_duration(Duration::from_secs(seconds as u64))
}

impl<A: Attempt> Backend for Retrying<A> {
    fn ask(&self, request: &Request) -> Result<Reply, ModelError> {
        let runtime = self.runtime.get_or_init(|| {
            let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build();
            runtime.expect("a thread can be started")
        });
        let mut lost = Usage::default();
        let outcome = runtime.block_on(self.call(request, &mut lost));
        let mut reply = outcome.inspect_err(|_| self.ledger.add(lost))?;
        reply.usage += lost;
        self.secrets.scrub_reply(&mut reply);
        Ok(reply)
    }
}

impl<A> Drop for Retrying<A> {
    /// Dropping the runtime would wait for its threads, and so panic in async code.
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

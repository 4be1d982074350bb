//! Caps on requests in flight and per minute.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::time::Duration;

use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep_until, timeout};

use crate::Settings;

const MINUTE: Duration = Duration::from_secs(60);

pub struct RateLimiter {
    in_flight: Semaphore,
    per_minute: Option<NonZeroU32>,
    /// When the latest requests began, as many as a minute may have.
    starts: Mutex<VecDeque<Instant>>,
}

impl RateLimiter {
    pub fn new(settings: &Settings) -> Self {
        let most = settings.max_in_flight.map_or(Semaphore::MAX_PERMITS, |it| it.get() as usize);
        let (in_flight, per_minute) = (Semaphore::new(most), settings.max_per_minute);
        Self { in_flight, per_minute, starts: Mutex::default() }
    }

    /// Waits until a request may start. It is in flight until the result is dropped.
    /// `None`, as soon as that is certain, if the wait is longer than `patience`.
    pub async fn acquire(&self, patience: Duration) -> Option<SemaphorePermit<'_>> {
        timeout(patience, self.wait(patience)).await.ok()?
    }

    async fn wait(&self, patience: Duration) -> Option<SemaphorePermit<'_>> {
        let began = Instant::now();
        let permit = self.in_flight.acquire().await.expect("it is never closed");
        if let Some(most) = self.per_minute {
            let mut starts = self.starts.lock().await;
            if starts.len() == most.get() as usize {
                let free = starts[0] + MINUTE;
                if free.saturating_duration_since(began) >= patience {
                    return None;
                }
                sleep_until(free).await;
                starts.pop_front();
            }
            starts.push_back(Instant::now());
        }
        Some(permit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn no_minute_holds_more_starts_than_the_cap() {
        let settings = Settings { max_per_minute: NonZeroU32::new(2), ..Settings::default() };
        let limiter = RateLimiter::new(&settings);
        let (began, mut seconds) = (Instant::now(), Vec::new());
        for _ in 0..5 {
            drop(limiter.acquire(Duration::MAX).await.unwrap());
            seconds.push(began.elapsed().as_secs());
            tokio::time::sleep(Duration::from_secs(10)).await;
        }
        assert_eq!(seconds, [0, 10, 60, 70, 120]);
    }
}

//! Caps on requests in flight and per minute.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::time::Duration;

use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep_until};

use crate::Settings;

const MINUTE: Duration = Duration::from_secs(60);

pub struct Pace {
    in_flight: Semaphore,
    per_minute: Option<NonZeroU32>,
    /// When the latest requests began, as many as a minute may have.
    starts: Mutex<VecDeque<Instant>>,
}

impl Pace {
    pub fn new(settings: &Settings) -> Self {
        let most = settings.max_in_flight.map_or(Semaphore::MAX_PERMITS, |it| it.get() as usize);
        let (in_flight, per_minute) = (Semaphore::new(most), settings.max_per_minute);
        Self { in_flight, per_minute, starts: Mutex::default() }
    }

    /// Waits until a request may start. It is in flight until the result is dropped.
    pub async fn turn(&self) -> SemaphorePermit<'_> {
        let permit = self.in_flight.acquire().await.expect("it is never closed");
        if let Some(most) = self.per_minute {
            let mut starts = self.starts.lock().await;
            if starts.len() == most.get() as usize {
                sleep_until(starts[0] + MINUTE).await;
                starts.pop_front();
            }
            starts.push_back(Instant::now());
        }
        permit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn no_minute_holds_more_starts_than_the_cap() {
        let pace =
            Pace::new(&Settings { max_per_minute: NonZeroU32::new(2), ..Settings::default() });
        let (began, mut seconds) = (Instant::now(), Vec::new());
        for _ in 0..5 {
            drop(pace.turn().await);
            seconds.push(began.elapsed().as_secs());
            tokio::time::sleep(Duration::from_secs(10)).await;
        }
        assert_eq!(seconds, [0, 10, 60, 70, 120]);
    }
}

//! One-shot calls, sorted by cost so that a cheap one never waits out a whole loop.
//!
//! A call's cost is learnt by trying: it gets little fuel at first, and when that runs out it
//! starts again in the next lane, with more. Each try starts afresh with the same seed, so
//! the answer is that of a single try with all the fuel.

use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};

use prometheus_client::metrics::gauge::Gauge;
use roundpen_arena::{Error, FUEL_PER_SECOND, FaultKind, Harness, HostError, Limits, Player};

use crate::call::{Answer, Call, Episode, Reply};
use crate::refusal::Refusal;
use crate::{Settings, threads};

/// Those after the first, which runs on the front threads.
pub const SLOW_LANES: usize = 2;
const QUICK_FUEL: u64 = FUEL_PER_SECOND / 500;
/// A harness that is slow to load still must not hold a front thread for longer.
const MOST_QUICK_FUEL: u64 = FUEL_PER_SECOND / 50;
const MIDDLE_FUEL: u64 = FUEL_PER_SECOND / 5;

pub struct Job {
    pub call: Call,
    pub episode: Episode,
    pub reply: Reply,
}

/// A job's result, still to be sent.
pub struct Done(Reply, Result<Answer, Refusal>);

impl Done {
    pub fn send(self) {
        // The client may have left.
        let _ = self.0.send(self.1);
    }
}

#[derive(Clone)]
pub struct Lane {
    harness: Harness,
    limits: Limits,
    reuses_instances: bool,
    next: Option<SyncSender<Job>>,
    waiting: Gauge,
}

impl Lane {
    /// Starts the slow lanes' threads, which end when the quick lane that is returned is dropped.
    pub fn start(
        harness: &Harness,
        settings: &Settings,
        fuel_to_load: u64,
        stack: usize,
        waiting: Gauge,
    ) -> Result<Self, HostError> {
        let (limits, reuses_instances) = (settings.limits, settings.reuse_instances);
        let harness = harness.clone();
        let mut lane = Self { harness, limits, reuses_instances, next: None, waiting };
        let quick = fuel_to_load.saturating_mul(2).clamp(QUICK_FUEL, MOST_QUICK_FUEL);
        let earlier: [u64; SLOW_LANES] = [MIDDLE_FUEL, quick];
        for fuel in earlier.into_iter().filter(|fuel| *fuel < limits.fuel) {
            let (sender, jobs) = sync_channel(settings.queue);
            let jobs = Arc::new(Mutex::new(jobs));
            for _ in 0..settings.threads {
                let (lane, jobs) = (lane.clone(), jobs.clone());
                threads::spawn("lane", stack, move || lane.work(&jobs))?;
            }
            lane = Self { limits: Limits { fuel, ..limits }, next: Some(sender), ..lane };
        }
        Ok(lane)
    }

    /// Tries a job. There is no result if it moved on, or if its client has left.
    /// `kept` is the calling thread's own, and starts empty.
    pub fn attempt(&self, job: Job, kept: &mut Option<Player>) -> Option<Done> {
        if job.reply.is_closed() {
            return None;
        }
        let mut player = kept.take().unwrap_or_else(|| Player::new(&self.harness, self.limits));
        let Episode { seed, seat } = job.episode;
        let result = player.start(seed, seat).and_then(|()| job.call.make(&mut player));
        *kept = self.reuses_instances.then_some(player);
        let ran_dry = matches!(&result, Err(Error::Guest(it)) if it.kind == FaultKind::OutOfFuel);
        let Some(next) = self.next.as_ref().filter(|_| ran_dry) else {
            return Some(Done(job.reply, result.map_err(Refusal::Failed)));
        };
        self.waiting.inc();
        let (TrySendError::Full(job) | TrySendError::Disconnected(job)) =
            next.try_send(job).err()?;
        self.waiting.dec();
        Some(Done(job.reply, Err(Refusal::QueueFull)))
    }

    fn work(&self, jobs: &Mutex<Receiver<Job>>) {
        threads::give_way();
        let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
        let mut kept = None;
        while let Some(job) = next() {
            self.waiting.dec();
            self.attempt(job, &mut kept).into_iter().for_each(Done::send);
        }
    }
}

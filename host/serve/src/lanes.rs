//! One-shot calls, sorted by cost so that a cheap one never waits out a whole loop.
//!
//! A call's cost is learnt by trying: it gets little fuel at first, and when that runs out it
//! starts again in the next lane, with more. Each try starts afresh with the same seed, so
//! the answer is that of a single try with all the fuel.
//!
//! The middle lane has more threads than there are cores, so the system shares the cores among
//! its calls. One that needs little then overtakes the loops ahead of it, with no further restart.

use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};

use prometheus_client::metrics::gauge::Gauge;
use roundpen_arena::{Error, FUEL_PER_SECOND, FaultKind, Harness, HostError, Limits, Player};

use crate::call::{Call, EpisodeSeed, Reply, Returned};
use crate::response::ApiError;
use crate::settings::SHARING_THREADS;
use crate::{Settings, threads};

const QUICK_FUEL: u64 = FUEL_PER_SECOND / 500;
/// A harness that is slow to load still must not hold a front thread for longer.
const MOST_QUICK_FUEL: u64 = FUEL_PER_SECOND / 50;
const MIDDLE_FUEL: u64 = FUEL_PER_SECOND / 5;

pub struct OneShot {
    pub call: Call,
    pub episode: EpisodeSeed,
    pub reply: Reply,
}

/// A call's result, still to be sent.
pub struct Finished(Reply, Result<Returned, ApiError>);

impl Finished {
    pub fn send(self) {
        // The client may have left.
        let _ = self.0.send(self.1);
    }
}

#[derive(Clone)]
pub struct Lane {
    harness: Harness,
    limits: Limits,
    /// What each call gets here.
    fuel: u64,
    next: Option<SyncSender<OneShot>>,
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
        let (harness, limits) = (harness.clone(), settings.limits);
        let mut lane = Self { harness, limits, fuel: limits.fuel, next: None, waiting };
        let quick = fuel_to_load.saturating_mul(2).clamp(QUICK_FUEL, MOST_QUICK_FUEL);
        for fuel in [MIDDLE_FUEL, quick].into_iter().filter(|fuel| *fuel < limits.fuel) {
            let sharing = if lane.next.is_some() { SHARING_THREADS } else { 0 };
            let (sender, queue) = sync_channel(settings.queue);
            let queue = Arc::new(Mutex::new(queue));
            for _ in 0..settings.threads + sharing {
                let (lane, queue) = (lane.clone(), queue.clone());
                threads::spawn("lane", stack, move || lane.work(&queue))?;
            }
            lane = Self { fuel, next: Some(sender), ..lane };
        }
        Ok(lane)
    }

    /// The player for one of this lane's threads.
    pub fn player(&self) -> Player {
        Player::new(&self.harness, self.limits).with_fuel(self.fuel)
    }

    /// Tries a call. There is no result if it moved on, or if its client has left.
    pub fn attempt(&self, one_shot: OneShot, player: &mut Player) -> Option<Finished> {
        if one_shot.reply.is_closed() {
            return None;
        }
        let EpisodeSeed { seed, seat } = one_shot.episode;
        let result = player.start(seed, seat).and_then(|()| one_shot.call.make(player));
        // Real time may have run out only because the cores were shared.
        let lacks = [FaultKind::OutOfFuel, FaultKind::Timeout];
        let ran_out = matches!(&result, Err(Error::Guest(it)) if lacks.contains(&it.kind));
        let Some(next) = self.next.as_ref().filter(|_| ran_out) else {
            return Some(Finished(one_shot.reply, result.map_err(ApiError::Failed)));
        };
        self.waiting.inc();
        let (TrySendError::Full(one_shot) | TrySendError::Disconnected(one_shot)) =
            next.try_send(one_shot).err()?;
        self.waiting.dec();
        Some(Finished(one_shot.reply, Err(ApiError::QueueFull)))
    }

    fn work(&self, queue: &Mutex<Receiver<OneShot>>) {
        threads::lower_priority();
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
        let mut player = self.player();
        while let Some(one_shot) = next() {
            self.waiting.dec();
            self.attempt(one_shot, &mut player).into_iter().for_each(Finished::send);
            // Frees what the call allocated. The next call will meet any fault, and report it.
            let _ = player.prepare();
        }
    }
}

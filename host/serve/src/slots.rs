//! Bounds the open connections, so that clients who stall cannot keep others out.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

const MAX_CONNECTIONS: u64 = 4096;
/// For the sandbox, the listener and each thread's runtime.
const FILES_FOR_THE_REST: u64 = 48;
const FILES_FOR_A_THREAD: u64 = 8;
/// A busy client's pause between requests is shorter, so under load newcomers wait their turn.
const STALLED_AFTER: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_millis(20);

/// When a connection began to wait for its client, and its number.
type Since = (Instant, u64);

pub struct Slots {
    permits: Arc<Semaphore>,
    taken: AtomicU64,
    waiting: Mutex<BTreeMap<Since, Arc<Notify>>>,
}

/// One connection's place.
pub struct Slot {
    slots: Arc<Slots>,
    since: Mutex<Since>,
    eviction: Arc<Notify>,
    _permit: OwnedSemaphorePermit,
}

impl Slots {
    /// Raises the process's limit on open files as far as is needed and allowed.
    pub fn new(threads: usize) -> Arc<Self> {
        let reserved = FILES_FOR_THE_REST + FILES_FOR_A_THREAD * threads as u64;
        let (wanted, limit) = (MAX_CONNECTIONS + reserved, getrlimit(Resource::Nofile));
        if limit.current.is_some_and(|it| it < wanted) {
            let current = Some(wanted.min(limit.maximum.unwrap_or(wanted)));
            let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
        }
        let files = getrlimit(Resource::Nofile).current.unwrap_or(wanted);
        let count = files.saturating_sub(reserved).clamp(1, MAX_CONNECTIONS);
        let permits = Arc::new(Semaphore::new(count as usize));
        Arc::new(Self { permits, taken: AtomicU64::new(0), waiting: Mutex::default() })
    }

    /// A free slot, or else that of the connection that has stalled for longest.
    pub async fn take(self: &Arc<Self>) -> Slot {
        let permit = loop {
            if self.permits.available_permits() == 0 {
                self.evict_one();
            }
            let freed = tokio::time::timeout(RETRY, self.permits.clone().acquire_owned());
            if let Ok(Ok(permit)) = freed.await {
                break permit;
            }
        };
        let since = Mutex::new((Instant::now(), self.taken.fetch_add(1, Ordering::Relaxed)));
        let slot = Slot { slots: self.clone(), since, eviction: Arc::default(), _permit: permit };
        slot.begin_waiting();
        slot
    }

    fn evict_one(&self) {
        if let Some(oldest) = lock(&self.waiting).first_entry()
            && oldest.key().0.elapsed() >= STALLED_AFTER
        {
            oldest.remove().notify_one();
        }
    }
}

impl Slot {
    /// Keeps the slot for as long as the server, and not the client, is the one waited for.
    pub async fn hold<T>(&self, work: impl Future<Output = T>) -> T {
        self.end_waiting();
        let done = work.await;
        self.begin_waiting();
        done
    }

    pub async fn evicted(&self) {
        self.eviction.notified().await;
    }

    fn begin_waiting(&self) {
        let mut since = lock(&self.since);
        since.0 = Instant::now();
        lock(&self.slots.waiting).insert(*since, self.eviction.clone());
    }

    fn end_waiting(&self) {
        let since = *lock(&self.since);
        lock(&self.slots.waiting).remove(&since);
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.end_waiting();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}

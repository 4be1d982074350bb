//! Episodes that last over several requests. Each has an instance and a thread to itself.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use roundpen_arena::{Harness, Player};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::call::{Call, EpisodeSeed, Reply, Returned, awaited};
use crate::response::ApiError;
use crate::{Settings, threads};

/// An episode's calls come one after another, so a longer queue would serve nobody.
const QUEUE: usize = 16;

pub struct Sessions {
    harness: Harness,
    settings: Settings,
    stack: usize,
    /// A permit is held until the instance is gone, which may be after its session's end.
    permits: Arc<Semaphore>,
    open: Mutex<HashMap<String, Session>>,
}

struct Session {
    calls: SyncSender<(Call, Reply)>,
    /// Closes once the permit is free.
    freed: oneshot::Receiver<()>,
}

/// The fields are dropped in this order, so the instance is gone before its permit is free.
struct SessionInstance {
    player: Player,
    _permit: OwnedSemaphorePermit,
    _freed: oneshot::Sender<()>,
}

impl Sessions {
    pub fn new(harness: &Harness, settings: &Settings, stack: usize) -> Arc<Self> {
        let permits = Arc::new(Semaphore::new(settings.max_sessions));
        let (harness, settings) = (harness.clone(), settings.clone());
        Arc::new(Self { harness, settings, stack, permits, open: Mutex::default() })
    }

    pub fn count(&self) -> usize {
        self.by_id().len()
    }

    /// Returns the new session's id, once the harness has loaded.
    pub async fn open(self: &Arc<Self>, episode: EpisodeSeed) -> Result<String, ApiError> {
        let full = |_| ApiError::TooManySessions { limit: self.settings.max_sessions };
        let _permit = self.permits.clone().try_acquire_owned().map_err(full)?;
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|it| ApiError::internal("cannot make an id", it))?;
        let id = hex::encode(random);
        let ((calls, inbox), (_freed, freed)) = (sync_channel(QUEUE), oneshot::channel());
        let player = Player::new(&self.harness, self.settings.limits);
        let (sessions, (reply, opened)) = (self.clone(), oneshot::channel());
        let work = move || {
            threads::lower_priority();
            let mut instance = SessionInstance { player, _permit, _freed };
            if let Err(error) = instance.player.start(episode.seed, episode.seat) {
                drop(instance);
                return drop(reply.send(Err(ApiError::Failed(error))));
            }
            sessions.by_id().insert(id.clone(), Session { calls, freed });
            let is_wanted = reply.send(Ok(id.clone())).is_ok();
            let last = is_wanted.then(|| sessions.play(&mut instance.player, &inbox)).flatten();
            // A client that hears of the end must find the session gone and its permit free.
            sessions.by_id().remove(&id);
            drop(instance);
            if let Some((reply, error)) = last {
                let _ = reply.send(Err(error));
            }
        };
        threads::spawn("session", self.stack, work).map_err(|it| ApiError::Failed(it.into()))?;
        awaited(opened).await
    }

    pub async fn call(&self, id: &str, call: Call) -> Result<Returned, ApiError> {
        let (reply, answer) = oneshot::channel();
        let sent = self.by_id().get(id).ok_or(ApiError::NoSession)?.calls.try_send((call, reply));
        if let Err(TrySendError::Full(_)) = sent {
            return Err(ApiError::QueueFull);
        }
        drop(sent);
        answer.await.unwrap_or(Err(ApiError::NoSession))
    }

    /// Returns once the calls before it are answered.
    pub async fn close(&self, id: &str) -> Result<(), ApiError> {
        let Session { calls, freed } = self.by_id().remove(id).ok_or(ApiError::NoSession)?;
        drop(calls);
        let _ = freed.await;
        Ok(())
    }

    /// Answers calls until the session is closed or idle, or returns the call that failed.
    fn play(
        &self,
        player: &mut Player,
        inbox: &Receiver<(Call, Reply)>,
    ) -> Option<(Reply, ApiError)> {
        loop {
            let (call, reply) = inbox.recv_timeout(self.settings.idle).ok()?;
            match call.make(player) {
                Ok(answer) => drop(reply.send(Ok(answer))),
                Err(error) => return Some((reply, ApiError::Failed(error))),
            }
        }
    }

    fn by_id(&self) -> MutexGuard<'_, HashMap<String, Session>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! Episodes that last over several requests. Each has an instance and a thread to itself.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use roundpen_arena::{Harness, Player};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::call::{Answer, Call, Episode, Reply, awaited};
use crate::refusal::Refusal;
use crate::{Settings, threads};

/// An episode's calls come one after another, so a longer queue would serve nobody.
const QUEUE: usize = 16;

pub struct Sessions {
    harness: Harness,
    settings: Settings,
    stack: usize,
    /// A place is held until the instance is gone, which may be after its session's end.
    places: Arc<Semaphore>,
    open: Mutex<HashMap<String, Session>>,
}

struct Session {
    calls: SyncSender<(Call, Reply)>,
    /// Closes once the place is free.
    freed: oneshot::Receiver<()>,
}

/// Dropped in this order.
struct Seated {
    player: Player,
    _place: OwnedSemaphorePermit,
    _freed: oneshot::Sender<()>,
}

impl Sessions {
    pub fn new(harness: &Harness, settings: &Settings, stack: usize) -> Arc<Self> {
        let places = Arc::new(Semaphore::new(settings.max_sessions));
        let (harness, settings) = (harness.clone(), settings.clone());
        Arc::new(Self { harness, settings, stack, places, open: Mutex::default() })
    }

    pub fn count(&self) -> usize {
        self.table().len()
    }

    /// Returns the new session's id, once the harness has loaded.
    pub async fn open(self: &Arc<Self>, episode: Episode) -> Result<String, Refusal> {
        let full = |_| Refusal::TooManySessions { limit: self.settings.max_sessions };
        let _place = self.places.clone().try_acquire_owned().map_err(full)?;
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|it| Refusal::internal("cannot make an id", it))?;
        let id = hex::encode(random);
        let ((calls, inbox), (_freed, freed)) = (sync_channel(QUEUE), oneshot::channel());
        let player = Player::new(&self.harness, self.settings.limits);
        let (sessions, (reply, opened)) = (self.clone(), oneshot::channel());
        let work = move || {
            threads::give_way();
            let mut seated = Seated { player, _place, _freed };
            if let Err(error) = seated.player.start(episode.seed, episode.seat) {
                drop(seated);
                return drop(reply.send(Err(Refusal::Failed(error))));
            }
            sessions.table().insert(id.clone(), Session { calls, freed });
            let is_wanted = reply.send(Ok(id.clone())).is_ok();
            let last = is_wanted.then(|| sessions.play(&mut seated.player, &inbox)).flatten();
            // A client that hears of the end must find the session gone and its place free.
            sessions.table().remove(&id);
            drop(seated);
            if let Some((reply, refusal)) = last {
                let _ = reply.send(Err(refusal));
            }
        };
        threads::spawn("session", self.stack, work).map_err(|it| Refusal::Failed(it.into()))?;
        awaited(opened).await
    }

    pub async fn call(&self, id: &str, call: Call) -> Result<Answer, Refusal> {
        let (reply, answer) = oneshot::channel();
        let sent = self.table().get(id).ok_or(Refusal::NoSession)?.calls.try_send((call, reply));
        if let Err(TrySendError::Full(_)) = sent {
            return Err(Refusal::QueueFull);
        }
        drop(sent);
        answer.await.unwrap_or(Err(Refusal::NoSession))
    }

    /// Returns once the calls before it are answered.
    pub async fn close(&self, id: &str) -> Result<(), Refusal> {
        let Session { calls, freed } = self.table().remove(id).ok_or(Refusal::NoSession)?;
        drop(calls);
        let _ = freed.await;
        Ok(())
    }

    /// Answers calls until the session is closed or idle, or returns the call that failed.
    fn play(
        &self,
        player: &mut Player,
        inbox: &Receiver<(Call, Reply)>,
    ) -> Option<(Reply, Refusal)> {
        loop {
            let (call, reply) = inbox.recv_timeout(self.settings.idle).ok()?;
            match call.make(player) {
                Ok(answer) => drop(reply.send(Ok(answer))),
                Err(error) => return Some((reply, Refusal::Failed(error))),
            }
        }
    }

    fn table(&self) -> MutexGuard<'_, HashMap<String, Session>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

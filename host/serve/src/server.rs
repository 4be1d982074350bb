use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use roundpen_arena::{Error, Executor, HostError, Mode, Player, Source};
use tokio::runtime::Runtime;
use tokio::sync::{mpsc, watch};

use crate::api::Shared;
use crate::front::{self, Connection};
use crate::lanes::Lane;
use crate::metrics::Metrics;
use crate::sessions::Sessions;
use crate::slots::Slots;
use crate::{Settings, threads};

/// The pause after a failed accept, as when the process has no file descriptor left.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(20);

/// A harness that loads, and a port that is open for it.
pub struct Server {
    listener: TcpListener,
    shared: Arc<Shared>,
    quick_lane: Lane,
    stack: usize,
    stop: watch::Sender<bool>,
}

impl Server {
    /// Loads the harness once, so that a broken one is never served, and opens the port.
    pub fn bind(executor: &Executor, source: &Source, settings: Settings) -> Result<Self, Error> {
        settings.validate()?;
        let sandbox = executor.compiler().sandbox();
        let (room, needed) = (sandbox.capacity(), settings.instances());
        if room < needed {
            let message = format!("the sandbox holds {room} instances, and {needed} are needed");
            return Err(HostError::new(message).into());
        }
        let harness = executor.harness(source)?;
        let mut player = Player::new(&harness, settings.limits);
        player.start(0, 0)?;
        let functions = player.function_names();
        if functions.is_empty() {
            player.require(Mode::Verifier)?;
        }
        let address = settings.address;
        let listener = TcpListener::bind(address)
            .map_err(|error| HostError::because(format!("cannot listen on {address}"), error))?;
        let (stack, metrics) = (sandbox.thread_stack(), Metrics::new());
        let to_load = player.fuel().most_in_a_call;
        let quick_lane = Lane::start(&harness, &settings, to_load, stack, metrics.waiting.clone())?;
        let (name, sessions) = (source.name().into(), Sessions::new(&harness, &settings, stack));
        let shared = Arc::new(Shared { name, functions, settings, sessions, metrics });
        Ok(Self { listener, shared, quick_lane, stack, stop: watch::Sender::new(false) })
    }

    /// Where it listens, with the port that the system chose for port 0.
    pub fn address(&self) -> SocketAddr {
        self.listener.local_addr().expect("it is bound")
    }

    /// Closes the port from another thread. Requests that have arrived get [`Settings::grace`].
    pub fn stopper(&self) -> impl Fn() + Send + use<> {
        let stop = self.stop.clone();
        move || _ = stop.send_replace(true)
    }

    /// Serves until it is stopped. It blocks, so call it outside async code.
    /// The threads of sessions that are still open end when they have been idle.
    pub fn run(self) -> Result<(), HostError> {
        let (mut fronts, mut threads) = (Vec::new(), Vec::new());
        for _ in 0..self.shared.settings.threads {
            let (runtime, (front, connections)) = (runtime()?, mpsc::unbounded_channel());
            let (shared, lane) = (self.shared.clone(), self.quick_lane.clone());
            let stopping = self.stop.subscribe();
            let work = move || front::run(&runtime, shared, &lane, connections, stopping);
            threads.push(threads::spawn("front", self.stack, work)?);
            fronts.push(front);
        }
        let mut stopping = self.stop.subscribe();
        let accepted = runtime()?.block_on(async {
            tokio::select! {
                failed = accept(self.listener, fronts) => failed,
                _ = stopping.wait_for(|stopping| *stopping) => Ok(()),
            }
        });
        self.stop.send_replace(true);
        for thread in threads {
            thread.join().map_err(|_| HostError::new("a thread of the server panicked"))?;
        }
        accepted.map_err(|error| HostError::because("cannot accept connections", error))
    }
}

fn runtime() -> Result<Runtime, HostError> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| HostError::because("cannot start the server", error))
}

/// Deals connections out in turn. Left to accept for themselves, one thread would take a burst.
async fn accept(
    listener: TcpListener,
    fronts: Vec<mpsc::UnboundedSender<Connection>>,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    let slots = Slots::new(fronts.len());
    for front in fronts.iter().cycle() {
        let accepted = listener.accept().await.and_then(|(stream, _)| {
            stream.set_nodelay(true)?;
            stream.into_std()
        });
        match accepted {
            Ok(stream) => front
                .send(Connection { stream, slot: slots.take().await })
                .map_err(|_| io::Error::other("a thread has ended"))?,
            Err(_) => tokio::time::sleep(PAUSE_AFTER_ERROR).await,
        }
    }
    Ok(())
}

//! A thread that owns connections, and makes their short calls itself.
//!
//! Handing a call to another thread would cost as much as making it. So the thread has a runtime
//! of its own, and steps out of it to call the guest.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::response::IntoResponse;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tokio::runtime::Runtime;
use tokio::sync::{mpsc, watch};
use tower_service::Service;

use crate::api::{self, READ_TIME, Shared};
use crate::auth;
use crate::lanes::{Finished, Lane};
use crate::slots::Slot;

/// How long calls are made before the connections get their turn.
const TURN: Duration = Duration::from_millis(1);

pub struct Connection {
    pub stream: std::net::TcpStream,
    pub slot: Slot,
}

/// Returns when no connection is left and no more can come.
pub fn run(
    runtime: &Runtime,
    shared: Arc<Shared>,
    lane: &Lane,
    mut connections: mpsc::UnboundedReceiver<Connection>,
    stopping: watch::Receiver<bool>,
) {
    let (quick_lane, mut queue) = mpsc::channel(shared.settings.queue);
    let router = api::router(shared.clone(), quick_lane);
    runtime.spawn(async move {
        while let Some(connection) = connections.recv().await {
            tokio::spawn(serve_connection(
                connection,
                router.clone(),
                shared.clone(),
                stopping.clone(),
            ));
        }
    });
    let (mut finished, mut player) = (Vec::new(), lane.player());
    loop {
        let waiting = runtime.block_on(async {
            // Results are sent in the runtime. From outside, each would take a system call.
            finished.drain(..).for_each(Finished::send);
            tokio::task::yield_now().await;
            queue.try_recv().ok()
        });
        let next = waiting.or_else(|| {
            // If this fails, the next call meets the same fault and reports it.
            let _ = player.prepare();
            runtime.block_on(queue.recv())
        });
        let Some(first) = next else { return };
        let started = Instant::now();
        finished.extend(lane.attempt(first, &mut player));
        while started.elapsed() < TURN
            && let Ok(one_shot) = queue.try_recv()
        {
            finished.extend(lane.attempt(one_shot, &mut player));
        }
    }
}

async fn serve_connection(
    connection: Connection,
    router: Router,
    shared: Arc<Shared>,
    mut stopping: watch::Receiver<bool>,
) {
    let Connection { stream, slot } = connection;
    let Ok(stream) = TcpStream::from_std(stream) else { return };
    let (shared, router, slot) = (&*shared, &router, &slot);
    let service = service_fn(move |request| async move {
        let started = Instant::now();
        let received = async {
            auth::admit(shared.settings.token.as_ref(), &request)?;
            api::receive(request, shared.settings.max_body).await
        };
        let response = match received.await {
            Ok(request) => slot.hold(router.clone().call(request)).await?,
            Err(error) => error.into_response(),
        };
        shared.metrics.request(response.status(), started.elapsed());
        Ok::<_, Infallible>(response)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(READ_TIME).writev(false);
    let mut serving = pin!(http.serve_connection(TokioIo::new(stream), service));
    // A connection's error is its client's business.
    tokio::select! {
        biased;
        _ = serving.as_mut() => return,
        () = slot.evicted() => return,
        _ = stopping.wait_for(|stopping| *stopping) => {}
    }
    serving.as_mut().graceful_shutdown();
    let _ = tokio::time::timeout(shared.settings.grace, serving).await;
}

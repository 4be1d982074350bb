//! What Prometheus reads. No label comes from a client or a guest.

use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use roundpen_arena::Error;

use crate::call::Function;
use crate::response::ApiError;

type CountsBy<Value> = Family<[(&'static str, Value); 1], Counter>;

pub struct Metrics {
    registry: Registry,
    requests: CountsBy<u16>,
    seconds: Histogram,
    calls: CountsBy<&'static str>,
    faults: CountsBy<String>,
    sessions: Gauge,
    pub waiting: Gauge,
}

impl Metrics {
    pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

    pub fn new() -> Self {
        let (requests, calls, faults) = (Family::default(), Family::default(), Family::default());
        let (sessions, waiting) = (Gauge::default(), Gauge::default());
        let seconds = Histogram::new(exponential_buckets(1e-4, 4.0, 10));
        let mut registry = Registry::with_prefix("roundpen");
        registry.register("requests", "Requests answered, by status", requests.clone());
        registry.register("request_seconds", "Time from request to answer", seconds.clone());
        registry.register("calls", "Calls that the harness answered, by function", calls.clone());
        registry.register("faults", "The harness's faults, by kind", faults.clone());
        registry.register("sessions", "Open sessions", sessions.clone());
        registry.register("waiting_calls", "Long one-shot calls in a queue", waiting.clone());
        Self { registry, requests, seconds, calls, faults, sessions, waiting }
    }

    pub fn request(&self, status: StatusCode, time: Duration) {
        self.requests.get_or_create(&[("status", status.as_u16())]).inc();
        self.seconds.observe(time.as_secs_f64());
    }

    pub fn call(&self, function: Function) {
        self.calls.get_or_create(&[("function", function.name())]).inc();
    }

    pub fn error(&self, error: &ApiError) {
        if let ApiError::Failed(Error::Guest(fault)) = error {
            self.faults.get_or_create(&[("kind", fault.kind.to_string())]).inc();
        }
    }

    pub fn text(&self, sessions: usize) -> String {
        self.sessions.set(sessions as i64);
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("a string takes any text");
        text
    }
}

//! Budgets and caps.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use roundpen_model::ModelError::{Refused, Spent};
use roundpen_model::{Budget, Model, Prices, Settings};

use super::{assert_fails, at, hello, open, open_within};
use crate::server::{Response, Server};

/// How many of so many calls at once are answered.
fn answered(model: &Model, calls: usize) -> usize {
    let clones = vec![model.clone(); calls].into_iter();
    let threads: Vec<_> = clones.map(|model| thread::spawn(move || model.ask(&hello()))).collect();
    threads.into_iter().flat_map(|thread| thread.join().unwrap()).count()
}

#[test]
fn no_call_starts_once_a_budget_is_spent() {
    let none = Budget::default();
    for (budget, what, calls) in [
        (Budget { calls: Some(2), ..none }, "calls", 2),
        (Budget { tokens: Some(31), ..none }, "tokens", 3),
        (Budget { cost: Some(0.05), ..none }, "cost", 2),
        (Budget { time: Some(Duration::ZERO), ..none }, "time", 0),
    ] {
        let server = Server::giving([Response::says("Hi")]);
        let prices = Some(Prices::new(1000.0, 4000.0));
        let model = open_within("openai:m", &Settings { prices, ..at(&server) }, budget).unwrap();
        for _ in 0..calls {
            assert_eq!(model.ask(&hello()).unwrap().usage.cost, 0.03);
        }
        assert_fails(model.ask(&hello()), Spent, what);
        assert_eq!(server.received().len(), calls);
    }
}

#[test]
fn calls_at_once_cannot_overdraw_the_budget_for_calls() {
    let server = Server::giving([Response::says("Hi")]);
    let budget = Budget { calls: Some(3), ..Budget::default() };
    assert_eq!(answered(&open_within("openai:m", &at(&server), budget).unwrap(), 12), 3);
    assert_eq!(server.received().len(), 3);
}

#[test]
fn a_budget_for_cost_needs_prices() {
    let budget = Budget { cost: Some(1.0), ..Budget::default() };
    assert_fails(open_within("cmd:cat", &Settings::default(), budget), Refused, "needs prices");
}

#[test]
fn a_retry_that_would_come_after_the_budget_for_time_is_not_waited_for() {
    let server = Server::giving([Response::error(429, "Slow down").header("retry-after", "100")]);
    let budget = Budget { time: Some(Duration::from_secs(90)), ..Budget::default() };
    let model = open_within("openai:m", &at(&server), budget).unwrap();
    assert_fails(model.ask(&hello()), Spent, "Slow down");
}

#[test]
fn clones_share_the_cap_on_requests_in_flight_and_fill_it() {
    let (most, now, pair) = (Arc::new(AtomicUsize::new(0)), AtomicUsize::new(0), Barrier::new(2));
    let seen = most.clone();
    let server = Server::new(move |_, _| {
        seen.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
        pair.wait();
        thread::sleep(Duration::from_millis(50));
        now.fetch_sub(1, SeqCst);
        Response::says("Hi")
    });
    let settings = Settings { max_in_flight: NonZeroU32::new(2), ..at(&server) };
    assert_eq!(answered(&open("openai:m", &settings).unwrap(), 8), 8);
    assert_eq!(most.load(SeqCst), 2);
}

#[test]
fn retries_count_towards_the_cap_per_minute_and_its_wait_ends_with_the_time() {
    let server = Server::giving([Response::error(500, "Oops"), Response::says("Hi")]);
    let settings = Settings { max_per_minute: NonZeroU32::new(2), ..at(&server) };
    let budget = Budget { time: Some(Duration::from_secs(30)), ..Budget::default() };
    let model = open_within("openai:m", &settings, budget).unwrap();
    model.ask(&hello()).unwrap();
    assert_fails(model.ask(&hello()), Spent, "time");
    assert_eq!(server.received().len(), 2);
}

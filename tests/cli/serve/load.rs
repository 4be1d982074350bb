//! Many requests at once, some of them ruinous.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process, setrlimit};
use serde_json::json;

use super::RUST;
use super::client::{Answer, HARNESSES, Served, eventually};
use crate::support::{Ran, Scratch};

const LOOP: &str = r#"{"board": "loop"}"#;
const ENDLESS: &str = "--fuel 1000s --timeout 1000s";

fn resident_mib(served: &Served) -> u64 {
    let ran =
        Ran::of(Command::new("ps").args(["-o", "rss=", "-p", &served.child.id().to_string()]));
    ran.stdout.trim().parse::<u64>().unwrap() >> 10
}

/// Eight clients send 200 requests, and every tenth loops or takes all the memory that it can.
fn wave(served: &Served, expected: &[String]) {
    std::thread::scope(|scope| {
        for client in 0..8 {
            scope.spawn(move || {
                for number in (client..200).step_by(8) {
                    let seed = number % expected.len();
                    let ask =
                        |board| served.post("/v1/policy", json!({ "board": board, "seed": seed }));
                    match number % 20 {
                        3 => ask("loop").assert_error(422, "out-of-fuel"),
                        13 => ask("hog").assert_error(422, "out-of-memory"),
                        _ => assert_eq!(ask("good").action(), expected[seed]),
                    }
                }
            });
        }
    });
}

#[test]
fn one_ruinous_request_in_ten_harms_no_other_and_memory_stays_flat() {
    for harness in HARNESSES {
        let served = Served::new(harness, "--fuel 30ms --memory 64MiB --threads 2");
        let alone = |seed| served.post("/v1/policy", json!({ "board": "good", "seed": seed }));
        let expected: Vec<_> = (0..7).map(|seed| alone(seed).action()).collect();
        wave(&served, &expected);
        let warm = resident_mib(&served);
        (0..4).for_each(|_| wave(&served, &expected));
        // Those waves took over 1 GiB. Each of four threads' slots in the pool may keep 8 MiB.
        let after = resident_mib(&served);
        assert!(after <= warm + 40, "{warm} MiB grew to {after} MiB");
        served.await_metric("roundpen_faults_total{kind=\"out-of-memory\"} 50");
    }
}

#[test]
fn loops_fill_their_own_queue_and_good_requests_pass_them() {
    let served = Served::new(RUST, &format!("--threads 1 --queue 1 {ENDLESS}"));
    // One runs and one waits in the last lane, and nothing takes them out. So of three, one is refused.
    let loops = [(); 3].map(|()| {
        let stream = served.begin_with("POST /v1/policy", "Host: localhost", LOOP);
        stream.set_nonblocking(true).unwrap();
        stream
    });
    let answered = || loops.iter().find(|stream| stream.peek(&mut [0]).is_ok());
    eventually(|| answered().is_some());
    let refused = answered().unwrap().try_clone().unwrap();
    refused.set_nonblocking(false).unwrap();
    Answer::read(refused).assert_error(429, "queue-full");
    for _ in 0..20 {
        assert!(served.post("/v1/policy", json!({ "board": "a" })).action().starts_with("a 1 "));
    }
}

#[test]
fn a_call_of_middling_cost_is_answered_before_the_loops_ahead_of_it() {
    // Were the loops taken in turn, most would have burnt this fuel before the call's turn came.
    let served = Served::new(RUST, "--threads 1 --fuel 201ms");
    let loops = [(); 4].map(|()| served.begin_with("POST /v1/policy", "Host: localhost", LOOP));
    for board in ["cheap", "middling"] {
        assert!(served.post("/v1/policy", json!({ "board": board })).action().starts_with(board));
    }
    let metrics = served.send("GET /metrics", "").text;
    assert!(!metrics.contains("out-of-fuel"), "{metrics}");
    loops.into_iter().for_each(|it| Answer::read(it).assert_error(422, "out-of-fuel"));
}

#[test]
fn a_shutdown_answers_what_has_arrived_and_outlasts_no_loop() {
    for (body, flags, is_answered) in
        [(r#"{"board": "a"}"#, "--grace 60s", true), (LOOP, "--grace 100ms", false)]
    {
        let mut served = Served::new(RUST, &format!("{flags} {ENDLESS}"));
        served.session(json!({}));
        let head =
            format!("Host: localhost\r\nExpect: 100-continue\r\nContent-Length: {}", body.len());
        let mut stream = served.begin("POST /v1/policy", &format!("{head}\r\n\r\n"));
        let mut go_on = *b"HTTP/1.1 100 Continue\r\n\r\n";
        stream.read_exact(&mut go_on).unwrap();
        kill_process(Pid::from_child(&served.child), Signal::TERM).unwrap();
        eventually(|| TcpStream::connect(&served.address).is_err());
        let sent = stream.write_all(body.as_bytes());
        if is_answered {
            sent.unwrap();
            assert!(Answer::read(stream).action().starts_with("a 1 "));
        }
        assert_eq!(served.child.wait().unwrap().code(), Some(0));
    }
}

#[test]
fn stalled_connections_give_way_to_new_ones_and_a_call_under_way_does_not() {
    let files = getrlimit(Resource::Nofile);
    let current = files.current.max(Some(2048));
    setrlimit(Resource::Nofile, Rlimit { current, ..files }).unwrap();
    let line = format!("ulimit -n 1024 && exec roundpen serve h.rs --threads 2 {ENDLESS}");
    let served = Served::started_by(Scratch::with(RUST.0, RUST.1), &line);
    let mut under_way = served.begin_with("POST /v1/policy", "Host: localhost", LOOP);
    let head = "POST /v1/policy HTTP/1.1\r\nHost: localhost\r\n";
    for sent in ["", head, &format!("{head}Content-Length: 9\r\n\r\n{{")] {
        let stall = |_| {
            let mut stream = TcpStream::connect(&served.address).unwrap();
            stream.write_all(sent.as_bytes()).unwrap();
            stream
        };
        let mut stalled: Vec<_> = (0..1100).map(stall).collect();
        assert_eq!(served.send("GET /health", "").status, 200);
        assert!(served.post("/v1/policy", json!({ "board": "a" })).action().starts_with("a 1 "));
        // Had the answers come only after the timeout of 30 s, these would be closed.
        for open in [&mut stalled[800], &mut under_way] {
            open.set_read_timeout(Some(Duration::from_millis(50))).unwrap();
            assert_eq!(open.read(&mut [0]).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
        }
    }
}

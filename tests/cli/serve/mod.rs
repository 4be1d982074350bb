//! `roundpen serve`, on loopback.

mod client;
mod load;

use client::{Answer, HARNESSES, Served};
use serde_json::{Value, json};

use crate::support::Scratch;

const RUST: (&str, &str) = HARNESSES[1];

#[test]
fn one_shot_calls_share_nothing_and_sessions_keep_their_state() {
    for harness in HARNESSES {
        let served = Served::new(harness, "");
        let policy = |seed: u64| served.post("/v1/policy", json!({ "board": "é", "seed": seed }));
        let first = policy(7).action();
        assert!(first.starts_with("é 1 "), "{first}");
        assert_eq!(policy(7).action(), first);
        assert_ne!(policy(8).action(), first);
        let verdict = served.post("/v1/is_legal_action", json!({ "board": "ab", "action": "c" }));
        assert_eq!(verdict.json(), json!({ "legal": false }));
        let list = served.post("/v1/legal_actions", json!({ "board": "ab" }));
        assert_eq!(list.json(), json!({ "actions": ["a", "b"] }));

        let [one, other] = [(); 2].map(|()| served.session(json!({ "seed": 7 })));
        let play =
            |at: &str, board| served.post(&format!("{at}/policy"), json!({ "board": board }));
        assert_eq!(play(&one, "é").action(), first);
        assert!(play(&one, "é").action().starts_with("é 2 "));
        let fault = play(&one, "raise");
        fault.assert_error(422, "exception");
        assert!(fault.text.contains("as asked") && fault.json()["error"]["blame"] == "harness");
        play(&one, "é").assert_error(404, "no-session");
        assert_eq!(play(&other, "é").action(), first);
        served.await_metric("roundpen_faults_total{kind=\"exception\"} 1");
        served.await_metric("roundpen_sessions 1");

        // It takes all three lanes to find enough fuel.
        let slow = served.post("/v1/policy", json!({ "board": "slow", "seed": 7 }));
        assert_eq!(slow.action(), first.replace('é', "slow"));
    }
}

#[test]
fn a_numpy_harness_draws_from_each_requests_seed() {
    let source = "import numpy as np\ndef policy(_): return str(np.random.random())";
    let served = Served::new(("h.py", source), "--threads 1");
    let policy = |seed: u64| served.post("/v1/policy", json!({ "board": "", "seed": seed }));
    let [first, other, again] = [7, 8, 7].map(|seed| policy(seed).action());
    assert!(first == again && first != other, "{first}, {other}, {again}");
}

#[test]
fn a_threads_instance_forgets_each_request_and_outlives_faults() {
    for harness in HARNESSES {
        let served = Served::new(harness, "--threads 1");
        for board in ["a", "b", "raise", "c", "hog", "d", "slow", "e"].repeat(3) {
            let answer = served.post("/v1/policy", json!({ "board": board }));
            match board {
                "raise" => answer.assert_error(422, "exception"),
                "hog" => answer.assert_error(422, "out-of-memory"),
                _ => assert!(answer.action().starts_with(&format!("{board} 1 ")), "{answer:?}"),
            }
        }
    }
}

#[test]
fn a_session_plays_the_moves_of_the_same_seed_and_seat_in_eval() {
    let (file, scratch) = ("examples/harnesses/tic_tac_toe.py", Scratch::new());
    let flags = "--game tic-tac-toe --mode policy --episodes 1 --seed 3 --replay 3";
    let moves = scratch.eval(&format!("{file} {flags}"))["episode_details"][0]["moves"].take();
    let served = Served::in_folder(scratch, file);
    let seats = [0, 1].map(|seat| served.session(json!({ "seed": 3, "seat": seat })));
    assert!(moves.as_array().unwrap().len() >= 5);
    for (turn, seat) in moves.as_array().unwrap().iter().zip(seats.iter().cycle()) {
        let answer =
            served.post(&format!("{seat}/policy"), json!({ "board": turn["observation"] }));
        assert_eq!(answer.action(), turn["action"]);
    }
}

#[test]
fn bad_requests_get_errors_that_name_the_cause() {
    let served = Served::new(RUST, "--max-body 100B");
    for body in
        ["", "{", r#"{"board": 1}"#, r#"{"board": "", "sede": 1}"#, r#"{"board": "", "seat": 64}"#]
    {
        served.send("POST /v1/policy", body).assert_error(400, "bad-request");
    }
    for body in ["[]", r#"{"seed": null}"#, r#"{"seed": 0.5}"#, r#"{"seed": 1e17}"#] {
        served.send("POST /v1/sessions", body).assert_error(400, "bad-request");
    }
    let seeded = |seed| served.post("/v1/policy", json!({ "board": "", "seed": seed })).action();
    assert_eq!(seeded(json!(7.0)), seeded(json!(7)));
    served.send("DELETE /v1/sessions/%FF", "").assert_error(404, "no-session");
    served.send("POST /v1/is_legal_action", r#"{"board": ""}"#).assert_error(400, "bad-request");
    served.send("POST /v1/propose_action", r#"{"board": ""}"#).assert_error(501, "no-function");
    served.send("GET /v1/policy", "").assert_error(405, "wrong-method");
    served.send("GET /", "").assert_error(404, "no-route");

    let body = |bytes: usize| format!("\u{feff}{{\"board\": \"{}\"}}", "x".repeat(bytes - 16));
    assert_eq!(served.send("POST /v1/policy", &body(100)).status, 200);
    served.send("POST /v1/policy", &body(101)).assert_error(413, "too-large");
    let chunked = format!("Transfer-Encoding: chunked\r\n\r\n65\r\n{}\r\n0\r\n\r\n", body(101));
    for rest in [&*chunked, "Content-Length: 99999999999\r\n\r\n"] {
        let stream = served.begin("POST /v1/policy", &format!("Host: localhost\r\n{rest}"));
        Answer::read(stream).assert_error(413, "too-large");
    }
}

#[test]
fn sessions_are_limited_in_number_and_idle_time() {
    let served = Served::new(RUST, "--max-sessions 150");
    let sessions: Vec<_> = (0..150).map(|_| served.session(json!({}))).collect();
    served.send("POST /v1/sessions", "").assert_error(429, "too-many-sessions");
    assert_eq!(served.send("POST /v1/policy", r#"{"board": ""}"#).status, 200);
    assert_eq!(served.send(&format!("DELETE {}", sessions[0]), "").status, 204);
    served.session(json!({}));

    let served = Served::new(RUST, "--idle 50ms");
    let session = served.session(json!({}));
    served.await_metric("roundpen_sessions 0");
    served.send(&format!("DELETE {session}"), "").assert_error(404, "no-session");
}

#[test]
fn web_pages_are_refused_and_a_token_is_needed_beyond_loopback() {
    let status = |served: &Served, route, headers: &str| {
        Answer::read(served.begin_with(route, headers, "")).status
    };
    let open = Served::new(RUST, "");
    for (headers, wanted) in [
        ("Host: localhost:1", 200),
        ("Host: [::1]:1", 200),
        ("Host: localhost.example", 403),
        ("Host: localhost\r\nOrigin: null", 403),
    ] {
        assert_eq!(status(&open, "GET /v1/harness", headers), wanted, "{headers}");
    }

    let scratch = Scratch::with(RUST.0, RUST.1);
    // The file does not exist, so no port would open even if the check were broken.
    let beyond = "env -u ROUNDPEN_TOKEN roundpen serve none.rs --host 0.0.0.0";
    scratch.run(beyond).assert_refused("takes a token");
    scratch.run("ROUNDPEN_TOKEN=short roundpen serve none.rs").assert_refused("16 to 1024");
    scratch.write("token", "\u{feff}0123456789abcdef\r\n");
    let closed = Served::in_folder(scratch, "h.rs --token-file token");
    for (token, wanted) in [("0123456789abcdef", 200), ("0123456789abcdeF", 401), ("0", 401)] {
        let headers = format!("Host: policy.example\r\nAuthorization: Bearer {token}");
        assert_eq!(status(&closed, "GET /v1/harness", &headers), wanted);
    }
    closed.send("GET /metrics", "").assert_error(401, "unauthorized");
    assert_eq!(closed.send("GET /health", "").status, 200);
}

#[test]
fn every_route_of_the_openapi_description_exists() {
    let served = Served::new(RUST, "");
    let Value::Object(paths) = served.send("GET /openapi.json", "").json()["paths"].take() else {
        panic!("there are no paths")
    };
    assert_eq!(paths.len(), 14);
    for (path, item) in paths {
        let method = ["get", "post", "delete"].into_iter().find(|it| item.get(it).is_some());
        let path = path.replace("/v1/sessions/{id}", &served.session(json!({})));
        let answer = served.send(&format!("{} {path}", method.unwrap().to_uppercase()), "");
        assert!(matches!(answer.status, 200 | 201 | 204 | 400), "{path}: {answer:?}");
    }
}

#[test]
fn a_harness_that_does_not_load_is_not_served() {
    let ran = Scratch::with("h.py", "1 / 0\n").run("roundpen serve h.py --port 0");
    assert!(ran.status == 1 && ran.stderr.contains("ZeroDivisionError"), "{ran:?}");
}

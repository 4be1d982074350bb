//! A running `roundpen serve`, and just enough HTTP to send it anything.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::support::Scratch;

/// The board says what to do. Any other board comes back with a count of calls and a random number.
pub const PYTHON: &str = r#"
import random, sys, time
def policy(board):
    if board == "loop":
        while True: pass
    if board == "hog":
        hoard = []
        while True: hoard.append(bytearray(b"x") * (1 << 20))
    if board == "raise": raise ValueError("as asked")
    if board == "slow": time.sleep(1)
    sys.calls = getattr(sys, "calls", 0) + 1
    return f"{board} {sys.calls} {random.random()}"
def is_legal_action(board, action): return action in board
def legal_actions(board): return list(board)
"#;
pub const RUST: &str = r#"
static mut CALLS: u32 = 0;
pub fn policy(board: &str) -> String {
    match board {
        "loop" => loop { std::hint::black_box(()) },
        "hog" => loop { std::hint::black_box(vec![1u8; 1 << 20].leak()); },
        "raise" => panic!("as asked"),
        "slow" => std::thread::sleep(std::time::Duration::from_secs(1)),
        "middling" => std::thread::sleep(std::time::Duration::from_millis(50)),
        _ => {}
    }
    format!("{board} {} {}", unsafe { CALLS += 1; CALLS }, rand::random::<f64>())
}
pub fn is_legal_action(board: &str, action: &str) -> bool { board.contains(action) }
pub fn legal_actions(board: &str) -> Vec<String> { board.chars().map(String::from).collect() }
"#;
pub const HARNESSES: [(&str, &str); 2] = [("h.py", PYTHON), ("h.rs", RUST)];

pub struct Served {
    pub child: Child,
    pub address: String,
    _scratch: Scratch,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub text: String,
}

impl Answer {
    pub fn read(mut stream: TcpStream) -> Self {
        let mut all = String::new();
        stream.read_to_string(&mut all).unwrap();
        let (head, text) = all.split_once("\r\n\r\n").unwrap();
        Self { status: head[9..12].parse().unwrap(), text: text.into() }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("{self:?}"))
    }

    #[track_caller]
    pub fn action(&self) -> String {
        self.json()["action"].as_str().unwrap_or_else(|| panic!("{self:?}")).into()
    }

    #[track_caller]
    pub fn assert_error(&self, status: u16, kind: &str) {
        assert!(self.status == status && self.json()["error"]["kind"] == kind, "{self:?}");
    }
}

impl Served {
    pub fn new((file, source): (&str, &str), flags: &str) -> Self {
        Self::in_folder(Scratch::with(file, source), &format!("{file} {flags}"))
    }

    pub fn in_folder(scratch: Scratch, arguments: &str) -> Self {
        Self::started_by(scratch, &format!("exec roundpen serve {arguments}"))
    }

    pub fn started_by(scratch: Scratch, line: &str) -> Self {
        let mut command = scratch.shell(&format!("{line} --port 0 --json"));
        let mut child =
            command.env_remove("ROUNDPEN_TOKEN").stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let url = serde_json::from_str::<Value>(&line).unwrap()["url"].take();
        let address = url.as_str().expect(&line).trim_start_matches("http://").into();
        Self { child, address, _scratch: scratch }
    }

    /// `rest` is the headers, an empty line and the body.
    pub fn begin(&self, route: &str, rest: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let request = format!("{route} HTTP/1.1\r\nConnection: close\r\n{rest}");
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    pub fn begin_with(&self, route: &str, headers: &str, body: &str) -> TcpStream {
        self.begin(route, &format!("{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len()))
    }

    pub fn send(&self, route: &str, body: &str) -> Answer {
        Answer::read(self.begin_with(route, &format!("Host: {}", self.address), body))
    }

    pub fn post(&self, path: &str, body: Value) -> Answer {
        self.send(&format!("POST {path}"), &body.to_string())
    }

    /// The new session's path.
    pub fn session(&self, episode: Value) -> String {
        let opened = self.post("/v1/sessions", episode);
        assert_eq!(opened.status, 201, "{opened:?}");
        format!("/v1/sessions/{}", opened.json()["id"].as_str().unwrap())
    }

    pub fn await_metric(&self, line: &str) {
        eventually(|| self.send("GET /metrics", "").text.lines().any(|it| it == line));
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let pause = || std::thread::sleep(Duration::from_millis(10));
    assert!((0..6000).any(|_| holds() || (pause(), false).1), "it never came to hold");
}

//! The model client, against scripted servers and real programs.

mod access;
mod budgets;
mod caching;
mod conversations;
mod failures;
mod options;
mod programs;
mod providers;
mod responses;
mod streams;

use std::sync::{Arc, Mutex};

use roundpen_model::{Budget, Ledger, Model, ModelError, Notes, Reply, Request, Settings, Tool};
use serde_json::json;

use crate::server::{Response, Server};

const KEY: &str = "sk-test-0123456789abcdef";

type Kind = fn(String) -> ModelError;

fn at(server: &Server) -> Settings {
    Settings { base_url: Some(server.url()), key: Some(KEY.into()), ..Settings::default() }
}

fn open(spec: &str, settings: &Settings) -> Result<Model, ModelError> {
    open_within(spec, settings, Budget::default())
}

fn open_within(spec: &str, settings: &Settings, budget: Budget) -> Result<Model, ModelError> {
    Model::open(&spec.parse().unwrap(), settings, &Ledger::new(budget))
}

fn hello() -> Request {
    Request::new("node-1", "critic", "Hello")
}

fn ask(spec: &str, settings: &Settings) -> Result<Reply, ModelError> {
    open(spec, settings)?.ask(&hello())
}

fn reply_to(spec: &str, request: &Request, response: Response) -> Reply {
    let server = Server::giving([response]);
    open(spec, &at(&server)).unwrap().ask(request).unwrap()
}

fn shell_tool() -> Tool {
    let parameters = json!({ "type": "object", "properties": { "line": { "type": "string" } } });
    Tool { name: "shell".into(), description: "Runs a line".into(), parameters }
}

fn with_tools() -> Request {
    Request { system: Some("Be brief".into()), tools: vec![shell_tool()], ..hello() }
}

/// The settings, and the notes that they have been given so far.
fn noting(settings: Settings) -> (Settings, Arc<Mutex<Vec<String>>>) {
    let notes = Arc::new(Mutex::new(Vec::new()));
    let log = notes.clone();
    let keep: Notes = Arc::new(move |note| log.lock().unwrap().push(note.into()));
    (Settings { notes: Some(keep), ..settings }, notes)
}

#[track_caller]
fn assert_fails<T>(result: Result<T, ModelError>, kind: Kind, words: &str) {
    let error = result.err().expect("it should fail");
    let message = error.to_string();
    assert_eq!(error, kind(message.clone()));
    assert!(message.contains(words), "no {words:?} in {message:?}");
    assert!(!message.contains(&KEY[..12]) && !message.contains('\n'), "{message:?}");
}

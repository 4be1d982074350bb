//! A scripted model for `roundpen synth`. It proves plumbing, never quality.

use std::sync::atomic::{AtomicUsize, Ordering};

use roundpen_store::{Record, Run};

use crate::server::{Received, Response, Server};
use crate::support::{Ran, Scratch, repository};

pub const CRITIQUE: &str = "The scripted critic has no opinion.";

pub struct Scripted {
    pub scratch: Scratch,
    server: Server,
}

impl Scripted {
    /// The refiner gets these replies in turn, and the last one from then on.
    pub fn new(replies: &[impl AsRef<str>]) -> Self {
        Self::responding(replies.iter().map(|reply| Response::says(reply.as_ref())).collect())
    }

    pub fn responding(responses: Vec<Response>) -> Self {
        let next = AtomicUsize::new(0);
        Self::with(Server::new(move |_, request| match is_critic(&prompt(request)) {
            true => Response::says(CRITIQUE),
            false => {
                responses[next.fetch_add(1, Ordering::SeqCst).min(responses.len() - 1)].clone()
            }
        }))
    }

    pub fn with(server: Server) -> Self {
        Self { scratch: Scratch::new(), server }
    }

    /// Searches into the folder `run`.
    pub fn synth(&self, arguments: &str) -> Ran {
        let model = format!("--model openai:scripted --base-url {}", self.server.url());
        self.scratch.run(&format!("roundpen synth {model} --out run {arguments}"))
    }

    /// Searches for tic-tac-toe with short evaluations, and prints JSON.
    pub fn quick(&self, arguments: &str) -> Ran {
        let confirm = if arguments.contains("--paper") { "" } else { "--confirm 0.2s" };
        self.synth(&format!("--game tic-tac-toe --envs 4 --steps 100 {confirm} --json {arguments}"))
    }

    pub fn prompts(&self) -> Vec<String> {
        self.server.received().iter().map(prompt).collect()
    }

    pub fn refiner_prompts(&self) -> Vec<String> {
        self.prompts().into_iter().filter(|prompt| !is_critic(prompt)).collect()
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.scratch.path(name)).unwrap()
    }

    pub fn records<R: Record>(&self, scope: &str) -> Vec<R> {
        records(&Run::read(&self.scratch.path("run")).unwrap(), scope)
    }
}

pub fn records<R: Record>(run: &Run, scope: &str) -> Vec<R> {
    run.all(scope).unwrap().into_iter().map(|(_, record)| record).collect()
}

pub fn prompt(request: &Received) -> String {
    request.body["messages"][0]["content"].as_str().unwrap().into()
}

fn is_critic(prompt: &str) -> bool {
    prompt.starts_with("You are the critic")
}

/// A file of the repository.
pub fn file(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

pub fn checker(name: &str) -> String {
    file(&format!("tests/data/checkers/{name}.py"))
}

pub fn fenced(code: &str) -> String {
    format!("Here it is.\n\n```\n{code}\n```\n")
}

#[track_caller]
pub fn assert_has(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "wanted {word:?} in:\n{text}");
    }
}

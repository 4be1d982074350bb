//! The trials and candidates that a proposer may read, as text.

use std::cmp::Reverse;
use std::collections::HashSet;

use roundpen_agent::Trial;
use roundpen_model::Arguments;
use roundpen_runtime::clip;
use roundpen_store::{Run, StoreError};
use serde_json::json;

use crate::Candidate;
use crate::trace::{PROMPTS, ending, transcript, verdict};

/// A longer line goes on in the next, so that paging reaches all of it.
const MAX_LINE_BYTES: usize = 1000;
const SUMMARY_BYTES: usize = 300;

/// What a run had recorded of held-in tasks when a round's proposals began. That stays the same
/// as the round goes on, so a resumed conversation gets the same results.
pub(crate) struct Archive<'a> {
    pub run: &'a Run,
    pub held_in: &'a HashSet<&'a str>,
    pub round: u32,
    /// The id of the harness that the round began with.
    pub parent: &'a str,
    pub candidates: Vec<&'a Candidate>,
    /// About the most that a tool returns.
    pub result_bytes: usize,
}

pub(super) enum Document<'a> {
    Trial(Box<Trial>),
    Candidate(&'a Candidate),
}

/// Which documents a call asks for.
pub(super) struct Filter<'a> {
    wants_candidates: bool,
    harness: Option<&'a str>,
    task: Option<&'a str>,
    passed: Option<bool>,
}

impl<'a> Filter<'a> {
    pub fn of(given: &Arguments<'a>) -> Result<Self, String> {
        let text = |name| given.optional_text(name).map(|it| it.filter(|it| !it.is_empty()));
        let (wants_candidates, passed) = match text("kind")?.unwrap_or("trials") {
            "trials" => (false, None),
            "passes" => (false, Some(true)),
            "failures" => (false, Some(false)),
            "candidates" => (true, None),
            _ => return Err("kind must be trials, passes, failures or candidates".into()),
        };
        Ok(Self { wants_candidates, harness: text("harness")?, task: text("task")?, passed })
    }

    fn admits(&self, trial: &Trial) -> bool {
        self.task.is_none_or(|it| it == trial.task)
            && self.passed.is_none_or(|it| it == trial.passed)
    }
}

impl<'a> Archive<'a> {
    /// The latest come first. Trials are read one at a time, since a run's may not fit in memory.
    pub(super) fn documents(
        &self,
        filter: &Filter<'_>,
    ) -> Result<impl Iterator<Item = Result<Document<'a>, StoreError>>, StoreError> {
        let is_wanted = |id: &str| filter.harness.is_none_or(|it| it == id);
        let candidates = self.candidates.iter().rev().copied();
        let candidates = candidates.filter(move |it| filter.wants_candidates && is_wanted(&it.id));
        let mut keys =
            if filter.wants_candidates { Vec::new() } else { self.run.scopes::<Trial>()? };
        keys.retain(|key| self.place(key).is_some_and(|(_, harness)| is_wanted(harness)));
        keys.sort_by_key(|key| Reverse(self.place(key).map(|(round, _)| round)));
        let trials = keys.into_iter().filter_map(move |key| {
            let trial = self.trial(&key).map(|found| found.filter(|it| filter.admits(it)));
            Some(trial.transpose()?.map(Document::Trial))
        });
        Ok(candidates.map(|it| Ok(Document::Candidate(it))).chain(trials))
    }

    /// The candidate with this id, or the trial with this key.
    pub(super) fn document(&self, name: &str) -> Result<Option<Document<'a>>, StoreError> {
        match self.candidates.iter().find(|it| it.id == name) {
            Some(candidate) => Ok(Some(Document::Candidate(candidate))),
            None => Ok(self.trial(name)?.map(Document::Trial)),
        }
    }

    /// The one way to a trial. It goes by the task that the record names, and not by the key.
    fn trial(&self, key: &str) -> Result<Option<Box<Trial>>, StoreError> {
        let trial = self.place(key).map(|_| self.run.get::<Trial>(key, 0)).transpose()?.flatten();
        Ok(trial.filter(|trial| self.held_in.contains(&*trial.task)).map(Box::new))
    }

    /// The round and the harness in a trial's key, if that trial came before the proposals.
    fn place<'k>(&self, key: &'k str) -> Option<(u32, &'k str)> {
        let mut parts = key.strip_prefix('r')?.split('/');
        let (round, stage, harness) = (parts.next()?.parse().ok()?, parts.next()?, parts.next()?);
        let is_measurement = (round, stage, harness) == (self.round, "validation", self.parent);
        (round < self.round || is_measurement).then_some((round, harness))
    }
}

impl Document<'_> {
    /// One line, which begins with its name.
    pub fn heading(&self) -> String {
        match self {
            Self::Trial(trial) => {
                let result = if trial.passed { "passed" } else { "failed" };
                let turns = trial.usage.calls;
                let end = one_line(&trial.end.to_string());
                format!("{}: {result}. Turns: {turns}. Its end: {end}.", trial.key)
            }
            Self::Candidate(it) => {
                let summary = one_line(it.audit.as_ref().map_or("", |it| &it.summary));
                let (decision, surfaces) = (json!(it.decision), it.surfaces.join(", "));
                let decision = decision.as_str().unwrap_or_default();
                format!("{}: {decision}. Surfaces: [{surfaces}]. {summary}", it.id)
            }
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let text = match self {
            Self::Trial(trial) => PROMPTS.render(
                "trial.md",
                json!({
                    "heading": self.heading(),
                    "steps": transcript(&trial.trajectory),
                    "ending": ending(trial),
                    "verdict": verdict(trial),
                }),
            ),
            // Its `reason` and its other results tell of held-out tasks.
            Self::Candidate(it) => PROMPTS.render(
                "candidate.md",
                json!({
                    "heading": self.heading(),
                    "parent": it.parent,
                    "merges": it.merges,
                    "audit": it.audit,
                    "feedback": it.feedback,
                    "held_in": it.validation.map(|it| it.held_in),
                    "diff": it.diff,
                    "source": it.source,
                }),
            ),
        };
        text.lines().flat_map(wrapped).collect()
    }
}

fn one_line(text: &str) -> String {
    clip(text, SUMMARY_BYTES).replace('\n', " ")
}

fn wrapped(mut line: &str) -> Vec<String> {
    let mut parts = Vec::new();
    loop {
        let (part, rest) = line.split_at(line.floor_char_boundary(MAX_LINE_BYTES));
        parts.push(part.to_owned());
        if rest.is_empty() {
            return parts;
        }
        line = rest;
    }
}

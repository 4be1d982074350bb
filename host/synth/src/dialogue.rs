//! The refiner's conversation: its turns, its tool calls and its answer.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use roundpen_edit::{Answer, EditError};
use roundpen_model::{
    Arguments, Conversation, ModelError, Reply, Request, ToolCall, Tools, Unusable, Usage,
    status_in,
};
use roundpen_play::RunError;
use serde_json::json;

use crate::history::{History, Notes};
use crate::prompts::{Detail, PromptInput, render};
use crate::refiner::{Refinement, Refiner};
use crate::tools::{CURRENT, ToolError, Workbench, is_in_name};

const MAX_CALLS_IN_A_TURN: usize = 12;

pub(crate) struct Dialogue<'a> {
    refiner: &'a Refiner<'a>,
    bench: Workbench<'a>,
    iteration: u32,
    notes: Notes,
    /// Once it has, an answer that cannot be used gets another turn, or else its best draft stands.
    has_used_tools: bool,
    calls_in_turn: usize,
    /// Why the latest reply gave no code.
    problem: String,
    turn_started: Instant,
    /// What the latest call took, and the longest turn.
    pace: (Usage, Duration),
}

impl<'a> Dialogue<'a> {
    pub fn new(
        refiner: &'a Refiner<'a>,
        bench: Workbench<'a>,
        iteration: u32,
        history: &History,
    ) -> Self {
        Self {
            refiner,
            bench,
            iteration,
            notes: Notes { findings: history.findings.clone(), ..Notes::default() },
            has_used_tools: false,
            calls_in_turn: 0,
            problem: "the turns ended without an answer".into(),
            turn_started: Instant::now(),
            pace: Default::default(),
        }
    }

    pub fn run(mut self, input: &PromptInput<'_>) -> Result<Refinement, RunError> {
        let Refiner { run, scope, lacks_tools, .. } = self.refiner;
        let mut ended = self.converse(input);
        if let Err(RunError::Model(ModelError::Refused(why) | ModelError::Outage(why))) = &ended
            && refuses_tools(&why.replace(self.refiner.model.name(), ""))
            && !self.has_used_tools
        {
            lacks_tools.store(true, Ordering::Relaxed);
            ended = self.converse(input);
        }
        let best = self.bench.best_draft().map(String::from);
        let code = match ended {
            Ok(Some(reply)) => self.answer_in(&reply).or_else(|why| best.ok_or(why)),
            Ok(None) => best.ok_or(self.problem),
            Err(RunError::Model(ModelError::Spent(_) | ModelError::TooLong(_)))
                if let Some(best) = best =>
            {
                Ok(best)
            }
            Err(RunError::Model(ModelError::TooLong(_))) if self.has_used_tools => {
                Err("the conversation grew too long for the model".into())
            }
            Err(error) => return Err(error),
        };
        run.put(scope, self.iteration, &self.notes)?;
        Ok(code.map_or_else(Refinement::Wasted, Refinement::Code))
    }

    fn converse(&mut self, input: &PromptInput<'_>) -> Result<Option<Reply>, RunError> {
        let Refiner { run, model, lacks_tools, problem, .. } = self.refiner;
        let turns = if lacks_tools.load(Ordering::Relaxed) { 1 } else { self.turns_left(0) };
        let (key, tools, calls) = (self.key(), self.bench.tools(), self.calls_left());
        let request = |(detail, turns): (Detail, u32)| {
            let prompt = input.opening(detail, turns, calls);
            let tools = if turns > 1 { tools.clone() } else { vec![] };
            Request { tools, ..Request::new(&key, "refiner", prompt) }
        };
        let openings = [(Detail::Full, turns), (Detail::Short, turns), (Detail::Short, 1)];
        let openings = openings.into_iter().take(if turns > 1 { 3 } else { 2 }).map(request);
        Conversation::new(model, Some(*run)).run(openings, self, problem.config.limits.turns)
    }

    fn key(&self) -> String {
        self.refiner.key(self.iteration, "refiner")
    }

    /// The calls that the whole search has left, if a budget limits them.
    fn calls_left(&self) -> Option<u64> {
        self.refiner.model.ledger().calls_left(self.pace.0, self.pace.1)
    }

    /// Conversations in flight share what the budgets leave, so that each can give its answer.
    fn turns_left(&self, taken: u32) -> u32 {
        let (own, sharers) =
            (self.refiner.problem.config.limits.turns - taken, &self.refiner.conversations);
        let share = self.calls_left().map(|left| left / sharers.load(Ordering::Relaxed).max(1));
        share.map_or(own, |share| share.clamp(1, own.into()) as u32)
    }

    /// The file that a reply with no tool call means.
    fn answer_in(&mut self, reply: &Reply) -> Result<String, String> {
        let text = self.notes.take_from(&reply.answer().map_err(|why| why.to_string())?.text);
        let answer = Answer::read(&text).ok_or(Unusable::Truncated.to_string())?;
        self.notes.summarize(&text);
        let named = text.lines().rev().find_map(|line| {
            let rest = line.trim_start_matches(['*', '`', ' ']).strip_prefix("ANSWER:")?;
            let name = rest.split(|c| !is_in_name(c)).find(|word| !word.is_empty())?;
            Some(if self.bench.code(name).is_some() { name } else { name.trim_end_matches('.') })
        });
        let Some(name) = named.filter(|_| self.has_used_tools) else {
            return self.bench.edit(CURRENT, &answer).map_err(|why| why.to_string());
        };
        let draft = self.bench.code(name).ok_or_else(|| format!("there is no draft {name:.40}"))?;
        match self.bench.edit(name, &answer) {
            _ if answer.blocks.is_empty() => Ok(draft.into()),
            Err(EditError::NoCode) => Ok(draft.into()),
            code => code.map_err(|why| why.to_string()),
        }
    }

    fn objection(&mut self, why: String) -> Option<String> {
        self.problem = why;
        self.has_used_tools.then(|| render("objection", json!({ "why": self.problem })))
    }
}

/// Servers word this in many ways, and some give it the status of an outage.
fn refuses_tools(complaint: &str) -> bool {
    let complaint = complaint.to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| complaint.contains(word));
    says(&["tool", "function call"])
        && says(&[
            "support",
            "require",
            "enable",
            "unknown",
            "unrecognized",
            "permitted",
            "allowed",
        ])
}

impl Tools<RunError> for Dialogue<'_> {
    fn call(
        &mut self,
        call: &ToolCall,
        arguments: Result<Arguments<'_>, String>,
        _: &mut Conversation<'_, RunError>,
    ) -> Result<String, RunError> {
        (self.has_used_tools, self.calls_in_turn) = (true, self.calls_in_turn + 1);
        let result = match arguments {
            _ if self.calls_in_turn > MAX_CALLS_IN_A_TURN => {
                Err(format!("a turn has at most {MAX_CALLS_IN_A_TURN} calls"))
            }
            Ok(arguments) => {
                self.refiner.in_sandbox(|| match self.bench.call(&call.name, &arguments) {
                    Ok(result) => Ok(Ok(result)),
                    Err(ToolError::Refused(why)) => Ok(Err(why)),
                    Err(ToolError::Host(error)) => Err(error),
                })?
            }
            Err(why) => Err(why),
        };
        Ok(result.unwrap_or_else(|why| format!("Error: {why}")))
    }

    fn status(&mut self, turns: u32) -> Result<Option<String>, RunError> {
        if self.refiner.cancelled.load(Ordering::Relaxed) {
            return Err(ModelError::Spent("the search is over".into()).into());
        }
        let taken = std::mem::replace(&mut self.turn_started, Instant::now()).elapsed();
        (self.pace.1, self.calls_in_turn) = (self.pace.1.max(taken), 0);
        // A recorded turn keeps its status, or other budgets would make a resume pay for it again.
        let recorded = self.refiner.run.call(&format!("{}#{}", self.key(), turns + 1))?;
        if let Some(status) = recorded.as_ref().and_then(|it| status_in(&it.request)) {
            return Ok(Some(status.into()));
        }
        let seconds = self.bench.seconds_left();
        Ok(Some(render("turn", json!({ "turns": self.turns_left(turns), "seconds": seconds }))))
    }

    fn after_turn(&mut self, _: &str, reply: &Reply) {
        self.pace.0 = reply.usage;
        if let Ok(answer) = reply.answer() {
            self.notes.take_from(&answer.text);
        }
    }

    fn correct(&mut self, why: Unusable) -> Option<String> {
        self.objection(why.to_string())
    }

    fn object(&mut self, reply: &Reply) -> Option<String> {
        let why = self.answer_in(reply).err()?;
        self.objection(why)
    }
}

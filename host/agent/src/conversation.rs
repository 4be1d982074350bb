//! One agent's or subagent's exchange with the model, and its record.

use std::collections::HashSet;

use roundpen_model::{Message, Reply, Request, Tool, ToolCall, Unusable, Usage};
use roundpen_runtime::bindings::hooks::{State, ToolResult};
use serde_json::{Value, json};

use crate::history::History;
use crate::{Speaker, Trajectory, prompts};

pub(crate) struct Conversation {
    pub subagent: Option<String>,
    task: String,
    pub request: Request,
    pub history: History,
    /// What middleware wants shown in the next call.
    pub instructions: Vec<String>,
    /// Commands that were named before the latest reply, and since.
    refused_now: HashSet<String>,
    refused_next: HashSet<String>,
    pub trajectory: Trajectory,
    usage: Usage,
}

impl Conversation {
    pub fn new(
        [key, model]: [&str; 2],
        subagent: Option<&str>,
        system: String,
        task: &str,
        tools: Vec<Tool>,
    ) -> Self {
        let mut trajectory =
            Trajectory::new(key, subagent.unwrap_or("roundpen"), Some(model), &tools);
        trajectory.say(Speaker::System, &system);
        trajectory.say(Speaker::User, task);
        let purpose = if subagent.is_some() { "subagent" } else { "agent" };
        Self {
            subagent: subagent.map(Into::into),
            task: task.into(),
            request: Request { system: Some(system), tools, ..Request::new(key, purpose, task) },
            history: History::default(),
            instructions: Vec::new(),
            refused_now: HashSet::new(),
            refused_next: HashSet::new(),
            trajectory,
            usage: Usage::default(),
        }
    }

    pub fn state(&self, turn: u32, max_turns: u32) -> State {
        State {
            task: self.task.clone(),
            subagent: self.subagent.clone(),
            turn,
            max_turns,
            tool_calls: self.history.calls,
            tool_errors: self.history.errors,
            history: self.history.results.iter().cloned().collect(),
        }
    }

    /// Takes what middleware returned.
    pub fn obey(&mut self, instruction: String, refuse: Vec<String>) {
        if !self.instructions.contains(&instruction) {
            self.instructions.push(instruction);
        }
        self.refused_next.extend(refuse.iter().map(|command| command.trim().to_owned()));
    }

    pub fn refuses(&self, command: &str) -> bool {
        self.refused_now.contains(command.trim()) || self.refused_next.contains(command.trim())
    }

    /// Records a reply, and the instructions that it followed.
    pub fn record(&mut self, instructions: &str, reply: &Reply) {
        if !instructions.is_empty() {
            self.trajectory.say(Speaker::System, instructions);
        }
        self.trajectory.reply(reply);
        self.usage += reply.usage;
        self.history.just_failed = false;
        self.refused_now = std::mem::take(&mut self.refused_next);
    }

    /// Tells the model that its reply was of no use. The reply itself is left out, since
    /// providers refuse an empty message or half a tool call.
    pub fn reject(&mut self, why: Unusable) {
        let text =
            prompts::render("unusable.md", json!({ "truncated": why == Unusable::Truncated }));
        self.trajectory.say(Speaker::System, &text);
        self.request.messages.push(Message::User { text });
    }

    pub fn answer(
        &mut self,
        call: &ToolCall,
        output: Result<String, String>,
        from: Option<Trajectory>,
    ) -> ToolResult {
        let is_error = output.is_err();
        let output = output.unwrap_or_else(|why| format!("Error: {why}"));
        let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let arguments = call.arguments.as_object().into_iter().flatten();
        let command = call.arguments["command"].as_str().filter(|_| call.name == "execute");
        let result = ToolResult {
            tool: call.name.clone(),
            arguments: arguments.map(|(key, value)| (key.clone(), as_text(value))).collect(),
            command: command.unwrap_or_default().into(),
            output: output.clone(),
            is_error,
        };
        self.history.push(&result);
        self.trajectory.result(&call.id, &output, is_error, from);
        self.request.messages.push(Message::Tool { call: call.id.clone(), text: output });
        result
    }

    /// Counts a subagent's tokens as this conversation's too.
    pub fn absorb(&mut self, subagent: Self) -> Trajectory {
        let (trajectory, usage) = subagent.finish();
        self.usage += usage;
        trajectory
    }

    pub fn finish(mut self) -> (Trajectory, Usage) {
        self.trajectory.total(self.usage);
        (self.trajectory, self.usage)
    }
}

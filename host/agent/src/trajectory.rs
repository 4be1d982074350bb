//! What an agent did, in the Agent Trajectory Interchange Format (ATIF) that Harbor reads.

use roundpen_hooks::AgentHarness;
use roundpen_model::{Reply, Tool, ToolCall, Usage};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// One conversation. Its JSON is an ATIF document, which holds no times so that a replay is equal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trajectory {
    schema_version: String,
    /// The trial's key.
    pub session_id: String,
    /// What a [`StepResult`] calls it by, if it is a subagent's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trajectory_id: Option<String>,
    agent: Value,
    /// The system prompt, the task, then replies and the instructions shown before them.
    pub steps: Vec<Step>,
    final_metrics: Value,
    /// In the order in which they were started.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subagent_trajectories: Vec<Trajectory>,
}

/// Whose words a [`Step`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Speaker {
    /// The harness, or the loop.
    System,
    /// The task.
    User,
    /// The model, or the harness with its start-up commands.
    Agent,
}

/// One message, and what came of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Counts from 1.
    pub step_id: usize,
    /// Who spoke.
    pub source: Speaker,
    /// What was said.
    pub message: String,
    /// What the model asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<StepCall>,
    /// What it got.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observation: Option<Observation>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    metrics: Value,
    /// 0 where the harness acts in the agent's place. ATIF lets no other speaker call tools.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    llm_call_count: Option<u32>,
}

impl Step {
    /// Whether it is a reply of the model's.
    pub fn is_turn(&self) -> bool {
        self.source == Speaker::Agent && self.llm_call_count != Some(0)
    }
}

/// A tool call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepCall {
    /// Unique within the step.
    pub tool_call_id: String,
    /// The tool.
    pub function_name: String,
    /// What was no object stands under `unparsed`.
    pub arguments: Map<String, Value>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    extra: Value,
}

impl StepCall {
    /// The command that one of the harness's own tools made of it.
    pub fn command(&self) -> Option<&str> {
        self.extra["command"].as_str()
    }
}

/// The results of a step's calls.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    /// In the calls' order. Fewer than the calls, if the run ended among them.
    pub results: Vec<StepResult>,
}

/// What one call gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepResult {
    /// The [`StepCall::tool_call_id`].
    pub source_call_id: String,
    /// As the model saw it.
    pub content: String,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    subagent_trajectory_ref: Value,
    extra: Value,
}

impl StepResult {
    /// Whether the call failed.
    pub fn is_error(&self) -> bool {
        self.extra["is_error"] == true
    }
}

impl Trajectory {
    pub(crate) fn new(key: &str, agent: &str, model: Option<&str>, tools: &[Tool]) -> Self {
        let define = |tool| json!({ "type": "function", "function": tool });
        Self {
            schema_version: "ATIF-v1.7".into(),
            session_id: key.into(),
            trajectory_id: None,
            agent: json!({
                "name": agent,
                "version": env!("CARGO_PKG_VERSION"),
                "model_name": model,
                "tool_definitions": tools.iter().map(define).collect::<Vec<_>>(),
            }),
            steps: Vec::new(),
            final_metrics: Value::Null,
            subagent_trajectories: Vec::new(),
        }
    }

    pub(crate) fn say(&mut self, source: Speaker, message: &str) -> &mut Step {
        self.steps.push_mut(Step {
            step_id: self.steps.len() + 1,
            source,
            message: message.into(),
            tool_calls: Vec::new(),
            observation: None,
            metrics: Value::Null,
            llm_call_count: None,
        })
    }

    pub(crate) fn reply(&mut self, Reply { text, tool_calls, usage, .. }: &Reply) {
        let step = self.say(Speaker::Agent, text);
        step.tool_calls = tool_calls.iter().map(step_call).collect();
        step.metrics = json!({
            "prompt_tokens": usage.input_tokens,
            "cached_tokens": usage.cached_tokens,
            "completion_tokens": usage.output_tokens,
        });
    }

    /// Adds calls that the harness makes, with no model.
    pub(crate) fn dispatch(&mut self, message: &str, calls: &[ToolCall]) {
        let step = self.say(Speaker::Agent, message);
        (step.tool_calls, step.llm_call_count) = (calls.iter().map(step_call).collect(), Some(0));
    }

    /// Notes the command for the first call that has no result yet.
    pub(crate) fn command(&mut self, command: &str) {
        let step = self.steps.last_mut().expect("a reply came first");
        let answered = step.observation.as_ref().map_or(0, |it| it.results.len());
        step.tool_calls[answered].extra = json!({ "command": command });
    }

    /// Adds a result to the last reply, with the conversation of the subagent that gave it.
    pub(crate) fn result(&mut self, call: &str, text: &str, is_error: bool, from: Option<Self>) {
        let reference = from.map(|mut subagent| {
            let id = format!("subagent-{}", self.subagent_trajectories.len() + 1);
            subagent.trajectory_id = Some(id.clone());
            self.subagent_trajectories.push(subagent);
            json!([{ "trajectory_id": id }])
        });
        let step = self.steps.last_mut().expect("a reply came first");
        step.observation.get_or_insert_default().results.push(StepResult {
            source_call_id: call.into(),
            content: text.into(),
            subagent_trajectory_ref: reference.into(),
            extra: json!({ "is_error": is_error }),
        });
    }

    pub(crate) fn name_harness(&mut self, harness: &AgentHarness) {
        self.agent["extra"] =
            json!({ "harness_sha256": harness.digest(), "interpreter": harness.interpreter() });
    }

    pub(crate) fn total(&mut self, usage: Usage) {
        self.final_metrics = json!({
            "total_prompt_tokens": usage.input_tokens,
            "total_cached_tokens": usage.cached_tokens,
            "total_completion_tokens": usage.output_tokens,
            "total_steps": self.steps.len(),
        });
    }
}

fn step_call(ToolCall { id, name, arguments }: &ToolCall) -> StepCall {
    let unparsed = || Map::from_iter([("unparsed".into(), arguments.clone())]);
    let arguments = arguments.as_object().cloned().unwrap_or_else(unparsed);
    StepCall {
        tool_call_id: id.clone(),
        function_name: name.clone(),
        arguments,
        extra: Value::Null,
    }
}

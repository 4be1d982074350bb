//! What takes the model's place in a trial that shows what a harness's commands do by themselves.

use roundpen_hooks::{AgentHarness, Tool};
use roundpen_model::{Ledger, Model, Reply, Request, ToolCall};
use serde_json::{Map, Value};

/// It reads as a number, a pattern and a path, so most tools get as far as their command.
const ARGUMENT: &str = "1";

/// Takes the agent's turns, and reads nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandIn {
    /// Says at once that it is done, so only the start-up commands run.
    Idle,
    /// First calls each of the harness's own tools once, with `1` for each required argument.
    Blind,
}

impl StandIn {
    /// Its calls count against no budget of the user's.
    pub(crate) fn model(self, harness: &AgentHarness) -> Model {
        let tools = harness.commands().tools.iter().filter(|_| self == Self::Blind);
        let calls = Vec::from_iter(tools.map(blind_call));
        let answer = move |request: &Request| {
            let tool_calls = if request.key.ends_with("#1") { calls.clone() } else { Vec::new() };
            let text = if tool_calls.is_empty() { "Done." } else { "" };
            Ok(Reply { text: text.into(), tool_calls, ..Reply::default() })
        };
        Model::with("no agent", answer, &Default::default(), &Ledger::new(Default::default()))
    }
}

fn blind_call(Tool { name, parameters, .. }: &Tool) -> ToolCall {
    let required = parameters.iter().filter(|it| it.required);
    let arguments = Map::from_iter(required.map(|it| (it.name.clone(), ARGUMENT.into())));
    ToolCall { id: name.clone(), name: name.clone(), arguments: Value::Object(arguments) }
}

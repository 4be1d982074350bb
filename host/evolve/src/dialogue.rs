//! A proposer's conversation, in which it may look through the archive before it answers.

use roundpen_agent::BatchError;
use roundpen_model::{
    Arguments, Conversation, ModelError, Reply, Request, ToolCall, Tools, Unusable,
};
use roundpen_store::records;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::archive::{self, Archive};
use crate::evolver::Evolver;
use crate::trace::PROMPTS;

const MAX_CALLS_IN_A_TURN: usize = 12;

/// The reply that ended a conversation, or why none did. Its scope is the candidate's id.
#[derive(Serialize, Deserialize)]
pub(crate) struct LastReply(pub Result<Reply, String>);

records!(LastReply = "last-reply");

struct Dialogue<'a> {
    archive: &'a Archive<'a>,
    max_turns: u32,
    has_used_tools: bool,
    calls_in_turn: usize,
}

impl Evolver<'_> {
    /// `request` is told how many bytes it may quote of a trial, and how many turns there are.
    pub fn converse(
        &self,
        id: &str,
        archive: &Archive<'_>,
        request: impl Fn(usize, u32) -> Request,
    ) -> Result<LastReply, BatchError> {
        // The candidate's trials are recorded under its id, so a resumed run must get the same
        // edit, even if other `--turns` would lead the conversation elsewhere.
        if let Some(recorded) = self.run.get(id, 0)? {
            return Ok(recorded);
        }
        let max_turns = self.method.turns;
        let tools = if max_turns > 1 { archive::tools() } else { Vec::new() };
        let with_tools = |bytes| Request { tools: tools.clone(), ..request(bytes, max_turns) };
        let least = self.trace_sizes().last().filter(|_| max_turns > 1);
        let openings = self.trace_sizes().map(with_tools);
        let openings = openings.chain(least.into_iter().map(|bytes| request(bytes, 1)));
        let mut dialogue = Dialogue { archive, max_turns, has_used_tools: false, calls_in_turn: 0 };
        let ended =
            Conversation::new(self.model, Some(self.run)).run(openings, &mut dialogue, max_turns);
        let last = LastReply(match ended {
            Err(BatchError::Model(ModelError::TooLong(_))) if dialogue.has_used_tools => {
                Err("the conversation grew too long for the model".into())
            }
            ended => ended?.ok_or("the turns ended without an answer".into()),
        });
        self.run.put(id, 0, &last)?;
        Ok(last)
    }
}

impl Tools<BatchError> for Dialogue<'_> {
    fn call(
        &mut self,
        call: &ToolCall,
        arguments: Result<Arguments<'_>, String>,
        _: &mut Conversation<'_, BatchError>,
    ) -> Result<String, BatchError> {
        (self.has_used_tools, self.calls_in_turn) = (true, self.calls_in_turn + 1);
        let result = match arguments {
            _ if self.calls_in_turn > MAX_CALLS_IN_A_TURN => {
                Err(format!("a turn has at most {MAX_CALLS_IN_A_TURN} calls"))
            }
            Ok(arguments) => self.archive.call(&call.name, &arguments)?,
            Err(why) => Err(why),
        };
        Ok(result.unwrap_or_else(|why| format!("Error: {why}")))
    }

    fn status(&mut self, turns: u32) -> Result<Option<String>, BatchError> {
        self.calls_in_turn = 0;
        Ok(Some(PROMPTS.render("turn.md", json!({ "turns": self.max_turns - turns }))))
    }

    /// What the proposer has read would be lost in a second try, so it gets another turn here.
    fn correct(&mut self, why: Unusable) -> Option<String> {
        let context = json!({ "why": why.to_string() });
        self.has_used_tools.then(|| PROMPTS.render("unusable.md", context))
    }
}

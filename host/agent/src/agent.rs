//! The loop: ask the model, run its tools, and let the harness steer.

use std::mem::take;

use roundpen_hooks::HookInstance;
use roundpen_hooks::{AgentHarness, Hook, Surfaces};
use roundpen_model::{Message, ModelError, Reply, ToolCall, Unusable, Usage};
use roundpen_runtime::bindings::hooks::{Directive, ToolResult};
use roundpen_runtime::{Error, clip};
use roundpen_task::TaskError;
use serde_json::json;

use crate::asker::Asker;
use crate::conversation::Conversation;
use crate::tools::{Arguments, Failure, Workspace};
use crate::{AgentLimits, BatchError, End, Trajectory, context, prompts, tools};

/// Why the loop cannot go on.
pub(crate) enum Halt {
    /// The trial counts.
    End(End),
    /// The trial says nothing of the harness.
    Lost(BatchError),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        match error {
            Error::Guest(fault) => Self::End(End::HarnessFault { fault }),
            Error::Host(error) => Self::Lost(error.into()),
        }
    }
}

/// The agent's part of one trial.
pub(crate) struct Agent<'a> {
    surfaces: &'a Surfaces,
    middleware: Option<HookInstance<'a>>,
    asker: Asker<'a>,
    workspace: Workspace<'a>,
    max_turns: u32,
    context_bytes: usize,
    memory: Vec<(&'a str, String)>,
}

impl<'a> Agent<'a> {
    pub fn run(
        harness: &'a AgentHarness,
        limits: &AgentLimits,
        asker: Asker<'a>,
        mut workspace: Workspace<'a>,
        task: &str,
    ) -> Result<(Result<End, BatchError>, Trajectory, Usage), BatchError> {
        let surfaces = harness.surfaces();
        let mut agent = Self {
            memory: workspace.memory(&surfaces.memory_sources)?,
            max_turns: limits.turns,
            context_bytes: (limits.context_tokens as usize)
                .saturating_mul(context::BYTES_PER_TOKEN),
            middleware: None,
            surfaces,
            asker,
            workspace,
        };
        let mut main = agent.open(None, task);
        main.trajectory.name_harness(harness);
        let ended = harness.instance(agent.asker.seed()).map_err(Halt::from).and_then(|instance| {
            agent.middleware = instance;
            agent.converse(&mut main)
        });
        let end = match ended {
            Ok(_) => Ok(End::Done),
            Err(Halt::End(end)) => Ok(end),
            Err(Halt::Lost(BatchError::Task(TaskError::NoReward(_)))) => Ok(End::Wrecked),
            Err(Halt::Lost(error)) => Err(error),
        };
        let (trajectory, usage) = main.finish();
        Ok((end, trajectory, usage))
    }

    /// The system prompt never changes within a conversation, so that providers can cache it.
    fn open(&self, subagent: Option<&str>, task: &str) -> Conversation {
        let surfaces = self.surfaces;
        let own = surfaces.subagents.iter().find(|it| Some(&*it.name) == subagent);
        let always = [&surfaces.execution_instruction, &surfaces.verification_instruction];
        let context = json!({
            "opening": own.map_or(&surfaces.system_prompt, |it| &it.system_prompt),
            "instructions": if own.is_some() { &[] } else { &always[..] },
            "subagent": subagent.is_some(),
            "skills": surfaces.skills,
            "memory": self.memory,
        });
        let tools = tools::definitions(subagent.is_none().then_some(&surfaces.subagents[..]));
        let system = prompts::render("system.md", context);
        Conversation::new(self.asker.names(), subagent, system, task, tools)
    }

    /// Returns the model's last words.
    fn converse(&mut self, conversation: &mut Conversation) -> Result<String, Halt> {
        loop {
            if self.asker.turn() >= self.max_turns {
                return Err(Halt::End(End::Turns));
            }
            self.steer(conversation, None)?;
            let reply = self.ask(conversation)?;
            if reply.truncated {
                conversation.reject(Unusable::Truncated);
                continue;
            }
            if reply.tool_calls.is_empty() {
                match reply.answer() {
                    Ok(answer) => return Ok(answer.text),
                    Err(why) => conversation.reject(why),
                }
                continue;
            }
            let calls = reply.tool_calls.clone();
            conversation.request.messages.push(Message::Assistant(reply));
            for call in &calls {
                self.carry_out(conversation, call)?;
            }
        }
    }

    /// Passing instructions go last, so that all before them stays as the provider cached it.
    fn ask(&mut self, conversation: &mut Conversation) -> Result<Reply, Halt> {
        let mut instructions = match conversation.subagent {
            None => conversation.history.instructions(self.surfaces),
            Some(_) => Vec::new(),
        };
        instructions.extend(take(&mut conversation.instructions));
        instructions.retain(|text| !text.trim().is_empty());
        let text = instructions.join("\n\n");
        let (request, mut limit) = (&mut conversation.request, self.context_bytes);
        loop {
            if !context::fit(request, limit.saturating_sub(text.len())) {
                return Err(Halt::End(End::Context));
            }
            let lasting = request.messages.len();
            request
                .messages
                .extend((!text.is_empty()).then(|| Message::User { text: text.clone() }));
            let answered = self.asker.ask(request);
            request.messages.truncate(lasting);
            match answered {
                Ok(reply) => {
                    self.context_bytes = limit;
                    conversation.record(&text, &reply);
                    return Ok(reply);
                }
                Err(BatchError::Model(ModelError::TooLong(_))) => {
                    let size = context::size(request) + text.len();
                    limit = size - size.div_ceil(8);
                }
                Err(error) => return Err(Halt::Lost(error)),
            }
        }
    }

    fn carry_out(&mut self, conversation: &mut Conversation, call: &ToolCall) -> Result<(), Halt> {
        let (mut helper, mut halt) = (None, None);
        let output = Arguments::of(call, &conversation.request.tools).and_then(|arguments| {
            match &*call.name {
                "task" => {
                    let job = arguments.text("description")?;
                    let name = tools::subagent(&arguments, &self.surfaces.subagents)?;
                    match self.converse(helper.insert(self.open(Some(name), job))) {
                        Ok(report) => Ok(clip(&report, tools::MAX_OUTPUT_BYTES).into()),
                        Err(Halt::End(End::Context)) => {
                            Err("the subagent ran out of context".into())
                        }
                        Err(Halt::End(end)) => {
                            let words = format!("the run ended: {}", halt.insert(end));
                            Err(words.into())
                        }
                        Err(Halt::Lost(error)) => Err(Failure::Lost(error)),
                    }
                }
                "execute" if conversation.refuses(arguments.text("command")?) => {
                    Err("the harness refused to run this command now; try something else".into())
                }
                name => self.workspace.call(name, &arguments, &self.surfaces.skills),
            }
        });
        let output = match output {
            Ok(text) => Ok(text),
            Err(Failure::Told(why)) => Err(why),
            Err(Failure::Lost(error)) => return Err(Halt::Lost(error)),
        };
        let helper = helper.map(|helper| conversation.absorb(helper));
        let result = conversation.answer(call, output, helper);
        match halt {
            Some(end) => Err(Halt::End(end)),
            None if self.workspace.is_out_of_time() => Err(Halt::End(End::Time)),
            None => self.steer(conversation, Some(&result)),
        }
    }

    /// Runs the middleware that follows a result, or else the one that precedes a model call.
    fn steer(
        &mut self,
        conversation: &mut Conversation,
        after: Option<&ToolResult>,
    ) -> Result<(), Halt> {
        let Some(instance) = &mut self.middleware else { return Ok(()) };
        let hook = Hook::MIDDLEWARE[usize::from(after.is_some())];
        let state = || conversation.state(self.asker.turn(), self.max_turns);
        let directive = instance.call(hook, |hooks, store| match after {
            Some(result) => hooks.call_after_tool_result(store, &state(), result),
            None => hooks.call_before_model_call(store, &state()),
        })?;
        let Some(Directive { instruction, refuse, stop }) = directive else { return Ok(()) };
        for (what, text) in
            [("an instruction", &*instruction), ("a reason", stop.as_deref().unwrap_or(""))]
        {
            roundpen_hooks::check_text(hook.name, what, text).map_err(Error::Guest)?;
        }
        conversation.obey(instruction, refuse);
        stop.map_or(Ok(()), |reason| Err(Halt::End(End::Stopped { reason })))
    }
}

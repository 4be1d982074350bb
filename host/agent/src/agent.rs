//! The agent's side of its conversation: it runs the tools, and lets the harness steer.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use roundpen_hooks::{AgentHarness, Hook, HookInstance, Surfaces};
use roundpen_model::{
    Arguments, Conversation, Message, Model, ModelError, Reply, Request, ToolCall, Tools, Unusable,
    Usage,
};
use roundpen_runtime::bindings::hooks::{Directive, State, ToolResult};
use roundpen_runtime::{Error, clip};
use roundpen_store::Run;
use roundpen_task::TaskError;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::history::History;
use crate::tools::{Planned, ToolError, Workspace};
use crate::{
    AgentLimits, BatchError, Shell, Speaker, Trajectory, TrialEnd, prompts, startup, tools,
};

const REFUSED: &str = "the harness refused to run this command now; try something else";

/// Why a conversation ended without an answer.
enum Exit {
    /// The trial counts.
    End(TrialEnd),
    /// The trial says nothing of the harness.
    Lost(BatchError),
}

impl<E: Into<BatchError>> From<E> for Exit {
    fn from(error: E) -> Self {
        match error.into() {
            BatchError::Model(ModelError::TooLong(_)) => Self::End(TrialEnd::Context),
            error => Self::Lost(error),
        }
    }
}

impl Exit {
    fn of_hook(error: Error) -> Self {
        match error {
            Error::Guest(fault) => Self::End(TrialEnd::HarnessFault { fault }),
            Error::Host(error) => error.into(),
        }
    }
}

/// A model under a harness, in one trial.
#[derive(Clone, Copy)]
pub(crate) struct Rollout<'a> {
    pub harness: &'a AgentHarness,
    pub model: &'a Model,
    pub limits: AgentLimits,
    pub key: &'a str,
    pub run: Option<&'a Run>,
    /// Set by another trial's fault, after which this one would be wasted.
    pub abandoned: &'a AtomicBool,
}

/// Lets a model work on an instruction in a shell of yours, and runs no tests.
///
/// `key` is as a [`TrialSpec`](crate::TrialSpec)'s. An inner error is one that cut the trajectory short.
pub fn work(
    harness: &AgentHarness,
    model: &Model,
    shell: Shell<'_>,
    limits: &AgentLimits,
    key: &str,
    instruction: &str,
) -> Result<(Result<TrialEnd, BatchError>, Trajectory), BatchError> {
    let abandoned = &AtomicBool::new(false);
    let rollout = Rollout { harness, model, limits: *limits, key, run: None, abandoned };
    let (end, trajectory, _) = rollout.work(shell, instruction)?;
    Ok((end, trajectory))
}

/// What the agent shares with its subagents.
struct Shared<'a> {
    rollout: Rollout<'a>,
    surfaces: &'a Surfaces,
    /// Runs the harness's middleware and its own tools.
    instance: Option<HookInstance<'a>>,
    workspace: Workspace<'a>,
    memory: Vec<(&'a str, String)>,
}

/// The main agent, or a subagent.
struct Agent<'s, 'a> {
    shared: &'s mut Shared<'a>,
    subagent: Option<&'s str>,
    task: &'s str,
    history: History,
    trajectory: Trajectory,
    usage: Usage,
}

impl<'a> Rollout<'a> {
    /// An inner error is one that cut the trajectory short.
    pub fn work(
        self,
        shell: Shell<'a>,
        task: &str,
    ) -> Result<(Result<TrialEnd, BatchError>, Trajectory, Usage), BatchError> {
        let (surfaces, mut workspace) =
            (self.harness.surfaces(), Workspace::new(shell, &self.limits));
        let memory = workspace.memory(&surfaces.memory_sources)?;
        let mut shared = Shared { rollout: self, surfaces, instance: None, workspace, memory };
        let (mut main, mut opening) = Agent::new(&mut shared, None, task);
        main.trajectory.name_harness(self.harness);
        // Middleware gets the same seed whenever this trial is run.
        let seed =
            u64::from_le_bytes(*Sha256::digest(self.key).first_chunk().expect("it is longer"));
        let ended = self.harness.instance(seed).map_err(Exit::of_hook).and_then(|instance| {
            main.shared.instance = instance;
            let (commands, workspace) =
                (&self.harness.commands().startup, &mut main.shared.workspace);
            let text =
                startup::open(task, commands, workspace, &self.limits, &mut main.trajectory)?;
            if !commands.is_empty() && workspace.is_out_of_time() {
                return Err(Exit::End(TrialEnd::Time));
            }
            opening.messages = vec![Message::User { text }];
            let conversation = Conversation::new(self.model, self.run);
            main.converse(&mut conversation.within(self.limits.context_tokens), opening)
        });
        let end = match ended {
            Ok(_) => Ok(TrialEnd::Done),
            Err(Exit::End(end)) => Ok(end),
            Err(Exit::Lost(BatchError::Task(TaskError::NoReward(_)))) => Ok(TrialEnd::Wrecked),
            Err(Exit::Lost(error)) => Err(error),
        };
        main.trajectory.total(main.usage);
        Ok((end, main.trajectory, main.usage))
    }
}

impl<'s, 'a> Agent<'s, 'a> {
    /// The agent and its first request, whose system prompt never changes, so that it is cached.
    fn new(
        shared: &'s mut Shared<'a>,
        subagent: Option<&'s str>,
        task: &'s str,
    ) -> (Self, Request) {
        let (surfaces, Rollout { harness, key, model, .. }) = (shared.surfaces, shared.rollout);
        let own = surfaces.subagents.iter().find(|it| Some(&*it.name) == subagent);
        let always = [&surfaces.execution_instruction, &surfaces.verification_instruction];
        let context = json!({
            "opening": own.map_or(&surfaces.system_prompt, |it| &it.system_prompt),
            "instructions": if own.is_some() { &[] } else { &always[..] },
            "subagent": subagent.is_some(),
            "skills": surfaces.skills,
            "memory": shared.memory,
        });
        let system = prompts::render("system.md", context);
        let tools = tools::definitions(harness, subagent.is_some());
        let mut trajectory =
            Trajectory::new(key, subagent.unwrap_or("roundpen"), Some(model.name()), &tools);
        trajectory.say(Speaker::System, &system);
        trajectory.say(Speaker::User, task);
        let purpose = if subagent.is_some() { "subagent" } else { "agent" };
        let opening = Request::new(format!("{key}#1"), purpose, task);
        let (history, usage) = Default::default();
        let agent = Self { shared, subagent, task, history, trajectory, usage };
        (agent, Request { system: Some(system), tools, ..opening })
    }

    /// Returns the model's last words.
    fn converse(
        &mut self,
        conversation: &mut Conversation<'_, Exit>,
        opening: Request,
    ) -> Result<String, Exit> {
        let max_turns = self.shared.rollout.limits.turns;
        let reply = conversation.run(std::iter::once(opening), self, max_turns)?;
        Ok(reply.ok_or(Exit::End(TrialEnd::Turns))?.answer().map(|it| it.text).unwrap_or_default())
    }

    /// Runs the middleware that follows a result, or else the one that precedes a model call.
    fn steer(&mut self, turn: u32, after: Option<&ToolResult>) -> Result<(), Exit> {
        let Shared { instance: Some(instance), rollout, .. } = &mut *self.shared else {
            return Ok(());
        };
        let hook = Hook::MIDDLEWARE[usize::from(after.is_some())];
        let state = || State {
            task: self.task.into(),
            subagent: self.subagent.map(Into::into),
            turn,
            max_turns: rollout.limits.turns,
            tool_calls: self.history.calls,
            tool_errors: self.history.errors,
            history: self.history.results.iter().cloned().collect(),
        };
        let directive = instance.call(hook, |hooks, store| match after {
            Some(result) => hooks.call_after_tool_result(store, &state(), result),
            None => hooks.call_before_model_call(store, &state()),
        });
        let Some(Directive { instruction, refuse, stop }) = directive.map_err(Exit::of_hook)?
        else {
            return Ok(());
        };
        for (what, text) in
            [("an instruction", &*instruction), ("a reason", stop.as_deref().unwrap_or(""))]
        {
            roundpen_hooks::check_text(hook.name, what, text)
                .map_err(|fault| Exit::End(TrialEnd::HarnessFault { fault }))?;
        }
        self.history.obey(instruction, refuse);
        stop.map_or(Ok(()), |reason| Err(Exit::End(TrialEnd::Stopped { reason })))
    }
}

impl Tools<Exit> for Agent<'_, '_> {
    fn before_turn(&mut self, turns: u32) -> Result<String, Exit> {
        self.steer(turns, None)?;
        if self.shared.rollout.abandoned.load(Relaxed) {
            return Err(TaskError::Stopped.into());
        }
        Ok(self.history.take_instructions(self.subagent.is_none().then_some(self.shared.surfaces)))
    }

    fn after_turn(&mut self, instructions: &str, reply: &Reply) {
        if !instructions.is_empty() {
            self.trajectory.say(Speaker::System, instructions);
        }
        self.trajectory.reply(reply);
        self.history.next_turn();
        self.usage += reply.usage;
    }

    fn correct(&mut self, why: Unusable) -> Option<String> {
        let context = json!({ "truncated": why == Unusable::Truncated });
        let text = prompts::render("unusable.md", context);
        self.trajectory.say(Speaker::System, &text);
        Some(text)
    }

    fn call(
        &mut self,
        call: &ToolCall,
        arguments: Result<Arguments<'_>, String>,
        conversation: &mut Conversation<'_, Exit>,
    ) -> Result<String, Exit> {
        let (surfaces, mut delegated, mut ended) = (self.shared.surfaces, None, None);
        let (own_tools, mut built) = (&self.shared.rollout.harness.commands().tools, None);
        let output = arguments.map_err(ToolError::Reported).and_then(|given| match &*call.name {
            "task" => {
                let task = given.text("description")?;
                let name = tools::subagent(&given, &surfaces.subagents)?;
                let (mut subagent, opening) = Agent::new(self.shared, Some(name), task);
                let report = subagent.converse(conversation, opening);
                self.usage += subagent.usage;
                delegated.insert(subagent.trajectory).total(subagent.usage);
                match report {
                    Ok(report) => Ok(clip(&report, tools::MAX_OUTPUT_BYTES).into()),
                    Err(Exit::End(TrialEnd::Context)) => {
                        Err("the subagent ran out of context".into())
                    }
                    Err(Exit::End(end)) => Err(ToolError::Ended(end)),
                    Err(Exit::Lost(error)) => Err(ToolError::Lost(error)),
                }
            }
            "execute" if self.history.refuses(given.text("command")?) => Err(REFUSED.into()),
            name if let Some(tool) = own_tools.iter().find(|tool| tool.name == name) => {
                let Shared { instance, workspace, .. } = &mut *self.shared;
                let instance = instance.as_mut().expect("a harness with tools has an instance");
                let planned = Planned::new(instance, tool, call)?;
                self.trajectory.command(built.insert(planned.command.clone()));
                if self.history.refuses(&planned.command) {
                    return Err(REFUSED.into());
                }
                planned.run(instance, workspace)
            }
            name => self.shared.workspace.call(name, &given, &surfaces.skills),
        });
        let is_error = output.is_err();
        let text = output.or_else(|error| error.into_text(&mut ended)).map_err(Exit::Lost)?;
        let result = self.history.push(call, built.as_deref(), text, is_error);
        self.trajectory.result(&call.id, &result.output, result.is_error, delegated);
        match ended {
            Some(end) => Err(Exit::End(end)),
            None if self.shared.workspace.is_out_of_time() => Err(Exit::End(TrialEnd::Time)),
            None => self.steer(conversation.turns(), Some(&result)).map(|()| result.output),
        }
    }
}

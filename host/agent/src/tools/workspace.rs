//! A task's shell, and the time that the agent has left in it.

use std::time::{Duration, Instant};

use roundpen_hooks::Skill;
use roundpen_model::Arguments;
use roundpen_runtime::clip;
use roundpen_task::{Output, TaskError};

use super::{MAX_OUTPUT_BYTES, ToolError};
use crate::AgentLimits;

/// Runs the commands that every tool is made of, as [`roundpen_task::Environment::exec`] does.
pub type Shell<'a> = &'a dyn Fn(&str, &[u8], Duration, usize) -> Result<Output, TaskError>;

pub(crate) struct Workspace<'a> {
    shell: Shell<'a>,
    time_left: Duration,
    command_time: Duration,
}

impl<'a> Workspace<'a> {
    pub fn new(shell: Shell<'a>, limits: &AgentLimits) -> Self {
        let time_left = limits.time.unwrap_or(Duration::MAX);
        Self { shell, time_left, command_time: limits.command_time }
    }

    pub fn is_out_of_time(&self) -> bool {
        self.time_left.is_zero()
    }

    /// Carries out any built-in tool but `task`.
    pub fn call(
        &mut self,
        tool: &str,
        given: &Arguments<'_>,
        skills: &[Skill],
    ) -> Result<String, ToolError> {
        let path = given.optional_text("path");
        let folder = path.map(|path| path.filter(|it| !it.is_empty()).unwrap_or("."));
        match tool {
            "ls" => self.ls(folder?),
            "read_file" => self.read_file(given, skills),
            "write_file" => self.write_file(given.text("file_path")?, given.text("content")?),
            "edit_file" => self.edit_file(given),
            "glob" => self.glob(folder?, given.text("pattern")?),
            "grep" => self.grep(folder?, given.text("pattern")?, given.optional_text("glob")?),
            _ => self.execute(given.text("command")?, given.count("timeout")?),
        }
    }

    pub fn execute(&mut self, command: &str, seconds: Option<u32>) -> Result<String, ToolError> {
        let output = self.command(command, seconds, MAX_OUTPUT_BYTES)?;
        outcome(output.status, &output.text)
    }

    /// Runs a command of the model's or of the harness's, and keeps `limit` bytes of its output.
    pub(super) fn command(
        &mut self,
        command: &str,
        seconds: Option<u32>,
        limit: usize,
    ) -> Result<Output, ToolError> {
        if command.contains('\0') {
            return Err("a command cannot hold a NUL character".into());
        }
        let asked = seconds.filter(|it| *it > 0).map(|it| Duration::from_secs(it.into()));
        self.run(command, "", asked.unwrap_or(self.command_time), limit)
    }

    /// Runs a script of our own, in which `$1` and so on are the `words`, whatever they hold.
    pub(super) fn script(
        &mut self,
        script: &str,
        words: &[&str],
        input: &str,
        limit: usize,
    ) -> Result<Output, ToolError> {
        // Taken as it is, such a path would quietly make a folder named `~`.
        if words.first().is_some_and(|path| *path == "./~" || path.starts_with("./~/")) {
            return Err("only a shell knows ~; give the full path".into());
        }
        let words = shlex::try_join(words.iter().copied());
        let words = words.map_err(|_| "a path or a pattern cannot hold a NUL character")?;
        let script = format!("set -- {words}\nexport LC_ALL=C\n{script}");
        let output = self.run(&script, input, self.command_time, limit)?;
        if output.status != 0 {
            return Err(clip(output.text.trim_end(), MAX_OUTPUT_BYTES).into());
        }
        Ok(output)
    }

    fn run(
        &mut self,
        command: &str,
        input: &str,
        time: Duration,
        limit: usize,
    ) -> Result<Output, ToolError> {
        let began = Instant::now();
        let output = (self.shell)(command, input.as_bytes(), time.min(self.time_left), limit);
        let output = output.map_err(|error| ToolError::Lost(error.into()))?;
        self.time_left = self.time_left.saturating_sub(began.elapsed());
        if output.timed_out {
            // The time that was left differs from run to run, and would break a replay.
            let limit =
                if self.is_out_of_time() { "the task's time".into() } else { format!("{time:?}") };
            let text = shown(&output.text);
            return Err(format!("the command was killed when {limit} had passed\n{text}").into());
        }
        Ok(output)
    }
}

/// What the model is told of a command that ended in time.
pub(super) fn outcome(status: i32, text: &str) -> Result<String, ToolError> {
    match status {
        0 => Ok(shown(text)),
        _ => Err(format!("the command exited with status {status}\n{}", shown(text)).into()),
    }
}

fn shown(text: &str) -> String {
    // Output that the shell has cut to the limit has a note in it, and is not cut again.
    const ROOM_FOR_A_NOTE: usize = 100;
    match text {
        "" => "(no output)".into(),
        text => clip(text, MAX_OUTPUT_BYTES + ROOM_FOR_A_NOTE).into(),
    }
}

/// A path that no program can take for an option.
pub(super) fn operand(path: &str) -> String {
    if path.starts_with('/') || path == "." { path.into() } else { format!("./{path}") }
}

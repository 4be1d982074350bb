//! One long-lived connection to supervisor.sh, which is far cheaper than an `exec` of the
//! engine's for each command.

use std::hash::{BuildHasher, RandomState};
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use memchr::memmem;

use crate::TaskError;
use crate::error::Result;
use crate::output::{Excerpt, Output};
use crate::process::Process;

/// The arguments of `sh` as process 1. The script comes as input, to keep it out of `ps`.
pub const BOOT: [&str; 2] =
    ["-c", r#"exec "$(command -v bash || echo sh)" -c 'read -r s; eval "$(printf %b "$s")"'"#];
/// A small file system of the supervisor's own, so that commands still run when the disk is full.
pub const SCRATCH: &str = "/run/roundpen";
pub const SCRATCH_BYTES: usize = 2 * MAX_INPUT;
/// The most bytes in a command and its standard input together.
pub const MAX_INPUT: usize = 32 << 20;

const SCRIPT: &str = concat!(include_str!("leftovers.sh"), include_str!("supervisor.sh"));
const CHECK_INTERVAL: Duration = Duration::from_millis(100);
const START_TIMEOUT: Duration = Duration::from_secs(120);
const ABORT_TIMEOUT: Duration = Duration::from_secs(60);
const KILLED: i32 = 137;
/// The statuses of sh and bash when they cannot fork.
const CANNOT_FORK: [i32; 2] = [2, 254];
/// The engine's status when the image has no `sh`.
const NOT_FOUND: i32 = 127;

/// Where and as whom a command runs.
#[derive(Clone, Default)]
pub struct Context {
    pub folder: String,
    /// `NAME=value`; the last of a name wins.
    pub variables: Vec<String>,
    /// The start of a command line that runs its rest as another user.
    pub launcher: Vec<String>,
}

pub struct Channel {
    process: Process,
    key: String,
    /// After a failure, replies no longer match requests, so every later command fails too.
    failure: Option<TaskError>,
    /// Whether a command was killed, and not by us. It is the only sign of memory running out.
    has_seen_a_kill: bool,
}

impl Channel {
    /// `preamble` runs in the supervisor's own shell, and sets `limits` to options of bash's `ulimit`.
    pub fn open(process: Process, preamble: &str) -> Result<Self> {
        let (key, mut reader) = (random_word(), OutputReader::new(0));
        let (mark, script) = (&reader.mark, SCRIPT);
        let script =
            format!("key={key} mark={mark} scratch={SCRATCH}\numask 022\n{preamble}\n{script}");
        process.send((script.replace('\\', r"\\").replace('\n', r"\n") + "\n").into());
        let began = Instant::now();
        while let Ok(chunk) = process.receive(START_TIMEOUT.saturating_sub(began.elapsed())) {
            match reader.take(&chunk).as_deref() {
                None => {}
                Some("") => {
                    return Ok(Self { process, key, failure: None, has_seen_a_kill: false });
                }
                Some(tool) => return Err(TaskError::Broken(format!("its image has no {tool}"))),
            }
        }
        let ended = process.stop();
        let why = format!("the environment does not start: {}", ended.summary());
        Err(if ended.status == NOT_FOUND { TaskError::Broken(why) } else { TaskError::Engine(why) })
    }

    pub fn run(
        &mut self,
        context: &Context,
        command: &str,
        input: &[u8],
        timeout: Duration,
        limit: usize,
    ) -> Result<Output> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let mut reader = OutputReader::new(limit);
        if command.len() + input.len() > MAX_INPUT || command.contains('\0') {
            let most = MAX_INPUT >> 20;
            let why =
                format!("a command has no NUL byte, and with its input is {most} MiB at most");
            reader.text.push(why.as_bytes());
            return Ok(reader.text.output(126, false));
        }
        let words =
            [&context.folder].into_iter().chain(&context.variables).chain(&context.launcher);
        let words = Vec::from_iter(words.map(|word| quote(word).replace('\n', r#"'"$nl"'"#)));
        let sizes = format!("{} {}", command.len(), input.len());
        self.request(&format!("start {} {sizes} {}", reader.mark, words.join(" ")));
        self.process.send([command.as_bytes(), input].concat());
        self.await_end(reader, timeout).inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// Kills every process but the supervisor.
    pub fn kill_all(&self) {
        self.request("kill -9 -1");
    }

    /// Runs a line in the supervisor's own shell, and gives the one line that it prints.
    pub fn ask(&mut self, line: &str) -> Result<String> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let mut reader = OutputReader::new(0);
        self.request(&format!("{{ printf '{0}<{0}>'; {line}; echo; }} >&4", reader.mark));
        let error = loop {
            match self.process.receive(ABORT_TIMEOUT).map(|chunk| reader.take(&chunk)) {
                Ok(None) => {}
                Ok(Some(reply)) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) => break silent(),
                Err(RecvTimeoutError::Disconnected) => break self.why_ended(),
            }
        };
        Err(self.failure.insert(error).clone())
    }

    fn await_end(&mut self, mut reader: OutputReader, timeout: Duration) -> Result<Output> {
        let began = Instant::now();
        let (mut checked, mut timed_out) = (began, false);
        let status = loop {
            match self.process.receive(CHECK_INTERVAL) {
                Ok(chunk) => {
                    if let Some(status) = reader.take(&chunk) {
                        break status;
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(self.why_ended()),
            }
            let overtime = began.elapsed().checked_sub(timeout);
            if overtime.is_some() && !timed_out {
                timed_out = true;
                self.request("abort");
            } else if overtime > Some(ABORT_TIMEOUT) {
                return Err(silent());
            } else if checked.elapsed() >= CHECK_INTERVAL {
                checked = Instant::now();
                self.request("check");
            }
        };
        let Ok(status) = status.parse() else {
            return Err(wrecked(reader.text.output(1, false).text.trim()));
        };
        self.request("finish");
        self.has_seen_a_kill |= status == KILLED && !timed_out;
        Ok(reader.text.output(if timed_out { KILLED } else { status }, timed_out))
    }

    /// Runs a line in the supervisor's own shell, before whatever is sent next.
    pub fn request(&self, line: &str) {
        self.process.send(format!("\n{} {line}\n", self.key).into());
    }

    fn why_ended(&self) -> TaskError {
        let ended = self.process.stop();
        if CANNOT_FORK.contains(&ended.status) && ended.text.is_empty() {
            return wrecked("it has too many processes");
        }
        if ended.status == KILLED && self.has_seen_a_kill {
            return wrecked("it ran out of memory");
        }
        TaskError::Engine(format!("the environment ended by itself: {}", ended.summary()))
    }
}

fn silent() -> TaskError {
    TaskError::Engine("the environment stopped answering".into())
}

fn wrecked(why: &str) -> TaskError {
    let colon = if why.is_empty() { "" } else { ": " };
    TaskError::NoReward(format!("the environment can no longer run commands{colon}{why}"))
}

/// Picks one command's output and status from the stream, however that is cut into chunks.
struct OutputReader {
    mark: String,
    has_begun: bool,
    pending: Vec<u8>,
    text: Excerpt,
}

impl OutputReader {
    fn new(limit: usize) -> Self {
        let text = Excerpt::new(limit);
        Self { mark: random_word(), has_begun: false, pending: Vec::new(), text }
    }

    /// The status, once it has come.
    fn take(&mut self, chunk: &[u8]) -> Option<String> {
        self.pending.extend(chunk);
        loop {
            let mark = format!("{}{}", self.mark, if self.has_begun { '>' } else { '<' });
            let found = memmem::find(&self.pending, mark.as_bytes());
            let before = found.unwrap_or(self.pending.len().saturating_sub(mark.len()));
            if self.has_begun {
                self.text.push(&self.pending[..before]);
            }
            self.pending.drain(..before);
            found?;
            if self.has_begun {
                let end = memchr::memchr(b'\n', &self.pending)?;
                return Some(String::from_utf8_lossy(&self.pending[mark.len()..end]).into());
            }
            self.pending.drain(..mark.len());
            self.has_begun = true;
        }
    }
}

pub fn random_word() -> String {
    format!("{:016x}", RandomState::new().hash_one(()))
}

/// One word for a shell. Always in single quotes, so that a line end in it can be spliced out.
pub fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commands_output_is_found_wherever_the_stream_is_cut() {
        for size in 1..70 {
            let mut reader = OutputReader::new(100);
            let stream = format!("stale{0}<one\ntwo{0}>42\nlate", reader.mark);
            let status = stream.as_bytes().chunks(size).find_map(|chunk| reader.take(chunk));
            assert_eq!(status.as_deref(), Some("42"));
            assert_eq!(reader.text.output(0, false).text, "one\ntwo");
        }
    }
}

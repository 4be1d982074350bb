//! `cmd:`, a program of the user's as a model.

mod group;
pub(crate) mod text;

use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::time::Duration;
use std::{env, io};

use group::Group;
use rustix::fs::{Access, access};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::time::{sleep, timeout};

use crate::attempt::{Attempt, AttemptError, MAX_REPLY_BYTES, silence, too_large};
use crate::{ModelError, Reply, Request, Secrets, Settings, Usage};

/// How much of the end of standard error is kept.
const KEPT_BYTES: usize = 8192;
/// How long something that the program left running may keep its output open.
const LINGER: Duration = Duration::from_secs(1);

pub struct Program {
    name: String,
    arguments: Vec<String>,
}

impl Program {
    pub fn open(line: &str, settings: &Settings) -> Result<Self, String> {
        let words = shlex::split(line).ok_or("a quote is not closed")?;
        let (name, arguments) = words.split_first().ok_or("no program is named")?;
        if let Some((key, _)) = settings.options.first() {
            return Err(format!("a program takes no model options: pass {key} as an argument"));
        }
        let places = match name.contains('/') {
            true => vec![PathBuf::new()],
            false => env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect(),
        };
        let runs = |file: &Path| file.is_file() && access(file, Access::EXEC_OK).is_ok();
        match places.iter().any(|place| runs(&place.join(name))) {
            true => Ok(Self { name: name.clone(), arguments: arguments.to_vec() }),
            false if Path::new(name).is_file() => {
                Err(format!("{name} is a file: make it executable and give its path, as in ./name"))
            }
            false => {
                let shown = Secrets::default().hide_in_command(name);
                let advice =
                    if name.contains('=') { ": to set a variable, begin with env" } else { "" };
                Err(format!("there is no program {shown}{advice}"))
            }
        }
    }

    async fn run(&self, request: &Request, prompt: &str) -> io::Result<Output> {
        let group = Group::new()?;
        let mut command = Command::new(&self.name);
        command.args(&self.arguments).process_group(group.id()).kill_on_drop(true);
        command.env("ROUNDPEN_CALL_PURPOSE", &request.purpose);
        command.env("ROUNDPEN_CALL_KEY", &request.key);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let mut input = child.stdin.take().expect("it is piped");
        let mut stdout = child.stdout.take().expect("it is piped").take(MAX_REPLY_BYTES as u64 + 1);
        let stderr = child.stderr.take().expect("it is piped");
        let (mut output, mut errors) = (Vec::new(), Vec::new());
        let write = async move {
            // A program is free not to read its prompt.
            let _ = input.write_all(prompt.as_bytes()).await;
            drop(input);
            std::future::pending().await
        };
        let read = async {
            let read_output = async {
                while stdout.read_buf(&mut output).await? > 0 {}
                if stdout.limit() == 0 { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(()) }
            };
            tokio::try_join!(read_output, keep_end(stderr, &mut errors))
        };
        let linger = async {
            let _ = child.wait().await;
            sleep(LINGER).await;
        };
        tokio::select! {
            biased;
            read = read => drop(read?),
            () = linger => {}
            () = write => {}
        }
        Ok(Output { status: child.wait().await?, stdout: output, stderr: errors })
    }
}

async fn keep_end(mut pipe: impl AsyncRead + Unpin, kept: &mut Vec<u8>) -> io::Result<()> {
    while pipe.read_buf(kept).await? > 0 {
        kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
    }
    Ok(())
}

impl Attempt for Program {
    const RETRIES: u32 = 2;
    const FIRST_WAIT: Duration = Duration::from_millis(100);

    async fn attempt(&self, request: &Request, patience: Duration) -> Result<Reply, AttemptError> {
        let prompt = text::prompt(request);
        let ran = timeout(patience, self.run(request, &prompt)).await;
        let ran = ran.map_err(|_| AttemptError::transient(silence(patience)))?;
        let Output { status, stdout, stderr } = ran.map_err(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => too_large(),
            _ => AttemptError::permanent(ModelError::Refused, format!("cannot run it: {error}")),
        })?;
        if !status.success() {
            let said = if stderr.trim_ascii().is_empty() { &stdout } else { &stderr };
            let failure = AttemptError::transient(format!("the program ended with {status}"));
            return Err(failure.quoting(String::from_utf8_lossy(said)));
        }
        let text = String::from_utf8_lossy(&stdout);
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned();
        let tool_calls = if request.tools.is_empty() { vec![] } else { text::tool_calls(&text) };
        let usage = Usage::guess(prompt.len(), text.len());
        Ok(Reply { text, tool_calls, usage, ..Reply::default() })
    }
}

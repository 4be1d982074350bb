//! Child processes: trusted tools, and compilers that are given untrusted input.

use std::io::{self, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use bytesize::{ByteSize, GIB};
use regex::Regex;
use roundpen_sandbox::{HostError, clip};
use rustix::io::Errno;
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process_group, setrlimit};

use crate::ulimit::outside_cause;

const MAX_STDERR: u64 = 64 << 10;
const MAX_MEMORY: u64 = 4 * GIB;
const MAX_FILE_SIZE: u64 = GIB;
/// Processor time decides, so that a busy machine changes no verdict. Wall time is the backstop.
const WALL_TIME_FACTOR: u64 = 12;

/// Runs a trusted tool and returns its standard output.
pub fn run_tool(command: &mut Command, purpose: &str) -> Result<String, HostError> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().map_err(|error| {
        HostError::because(format!("cannot {purpose}: `{program}` does not start"), error)
    })?;
    if !output.status.success() {
        let stderr = without_credentials(&String::from_utf8_lossy(&output.stderr));
        let (status, said) = (output.status, clip(stderr.trim(), 4 << 10));
        return Err(HostError::new(format!("cannot {purpose} ({status}):\n{said}")));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}

/// Cargo and rustup quote the URL of a mirror that they cannot reach.
fn without_credentials(text: &str) -> String {
    let pattern = |source| Regex::new(source).expect("the pattern is valid");
    let text = pattern(r"://[^/\s]+@").replace_all(text, "://[hidden]@");
    pattern(r#"(://[^\s?]+\?)[^\s`'")]+"#).replace_all(&text, "${1}[hidden]").into()
}

pub struct Finished {
    pub status: ExitStatus,
    pub stderr: String,
    cpu_seconds: u64,
}

impl Finished {
    /// How the process broke its limits, if it was ended by a signal.
    pub fn overrun(&self) -> Option<String> {
        self.status.signal().map(|_| {
            let (seconds, memory) = (self.cpu_seconds, ByteSize(MAX_MEMORY));
            format!(
                "compiling needed more than {seconds} s of processor time or {memory} of memory"
            )
        })
    }
}

/// Runs a compiler with no environment, under limits, in a process group that does not outlive it.
/// A failure that its input is not to blame for is an error.
pub fn run_limited(command: &mut Command, cpu_seconds: u64) -> io::Result<Finished> {
    // SAFETY: between fork and exec the closure makes system calls only, and does not allocate.
    unsafe {
        command.pre_exec(move || {
            lower_limits(cpu_seconds, setrlimit)?;
            // Ctrl-C does not reach another process group.
            #[cfg(target_os = "linux")]
            rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
            Ok(())
        });
    }
    command.env_clear().process_group(0);
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let group = Pid::from_child(&child);
    let mut pipe = child.stderr.take().expect("it is piped");

    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let backstop = Duration::from_secs(cpu_seconds * WALL_TIME_FACTOR);
            if ended.recv_timeout(backstop) == Err(RecvTimeoutError::Timeout) {
                let _ = kill_process_group(group, Signal::KILL);
            }
        });
        let mut stderr = Vec::new();
        (&mut pipe).take(MAX_STDERR).read_to_end(&mut stderr)?;
        io::copy(&mut pipe, &mut io::sink())?;
        let status = child.wait()?;
        if status.signal().is_some() {
            // A killed compiler leaves its linker behind.
            let _ = kill_process_group(group, Signal::KILL);
        }
        let stderr = String::from_utf8_lossy(&stderr).into_owned();
        match outside_cause(status, &stderr).filter(|_| !status.success()) {
            Some(cause) => Err(io::Error::other(cause)),
            None => Ok(Finished { status, stderr, cpu_seconds }),
        }
    })
}

fn lower_limits(
    cpu_seconds: u64,
    mut set: impl FnMut(Resource, Rlimit) -> Result<(), Errno>,
) -> Result<(), Errno> {
    for (resource, most) in [
        (Resource::Cpu, cpu_seconds),
        (Resource::Data, MAX_MEMORY),
        (Resource::Fsize, MAX_FILE_SIZE),
        (Resource::Core, 0),
    ] {
        let most = Some(getrlimit(resource).current.map_or(most, |now| now.min(most)));
        match set(resource, Rlimit { current: most, maximum: most }) {
            // macOS refuses a limit below the address space in use, which is far above ours.
            Err(Errno::INVAL) if resource == Resource::Data => {}
            other => other?,
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_may_refuse_the_memory_limit_as_macos_does_and_no_other() {
        let with_refusal = |refused, error| {
            let mut set = Vec::new();
            let kernel = |resource, _| {
                if resource == refused {
                    return Err(error);
                }
                set.push(resource);
                Ok(())
            };
            lower_limits(1, kernel).map(|()| set)
        };
        let others = vec![Resource::Cpu, Resource::Fsize, Resource::Core];
        assert_eq!(with_refusal(Resource::Data, Errno::INVAL), Ok(others));
        assert_eq!(with_refusal(Resource::Data, Errno::PERM), Err(Errno::PERM));
        assert_eq!(with_refusal(Resource::Cpu, Errno::INVAL), Err(Errno::INVAL));
    }

    #[test]
    fn a_tools_error_quotes_a_mirror_without_its_credentials() {
        let script = "echo 'no `sparse+https://me:k3y@mirror/index/?sig=k3y`: 401' >&2; exit 1";
        let error = run_tool(Command::new("sh").args(["-c", script]), "fetch").unwrap_err();
        let shown = "no `sparse+https://[hidden]@mirror/index/?[hidden]`: 401";
        assert!(error.to_string().ends_with(shown), "{error}");
    }
}

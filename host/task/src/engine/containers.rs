//! Environments in containers, through the `docker` or `podman` command.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};
use serde::Deserialize;

use super::Engine;
use crate::environment::ImageConfig;
use crate::environment::channel::{BOOT, Channel, SCRATCH, SCRATCH_BYTES, random_word};
use crate::error::Result;
use crate::process::{Processes, Shutdown};
use crate::task::config::Config;
use crate::task::tree::digest;
use crate::{Output, TaskError};

const QUERY_TIMEOUT: Duration = Duration::from_secs(60);
const DEFAULT_STORAGE_MB: u64 = 10 << 10;

/// The supervisor is process 1 and root. When its input closes, even because we were killed, the
/// container ends and removes itself.
const RUN: &str = "run --rm --interactive --pull never --log-driver none --no-healthcheck \
    --stop-timeout 0 --init=false --user 0:0 --entrypoint sh --cap-add SYS_CHROOT --pids-limit 4096";

/// An image, or a failure that a retry would not mend. It is locked during the build or pull.
type Slot = Mutex<Option<Result<Arc<Image>>>>;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Image {
    pub id: String,
    pub config: Option<ImageConfig>,
}

pub struct Containers {
    pub engine: Engine,
    program: PathBuf,
    owner: String,
    machine_label: String,
    pub(super) processes: Arc<Processes>,
    pub(super) images: Mutex<HashMap<String, Arc<Slot>>>,
}

impl Containers {
    pub fn new(engine: Engine, program: PathBuf, owner: &str, processes: Arc<Processes>) -> Self {
        let (owner, machine_label, images) = (owner.into(), machine_label(), Mutex::default());
        Self { engine, program, owner, machine_label, processes, images }
    }

    /// Checks that the engine answers, and gives the containers of runs that were killed.
    pub fn leftovers(&self) -> Result<Vec<String>> {
        let names = self.list().map_err(|why| TaskError::Setup(why.to_string()))?;
        Ok(names.lines().filter(|name| has_lost_its_process(name)).map(String::from).collect())
    }

    pub fn remove_leftovers(self) -> Result<Self> {
        let leftovers = self.leftovers()?;
        if !leftovers.is_empty() {
            // A failed removal is ignored: another run or the container may have been first.
            self.query(self.removal(&leftovers))?;
        }
        Ok(self)
    }

    pub fn start(&self, config: &Config, image: &Image) -> Result<Channel> {
        let name = format!("roundpen-{}-{}", std::process::id(), random_word());
        let mut command = self.command(RUN.split_whitespace());
        command.args(["--name", &name, "--label", &self.machine_label]);
        command.args(["--label", &format!("roundpen.owner={}", self.owner)]);
        command.args(["--tmpfs", &format!("{SCRATCH}:size={SCRATCH_BYTES},mode=755")]);
        if let Some(cpus) = config.cpus {
            // Docker refuses more CPUs than the machine has.
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            command.arg(format!("--cpus={}", cpus.min(cores as f64)));
        }
        if let Some(megabytes) = config.memory_mb {
            command.arg(format!("--memory={megabytes}m"));
        }
        if !config.network {
            command.arg("--network=none");
        }
        if self.engine == Engine::Podman {
            // Podman hands on the host's proxy variables, and looks for keys even in binary input.
            command.args(["--http-proxy=false", "--detach-keys="]);
            // When memory runs out, its monitor makes a file `oom` wherever it was started.
            #[cfg(target_os = "linux")]
            command.current_dir("/proc");
        }
        command.arg(&image.id).args(BOOT);
        let shutdown = Shutdown::CloseInput(Some(Box::new(self.removal(&[name]))));
        // Few storage drivers have quotas; this at least stops one runaway file. `--ulimit` would
        // replace the limits in the user's containers.conf.
        let limits =
            format!("limits='-f {}'", config.storage_mb.unwrap_or(DEFAULT_STORAGE_MB) << 10);
        Channel::open(self.processes.spawn(command, shutdown)?, &limits)
    }

    /// The containers that were started from this machine. It fails if the engine is down.
    pub(super) fn list(&self) -> Result<String> {
        let filter = format!("label={}", self.machine_label);
        let arguments = ["ps", "--all", "--format", "{{.Names}}", "--filter", &filter];
        let listed = self.query(self.command(arguments))?;
        if !listed.succeeded() {
            let (engine, why) = (self.engine, listed.summary());
            return Err(TaskError::Engine(format!("`{engine}` does not work: {why}")));
        }
        Ok(listed.text)
    }

    pub(super) fn command<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments);
        command
    }

    pub(super) fn query(&self, command: Command) -> Result<Output> {
        self.processes.run(command, Vec::new(), QUERY_TIMEOUT)
    }

    fn removal(&self, names: &[String]) -> Command {
        self.command(
            ["rm", "--force", "--volumes"].into_iter().chain(names.iter().map(String::as_str)),
        )
    }
}

/// Names this machine. Several can share an engine, and the process id in a container's name
/// is valid only on the machine that started it.
fn machine_label() -> String {
    let mut host = [0u8; 256];
    // SAFETY: the length given is the buffer's own.
    unsafe { libc::gethostname(host.as_mut_ptr().cast(), host.len()) };
    let host = host.split(|&byte| byte == 0).next();
    let machine = std::fs::read_to_string("/etc/machine-id").ok();
    let namespace = std::fs::read_link("/proc/self/ns/pid").ok();
    format!("roundpen.machine={}", &digest(&(host, machine, namespace))[..16])
}

fn has_lost_its_process(name: &str) -> bool {
    let id = name.strip_prefix("roundpen-").and_then(|rest| rest.split('-').next()?.parse().ok());
    id.and_then(Pid::from_raw).is_some_and(|id| test_kill_process(id) == Err(Errno::SRCH))
}

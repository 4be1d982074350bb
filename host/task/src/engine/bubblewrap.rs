//! Environments with no image: the host's programs, read-only, over a file system in memory.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use crate::TaskError;
use crate::environment::channel::{BOOT, Channel, SCRATCH, SCRATCH_BYTES};
use crate::error::Result;
use crate::process::{Processes, Shutdown};
use crate::task::config::Config;

const DEFAULT_MEMORY_MB: u64 = 2048;
const MAX_PROCESSES: u32 = 512;
const SHARED_MEMORY_BYTES: u64 = 64 << 20;
const NOBODY: u32 = 65534;
const PROGRAM_FOLDERS: [&str; 4] = ["/usr/sbin", "/usr/bin", "/sbin", "/bin"];

/// All that is seen of the host. /usr/local, /usr/src and the rest of /etc may hold private files.
const SYSTEM: &str = "/usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/include \
    /usr/share /bin /sbin /lib /lib32 /lib64 /etc/alternatives /etc/ld.so.cache";

/// The environment's root may ignore the modes of its own files, as in a container, and no more.
const CONFINEMENT: &str = "--unshare-all --unshare-user --disable-userns --die-with-parent \
    --new-session --as-pid-1 --uid 0 --gid 0 --cap-drop ALL --cap-add CAP_DAC_OVERRIDE \
    --hostname task --chdir /";

const FOLDERS: &str = "/etc /home /mnt /opt /root /srv /tmp /usr/local/bin /var/log /var/tmp";

const SYSTEM_FILES: &str = r#"echo root:x:0:0:root:/root:/bin/bash >/etc/passwd
echo root:x:0: >/etc/group
echo 127.0.0.1 localhost task >/etc/hosts"#;

pub struct Bubblewrap {
    program: PathBuf,
    /// Root starts bwrap as `nobody` through this file, since `nobody` may not reach its folder.
    opened: File,
    processes: Arc<Processes>,
}

impl Bubblewrap {
    pub fn try_out(program: PathBuf, processes: Arc<Processes>) -> Result<Self> {
        let opened = File::open(&program)
            .map_err(|why| TaskError::Setup(format!("cannot open {}: {why}", program.display())))?;
        let bubblewrap = Self { program, opened, processes };
        bubblewrap.open(DEFAULT_MEMORY_MB, DEFAULT_MEMORY_MB).map_err(|why| {
            TaskError::Setup(format!(
                "bubblewrap does not work here; it must be version 0.8 or later, and users other \
                 than root must be allowed to make user namespaces: {why}"
            ))
        })?;
        Ok(bubblewrap)
    }

    pub fn start(&self, config: &Config) -> Result<Channel> {
        let memory_mb = config.memory_mb.unwrap_or(DEFAULT_MEMORY_MB);
        self.open(memory_mb, config.storage_mb.map_or(memory_mb, |it| it.min(memory_mb)))
    }

    fn open(&self, memory_mb: u64, storage_mb: u64) -> Result<Channel> {
        let mut command = self.command();
        let in_memory = |command: &mut Command, folder: &str, bytes: u64| {
            command.args(["--size", &bytes.to_string(), "--tmpfs", folder]);
        };
        command.args(CONFINEMENT.split_whitespace());
        in_memory(&mut command, "/", storage_mb << 20);
        command.args(FOLDERS.split_whitespace().flat_map(|folder| ["--dir", folder]));
        for path in SYSTEM.split_whitespace() {
            match std::fs::read_link(path) {
                Ok(target) => command.arg("--symlink").arg(target).arg(path),
                Err(_) => command.args(["--ro-bind-try", path, path]),
            };
        }
        command.args(["--proc", "/proc", "--dev", "/dev"]);
        in_memory(&mut command, "/dev/shm", SHARED_MEMORY_BYTES);
        in_memory(&mut command, SCRATCH, SCRATCH_BYTES as u64);
        // /dev has no size limit, so it must not be writable.
        command.args(["--remount-ro", "/dev"]);
        command.arg("/bin/sh").args(BOOT);

        let path = format!("/usr/local/bin:{}", PROGRAM_FOLDERS.join(":"));
        command.env_clear().env("PATH", path).env("HOME", "/root");
        // The environment has only root, and tar fails if it cannot give files to their owners.
        command.env("TAR_OPTIONS", "--no-same-owner");
        // The limits are set inside the namespace, where the user's other processes do not count.
        let limits = format!("limits='-c 0 -u {MAX_PROCESSES} -d {}'", memory_mb << 10);
        let process = self.processes.spawn(command, Shutdown::CloseInput(None))?;
        Channel::open(process, &format!("{limits}\n{SYSTEM_FILES}"))
    }

    fn command(&self) -> Command {
        // Mapped to the real root, a command would own the host's devices and escape its limits.
        let mut command = if rustix::process::geteuid().is_root() {
            let mut command = Command::new(format!("/proc/self/fd/{}", self.opened.as_raw_fd()));
            command.arg0("bwrap").uid(NOBODY).gid(NOBODY);
            command
        } else {
            Command::new(&self.program)
        };
        command.current_dir("/");
        // SAFETY: between fork and exec the closure makes system calls only, and does not allocate.
        unsafe {
            command.pre_exec(|| {
                // No keys or open files are inherited from whoever started us.
                #[cfg(target_os = "linux")]
                {
                    libc::syscall(libc::SYS_keyctl, libc::KEYCTL_JOIN_SESSION_KEYRING, 0usize);
                    if libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC)
                        < 0
                    {
                        return Err(std::io::Error::last_os_error());
                    }
                }
                Ok(())
            });
        }
        command
    }
}

pub fn check_programs(programs: &[String]) -> Result<()> {
    let is_there = |name: &str| PROGRAM_FOLDERS.iter().any(|it| Path::new(it).join(name).is_file());
    let needed = ["bash"].into_iter().chain(programs.iter().map(String::as_str));
    let missing = Vec::from_iter(needed.filter(|name| !is_there(name))).join(", ");
    if !missing.is_empty() {
        return Err(TaskError::Setup(format!("under bubblewrap it needs {missing} in /usr/bin")));
    }
    Ok(())
}

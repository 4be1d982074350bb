//! The engine's processes on the host. Each can be stopped from any thread.

mod processes;

use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

pub use processes::Processes;
use rustix::process::{Pid, Signal, kill_process_group};

use crate::output::{Excerpt, Output};

const MAX_ERROR_BYTES: usize = 4 << 10;
const CHUNK: usize = 64 << 10;
/// How long a process has to tidy up before it is killed.
const GRACE: Duration = Duration::from_secs(15);

/// How to ask a process to end.
pub enum Shutdown {
    /// It ends with its input. Should it end badly, the command clears what it left.
    CloseInput(Option<Box<Command>>),
    /// SIGHUP, on which Podman removes the container of a build's step. On SIGTERM it leaves it.
    HangUp,
}

/// Dropping it stops the process.
pub struct Process {
    /// Declared first, so that it is dropped first and unread output cannot block the process.
    output: Receiver<Vec<u8>>,
    handle: Handle,
}

struct Handle(Arc<Shared>);

struct Shared {
    state: Mutex<(Child, Shutdown)>,
    /// `None` closes the input.
    input: Sender<Option<Vec<u8>>>,
    errors: Arc<Mutex<Excerpt>>,
    listener: JoinHandle<()>,
    status: OnceLock<i32>,
}

impl Process {
    fn spawn(mut command: Command, shutdown: Shutdown) -> io::Result<Self> {
        // The process gets its own group, so that Ctrl-C does not end it before it has cleaned up.
        set_signals(command.process_group(0), matches!(shutdown, Shutdown::HangUp));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let errors = Arc::new(Mutex::new(Excerpt::new(MAX_ERROR_BYTES)));
        let (heard, (spawned, child)) = (errors.clone(), mpsc::channel());
        // A parent-death signal fires when the spawning thread ends. This one outlives the child.
        let listener = thread::Builder::new().spawn(move || {
            let mut child = command.spawn();
            let stderr = child.as_mut().ok().and_then(|child| child.stderr.take());
            let _ = spawned.send(child);
            if let Some(stderr) = stderr {
                read_chunks(stderr, |chunk| heard.lock().unwrap().push(chunk));
            }
        })?;
        let mut child = child.recv().expect("the listener reports")?;

        let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("piped");
        let (input, to_write) = mpsc::channel::<Option<Vec<u8>>>();
        thread::spawn(move || {
            to_write.iter().map_while(|it| it).try_for_each(|it| stdin.write_all(&it))
        });
        let (read, output) = mpsc::sync_channel(64);
        thread::spawn(move || read_chunks(stdout, |chunk| drop(read.send(chunk.to_vec()))));

        let (state, status) = (Mutex::new((child, shutdown)), OnceLock::new());
        let shared = Shared { state, input, errors, listener, status };
        Ok(Self { output, handle: Handle(Arc::new(shared)) })
    }

    /// Never blocks. A process that has ended shows in [`Self::receive`].
    pub fn send(&self, bytes: Vec<u8>) {
        let _ = self.handle.0.input.send(Some(bytes));
    }

    pub fn receive(&self, timeout: Duration) -> Result<Vec<u8>, RecvTimeoutError> {
        self.output.recv_timeout(timeout)
    }

    /// Ends the process, and gives its status and standard error.
    pub fn stop(&self) -> Output {
        let shared = &self.handle.0;
        let status = shared.stop();
        wait_until(Duration::from_secs(1), || shared.listener.is_finished());
        shared.errors.lock().unwrap().output(status, false)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl Shared {
    fn close_input(&self) {
        let _ = self.input.send(None);
    }

    fn stop(&self) -> i32 {
        *self.status.get_or_init(|| {
            let (child, shutdown) = &mut *self.state.lock().unwrap();
            let group = Pid::from_child(child);
            self.close_input();
            if matches!(shutdown, Shutdown::HangUp) && !has_ended(child) {
                let _ = kill_process_group(group, Signal::HUP);
            }
            let status = wait_or_kill(child);
            if let (Shutdown::CloseInput(Some(clear)), 1..) = (shutdown, status) {
                clear.process_group(0).stdin(Stdio::null());
                let clearing = clear.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
                // What cannot be cleared now is cleared by the next run.
                let _ = clearing.map(|mut it| wait_or_kill(&mut it));
            }
            status
        })
    }
}

fn wait_or_kill(child: &mut Child) -> i32 {
    if !wait_until(GRACE, || has_ended(child)) {
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    let status = child.wait().ok();
    status.and_then(|it| it.code().or(it.signal().map(|signal| 128 + signal))).unwrap_or(1)
}

fn has_ended(child: &mut Child) -> bool {
    !matches!(child.try_wait(), Ok(None))
}

fn wait_until(timeout: Duration, mut done: impl FnMut() -> bool) -> bool {
    let began = Instant::now();
    while !done() {
        if began.elapsed() > timeout {
            return false;
        }
        thread::sleep(Duration::from_micros(200) + began.elapsed() / 50);
    }
    true
}

fn read_chunks(mut from: impl Read, mut take: impl FnMut(&[u8])) {
    let mut buffer = vec![0; CHUNK];
    loop {
        match from.read(&mut buffer) {
            Ok(count @ 1..) => take(&buffer[..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}

/// Resets the signals that a child would inherit as ignored under `nohup` or a script's `&`.
fn set_signals(command: &mut Command, ends_with_parent: bool) {
    // SAFETY: between fork and exec the closure makes system calls only, and does not allocate.
    unsafe {
        command.pre_exec(move || {
            for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT] {
                libc::signal(signal, libc::SIG_DFL);
            }
            if ends_with_parent {
                #[cfg(target_os = "linux")]
                rustix::process::set_parent_process_death_signal(Some(Signal::HUP))?;
            }
            Ok(())
        });
    }
}

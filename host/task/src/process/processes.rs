//! The list of running processes, so that Ctrl-C can stop them all.

use std::process::Command;
use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::{GRACE, MAX_ERROR_BYTES, Process, Shared, Shutdown, has_ended, wait_until};
use crate::TaskError;
use crate::error::Result;
use crate::output::{Excerpt, Output};

const MAX_OUTPUT_BYTES: usize = 1 << 20;

/// All running processes; `None` once they were stopped.
pub struct Processes(Mutex<Option<Vec<Weak<Shared>>>>);

impl Processes {
    pub fn new() -> Self {
        Self(Mutex::new(Some(Vec::new())))
    }

    pub fn spawn(&self, command: Command, shutdown: Shutdown) -> Result<Process> {
        let mut guard = self.0.lock().unwrap();
        let running = guard.as_mut().ok_or(TaskError::Stopped)?;
        let program = command.get_program().display().to_string();
        let process = Process::spawn(command, shutdown)
            .map_err(|error| TaskError::Engine(format!("`{program}` does not start: {error}")))?;
        running.retain(|it| it.strong_count() > 0);
        running.push(Arc::downgrade(&process.handle.0));
        Ok(process)
    }

    /// Runs a command to its end. The text is its standard output, and its errors if it fails.
    pub fn run(&self, command: Command, input: Vec<u8>, timeout: Duration) -> Result<Output> {
        let process = self.spawn(command, Shutdown::HangUp)?;
        process.send(input);
        process.handle.0.close_input();
        let (began, mut stdout) = (Instant::now(), Excerpt::new(MAX_OUTPUT_BYTES));
        let timed_out = loop {
            match process.receive(timeout.saturating_sub(began.elapsed())) {
                Ok(_) if began.elapsed() > timeout => break true,
                Ok(chunk) => stdout.push(&chunk),
                Err(RecvTimeoutError::Timeout) => break true,
                Err(RecvTimeoutError::Disconnected) => break false,
            }
        };
        if !timed_out {
            wait_until(GRACE, || has_ended(&mut process.handle.0.state.lock().unwrap().0));
        }
        let ended = process.stop();
        self.check_running()?;
        let stdout = stdout.output(ended.status, timed_out);
        if stdout.succeeded() {
            return Ok(stdout);
        }
        let mut all = Excerpt::new(MAX_ERROR_BYTES);
        [stdout.text, ended.text].iter().for_each(|text| all.push(text.as_bytes()));
        Ok(all.output(ended.status, timed_out))
    }

    pub fn check_running(&self) -> Result<()> {
        self.0.lock().unwrap().as_ref().map(drop).ok_or(TaskError::Stopped)
    }

    pub fn stop_all(&self) {
        // The lock is held throughout, so that no other caller goes on to exit before the end.
        let mut guard = self.0.lock().unwrap();
        thread::scope(|scope| {
            for process in guard.take().iter().flatten().filter_map(Weak::upgrade) {
                scope.spawn(move || process.stop());
            }
        });
    }
}

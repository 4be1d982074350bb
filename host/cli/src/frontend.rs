//! What the command brings to a job: its worker, and the terminal for notes and for a person.

use std::io::{self, BufRead, Read};
use std::sync::Arc;

use roundpen_api::Frontend;
use roundpen_arena::{Executor, HostError, Libraries, Sandbox, Worker};
use roundpen_play::{Console, PlayContext};

use crate::terminal;

const LONGEST_LINE: u64 = 1 << 20;

#[derive(Clone)]
pub struct CommandLine {
    pub worker: Worker,
    pub libraries: Option<Arc<dyn Libraries>>,
}

impl Frontend for CommandLine {
    fn executor(&self, stack: u64) -> Result<Executor, HostError> {
        let executor =
            roundpen_api::executor(Sandbox::new(stack)?, self.worker.clone(), terminal::note)?;
        Ok(self.libraries.iter().cloned().fold(executor, Executor::with_libraries))
    }

    fn lend(&self, context: &mut PlayContext<'_>) {
        context.console = Some(Arc::new(self.clone()));
    }

    fn notes(&self) -> fn(&str) {
        terminal::note
    }
}

/// Writes to standard error, which leaves standard output to the results.
impl Console for CommandLine {
    fn show(&self, text: &str) {
        terminal::note(text);
    }

    fn read_line(&self) -> Option<String> {
        let mut line = Vec::new();
        let length = io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut line).ok()?;
        (length > 0).then(|| String::from_utf8_lossy(&line).into_owned())
    }
}

//! What the command and the Python package each bring to a job.

use std::io::{self, Write};

use roundpen_arena::{Cache, Compiler, Executor, HostError, Sandbox, Worker};
use roundpen_model::{Ledger, Model, ModelError, ModelSpec, Settings};
use roundpen_play::PlayContext;

pub trait Frontend {
    /// An executor whose guests have this many bytes of stack.
    fn executor(&self, stack: u64) -> Result<Executor, HostError>;

    /// Adds what only the caller can bring to a match: a person's console, or its own players.
    fn lend(&self, context: &mut PlayContext<'_>);

    /// Where notes for the user go.
    fn notes(&self) -> fn(&str) {
        note
    }

    /// Opens the model that writes harnesses, or that drives the terminal agent.
    fn open_model(
        &self,
        spec: &ModelSpec,
        settings: &Settings,
        ledger: &Ledger,
    ) -> Result<Model, ModelError> {
        roundpen_store::open_model(spec, settings, ledger)
    }
}

/// An executor with the user's cache, which announces each step of its set-up.
pub fn executor(sandbox: Sandbox, worker: Worker, note: fn(&str)) -> Result<Executor, HostError> {
    let cache = Cache::for_user()?.on_set_up(move |step| note(&format!("{step} (once)...")));
    Ok(Executor::with(Compiler::new(sandbox, cache, worker)))
}

/// Writes a line to standard error.
pub fn note(text: &str) {
    // If standard error is closed, there is nowhere to report that.
    let _ = writeln!(io::stderr(), "{}", inert(text));
}

/// Text that is safe to show in a terminal, whoever wrote it.
pub fn inert(text: &str) -> String {
    escape(text, |c| c.escape_default().to_string())
}

/// Spells out the characters that would move the cursor, change colours or reorder text.
pub fn escape(text: &str, spell: impl Fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || c.is_control() && c != '\n' && c != '\t' {
            escaped += &spell(c);
        } else {
            escaped.push(c);
        }
    }
    escaped
}

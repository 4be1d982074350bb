//! The terminal, for a person who plays.

use std::io::{self, BufRead, Read};

use roundpen_play::Console;

use crate::terminal;

const LONGEST_LINE: u64 = 1 << 20;

/// Writes to standard error, which leaves standard output to the results.
pub struct Terminal;

impl Console for Terminal {
    fn show(&self, text: &str) {
        terminal::note(text);
    }

    fn read_line(&self) -> Option<String> {
        let mut line = Vec::new();
        let length = io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut line).ok()?;
        (length > 0).then(|| String::from_utf8_lossy(&line).into_owned())
    }
}

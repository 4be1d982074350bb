//! Output that is safe to show, whoever wrote the text in it.

use std::io::{self, Write};
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

/// Draws on standard error, and only if that is a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub fn print(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", inert(text))
}

/// One line of JSON. serde_json leaves DEL and the C1 controls as they are, and terminals obey those.
pub fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    let json = serde_json::to_string(value)?;
    writeln!(io::stdout(), "{}", escape(&json, |c| format!("\\u{:04x}", u32::from(c))))
}

pub fn print_either<T: serde::Serialize>(
    json: bool,
    value: &T,
    text: impl FnOnce(&T) -> String,
) -> io::Result<()> {
    if json { print_json(value) } else { print(&text(value)) }
}

pub fn note(text: &str) {
    // With nowhere to say so, there is nothing to do about a closed standard error.
    let _ = BARS.suspend(|| writeln!(io::stderr(), "{}", inert(text)));
}

pub fn progress_bar(label: &str, length: u64) -> ProgressBar {
    let bar = ProgressBar::new(length).with_message(inert(label));
    shown(bar, "{msg} {wide_bar} {human_pos}/{human_len} {elapsed}")
}

pub fn spinner() -> ProgressBar {
    shown(ProgressBar::new_spinner(), "{spinner} {msg} {elapsed}")
}

fn shown(bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = BARS.add(bar.with_style(style));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

fn inert(text: &str) -> String {
    escape(text, |c| c.escape_default().to_string())
}

/// Spells out the characters that would move the cursor, change colours or reorder text.
fn escape(text: &str, spell: impl Fn(char) -> String) -> String {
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

//! Output that is safe to show, whoever wrote the text in it.

use std::io::{self, Write};
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use roundpen_api::{escape, inert};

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
    BARS.suspend(|| roundpen_api::note(text));
}

/// It is cleared when it is dropped.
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

mod changes;
mod files;
mod patches;
mod properties;

use roundpen_compile::Language::{self, Python, Rust};

use crate::{Answer, Outline, Target};

const CUT_OFF: &str = "the reply was cut off";

fn target(parent: &str, language: Language) -> Target<'_> {
    let entry_points: &[&[&str]] = &[&["propose_action", "is_legal_action"]];
    Target {
        language,
        parent,
        is_stub: false,
        entry_points,
        wants_changes: false,
        max_bytes: 128 << 10,
    }
}

fn apply(reply: &str, target: Target<'_>) -> Result<String, String> {
    target.apply(&Answer::read(reply).ok_or(CUT_OFF)?).map_err(|why| why.to_string())
}

fn python(reply: &str, parent: &str) -> Result<String, String> {
    apply(reply, target(parent, Python))
}

fn fenced(code: &str) -> String {
    format!("```python\n{code}```\n")
}

//! What a proposer's reply is applied to.

use std::time::Duration;

use roundpen_edit::{Answer, Block, EditError, Target};
use roundpen_hooks::Hook;
use roundpen_runtime::Language;

use crate::fields::in_json;

/// An edit is meant to be small, and later prompts quote it.
const MAX_CODE_BYTES: usize = 64 << 10;

/// The harness that a reply asks for, or what to tell its proposer.
pub(crate) fn apply(answer: &Answer, parent: &str, language: Language) -> Result<String, String> {
    let (surfaces, all) =
        (Hook::SURFACES.map(|it| it.name), Vec::from_iter(Hook::all().map(|it| it.name)));
    let target = Target {
        language,
        parent,
        is_stub: false,
        entry_points: &[&surfaces, &all],
        wants_changes: true,
        // There is room to quote the file both before and after.
        max_bytes: 2 * parent.len() + MAX_CODE_BYTES,
    };
    let in_audit = || ["code", "source"].into_iter().find_map(|key| in_json(&answer.text, key));
    let source = match target.apply(answer) {
        Err(EditError::NoCode) if let Some(code) = in_audit() => {
            target.apply(&Answer { text: String::new(), blocks: vec![Block::new(language, code)] })
        }
        source => source,
    };
    source.map_err(|why| match why {
        EditError::NoCode => "the reply has no code".into(),
        EditError::TooLong(_) => "the edit has more than 64 KiB of code".into(),
        why => why.to_string(),
    })
}

pub(crate) fn diff(parent: &str, edited: &str) -> String {
    let mut differ = similar::TextDiff::configure();
    differ.timeout(Duration::from_secs(5));
    differ.diff_lines(parent, edited).unified_diff().context_radius(1).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "def build_skills() -> list[dict[str, str]]:\n    return []\n";
    const NEW: &str = "def build_skills():\n    return [1]\n";

    fn applied(reply: &str, parent: &str) -> Result<String, String> {
        apply(&Answer::read(reply).unwrap(), parent, Language::Python)
    }

    #[test]
    fn an_edit_is_the_same_however_a_reply_gives_it() {
        let first = Language::Python.template(roundpen_runtime::Role::Agent);
        let whole = first.replace(OLD, NEW);
        for reply in [
            format!("```json\n{{\"surface\": \"build_skills\"}}\n```\n```python\n{NEW}```"),
            format!("The whole file:\n```py\n{whole}```\nIt was:\n```py\n{first}```"),
            format!("Before:\n```\n{OLD}```\nAfter:\n```\n{NEW}```\nRun:\n```sh\nx=1\n```"),
            format!("```python3\n{NEW}```\nin place of\n```python\n{OLD}```"),
            format!("```python\n    {}```", NEW.replacen('\n', "\n    ", 1)),
            format!("```\npython\n{NEW}```"),
            format!("I would do this.\n\n{NEW}\nThat should help."),
            serde_json::json!({ "code": NEW }).to_string(),
        ] {
            assert_eq!(applied(&reply, first), Ok(whole.clone()), "{reply}");
        }
        assert_eq!(
            applied("Change build_skills.\n```json\n{}\n```", first),
            Err("the reply has no code".into())
        );
        assert!(applied(&format!("```py\nA = '{}'\n```", "a".repeat(70_000)), first).is_err());
    }

    #[test]
    fn a_diff_that_does_not_apply_is_refused_by_name_unless_the_code_comes_too() {
        let first = Language::Python.template(roundpen_runtime::Role::Agent);
        let hunk = "def build_skills():\n-    return []\n+    return [1]\n";
        for diff in [
            format!("```diff\n{hunk}```\n"),
            format!("```python\n@@ -1,2 +1,2 @@\n{hunk}```\n"),
            format!("<<<<<<< SEARCH\n{NEW}=======\n{OLD}>>>>>>> REPLACE\n"),
        ] {
            assert!(
                applied(&diff, first)
                    .unwrap_err()
                    .contains("(`def build_skills():`) matches no lines"),
                "{diff}"
            );
            let both = format!("{diff}```python\n{NEW}```");
            assert_eq!(applied(&both, first), Ok(first.replace(OLD, NEW)), "{diff}");
        }
    }
}

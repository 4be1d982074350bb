//! From a proposer's reply to the source of a harness, and from several edits to one.

use std::collections::HashSet;
use std::time::Duration;

use roundpen_edit::{Item, Outline};
use roundpen_hooks::Hook;
use roundpen_model::{Answer, Block};
use roundpen_runtime::Language;

use crate::fields::in_json;

/// An edit is meant to be small, and later prompts quote it.
const MAX_CODE_BYTES: usize = 64 << 10;
const TOO_LONG: &str = "the edit has more than 64 KiB of code";

/// The harness that a reply asks for, if it holds code. It may give the whole file or only some items.
pub(crate) fn apply(
    answer: &Answer,
    parent: &str,
    language: Language,
) -> Result<Option<String>, &'static str> {
    // There is room to quote the file both before and after.
    let pieces = pieces(answer, language, 2 * parent.len() + MAX_CODE_BYTES)?;
    let before = Outline::of(parent, language);
    let mut after = None::<Outline>;
    for piece in pieces.iter().map(|piece| Outline::of(piece, language)) {
        // Models quote the old code too, before the new or after it.
        let changes = changes(&before, &piece);
        let is_whole = Hook::SURFACES.iter().all(|hook| piece.find(hook.name).is_some());
        let lacks = |item: &Item| item.name.as_ref().is_some_and(|it| piece.find(it).is_none());
        let edited = after.get_or_insert_with(|| before.clone());
        if is_whole && (!changes.items.is_empty() || before.items.iter().any(lacks)) {
            *edited = piece;
        } else {
            edited.update(&changes);
        }
    }
    Ok(after.as_ref().map(text))
}

/// `base` with what `edited` changed in `parent`. Only loading it tells whether they fit.
pub(crate) fn combine(base: &str, parent: &str, edited: &str, language: Language) -> String {
    let [mut merged, parent, edited] = [base, parent, edited].map(|it| Outline::of(it, language));
    let removed = |name: &String| parent.find(name).is_some() && edited.find(name).is_none();
    merged.items.retain(|item| !item.name.as_ref().is_some_and(removed));
    merged.update(&changes(&parent, &edited));
    text(&merged)
}

pub(crate) fn diff(parent: &str, edited: &str) -> String {
    let mut differ = similar::TextDiff::configure();
    differ.timeout(Duration::from_secs(5));
    differ.diff_lines(parent, edited).unified_diff().context_radius(1).to_string()
}

fn changes(before: &Outline, after: &Outline) -> Outline {
    let old: HashSet<_> = before.items.iter().map(|item| item.text.trim()).collect();
    let is_new = |new: &&Item| !old.contains(new.text.trim());
    Outline { items: after.items.iter().filter(is_new).cloned().collect() }
}

fn text(outline: &Outline) -> String {
    format!("{}\n", outline.to_string().trim_matches('\n'))
}

/// The code in a reply: fenced, else in a JSON string, else bare among the prose.
fn pieces(answer: &Answer, language: Language, room: usize) -> Result<Vec<String>, &'static str> {
    let fits = |bytes: usize| if bytes > room { Err(TOO_LONG) } else { Ok(()) };
    let defines = |item: &Item| item.name.is_some() || item.is_import;
    let has_code = |text: &String| Outline::of(text, language).items.iter().any(defines);
    let (extension, name) = (language.extension(), language.name());
    let is_ours = |block: &&Block| {
        let tag = block.language.trim_end_matches('3');
        let has_hook = || Hook::all().any(|hook| block.text.contains(hook.name));
        (tag == name || tag == extension || has_hook()) && !block.is_diff()
    };
    let mut fenced: Vec<_> = answer.blocks.iter().filter(is_ours).map(Block::code).collect();
    // A fence of JSON that names a hook is the audit, and no part of the edit's size.
    fenced.retain(|text| text.len() > room || has_code(text));
    fits(fenced.iter().map(String::len).sum())?;
    if !fenced.is_empty() {
        return Ok(fenced);
    } else if answer.has_diff() {
        return Err("the reply is a diff, which is not applied: give each changed function whole");
    }
    let quoted = ["code", "source"].into_iter().find_map(|key| in_json(&answer.text, key));
    fits(quoted.as_ref().map_or(0, String::len))?;
    if let Some(quoted) = quoted.filter(has_code) {
        return Ok(vec![quoted]);
    }
    fits(answer.text.len())?;
    let mut bare = Outline::of(&answer.text, language);
    bare.items.retain(defines);
    Ok(Vec::from_iter(bare.items.iter().any(|item| item.is_function).then(|| bare.to_string())))
}

#[cfg(test)]
mod tests {
    use roundpen_model::Reply;

    use super::*;

    const OLD: &str = "def build_skills() -> list[dict[str, str]]:\n    return []\n";
    const NEW: &str = "def build_skills():\n    return [1]\n";

    fn applied(reply: &str, parent: &str) -> Result<Option<String>, &'static str> {
        let answer = Reply { text: reply.into(), ..Reply::default() }.answer().unwrap();
        apply(&answer, parent, Language::Python)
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
            assert_eq!(applied(&reply, first), Ok(Some(whole.clone())), "{reply}");
        }
        assert_eq!(applied("Change build_skills.\n```json\n{}\n```", first), Ok(None));
        assert!(applied(&format!("```py\nA = '{}'\n```", "a".repeat(70_000)), first).is_err());
    }

    #[test]
    fn a_diff_is_refused_by_name_unless_the_code_comes_too() {
        let first = Language::Python.template(roundpen_runtime::Role::Agent);
        let hunk = "def build_skills():\n-    return []\n+    return [1]\n";
        for diff in [
            format!("```diff\n{hunk}```\n"),
            format!("```python\n@@ -1,2 +1,2 @@\n{hunk}```\n"),
            format!("<<<<<<< SEARCH\n{OLD}=======\n{NEW}>>>>>>> REPLACE\n"),
        ] {
            assert!(applied(&diff, first).unwrap_err().contains("is a diff"), "{diff}");
            let both = format!("{diff}```python\n{NEW}```");
            assert_eq!(applied(&both, first), Ok(Some(first.replace(OLD, NEW))), "{diff}");
        }
    }

    #[test]
    fn combining_keeps_what_each_edit_added_changed_or_removed() {
        let parent = "def a():\n    return 1\n\ndef b():\n    return 1\n\ndef c():\n    pass\n";
        let one = parent.replacen('1', "2", 1);
        let other = "import re\n\ndef a():\n    return 1\n\nN = 3\n\ndef b():\n    return N\n";
        let merged = combine(&one, parent, other, Language::Python);
        assert_eq!(
            merged,
            "import re\ndef a():\n    return 2\n\nN = 3\n\ndef b():\n    return N\n"
        );
    }
}

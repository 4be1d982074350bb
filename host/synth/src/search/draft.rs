//! Makes a whole file out of the code in a reply.

use std::sync::LazyLock;

use regex::Regex;
use roundpen_arena::{Item, Language, Mode, Outline};
use roundpen_model::{Block, Reply};

/// The code goes into later prompts, whose size this bounds.
pub(super) const MAX_CODE_BYTES: usize = 128 << 10;
/// Each is compared with all the code before it.
const MAX_BLOCKS: usize = 50;

static PROSE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:[A-Z][a-z']*[ ,:.!][^=\n]*$|[-*<>`]|\d+[.)] |(?:python|rust)$)")
        .expect("valid")
});
/// A function whose body only says that it stays as it is.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A(?:(?:#|//|@).*\n)*(?:def|pub|fn)\b[^\n#]*?[:{](?:\s|\.\.\.|(?:#|//).*|/\*.*\*/)*\}?\s*\z").expect("valid")
});

/// The file that a reply means, or why it means none.
///
/// A reply may give a whole file, or only what changes in `parent`, in one fence or several.
pub(super) fn read(
    reply: &Reply,
    parent: Option<&str>,
    language: Language,
    mode: Mode,
) -> Result<String, String> {
    let answer = reply.answer().map_err(|why| why.to_string())?;
    let too_long = || format!("the code was longer than {} KiB", MAX_CODE_BYTES >> 10);
    let mut texts: Vec<String> = answer.blocks.iter().map(Block::code).collect();
    let outline = |text: &String| Outline::of(text, language);
    texts.retain(|text| outline(text).items.iter().any(|it| it.name.is_some() || it.is_import));
    if texts.is_empty() {
        let mut bare = outline(&answer.text);
        bare.items.retain(|item| item.name.is_some() || !is_prose(item));
        texts.push(bare.to_string());
    }
    if texts.iter().any(|text| text.len() > MAX_CODE_BYTES) {
        return Err(too_long());
    }

    let mut file = Outline::of(parent.unwrap_or_default(), language);
    let mut has_code = false;
    for text in &texts[texts.len().saturating_sub(MAX_BLOCKS)..] {
        let mut block = outline(text);
        block.items.retain(|item| !(PLACEHOLDER.is_match(&item.text) && is_in(item, &file)));
        let matters = |item: &Item| {
            item.name.as_ref().is_some_and(|name| {
                entry_points(mode).contains(&name.as_str())
                    || is_in(item, &file) && is_shared(item)
                    || uses(&file.to_string(), item)
            })
        };
        let changes_something = block.items.iter().any(matters);
        // After the code, a block that it has no use for is an example or a test.
        if has_code && !changes_something {
            continue;
        }
        has_code |= changes_something;
        if file.items.is_empty() || is_whole(&block, mode) && !borrows(&block, &file) {
            file = block;
        } else {
            file.update(&block);
        }
    }
    match format!("{}\n", file.to_string().trim_start_matches('\n').trim_end()) {
        _ if !has_code => Err("the reply had no code".into()),
        code if code.len() > MAX_CODE_BYTES => Err(too_long()),
        code => Ok(code),
    }
}

fn entry_points(mode: Mode) -> &'static [&'static str] {
    match mode {
        Mode::Verifier => &["propose_action", "is_legal_action"],
        Mode::Filter => &["propose_action", "is_legal_action", "legal_actions"],
        Mode::Policy => &["policy", "propose_action"],
    }
}

fn is_whole(block: &Outline, mode: Mode) -> bool {
    let mut defined = entry_points(mode).iter().map(|name| block.find(name).is_some());
    if mode == Mode::Policy { defined.any(|it| it) } else { defined.all(|it| it) }
}

fn is_prose(item: &Item) -> bool {
    let is_string = item.text.contains("\"\"\"") || item.text.contains("'''");
    !is_string && PROSE.is_match(&item.text)
}

fn is_in(item: &Item, file: &Outline) -> bool {
    item.name.as_ref().is_some_and(|name| file.find(name).is_some())
}

/// Functions, types and constants, whose names a local variable is unlikely to have.
fn is_shared(item: &Item) -> bool {
    item.is_function
        || item
            .name
            .as_ref()
            .is_some_and(|name| name.contains(char::is_uppercase) || name.starts_with('_'))
}

/// Whether the block needs something that only the file has.
fn borrows(block: &Outline, file: &Outline) -> bool {
    let text = block.to_string();
    file.items.iter().any(|item| !is_in(item, block) && uses(&text, item))
}

/// Whether code refers to what an item defines or imports, and does not define that itself.
fn uses(code: &str, item: &Item) -> bool {
    const KEYWORDS: [&str; 7] = ["import", "from", "as", "use", "pub", "self", "std"];
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut names: Vec<&str> =
        item.name.as_deref().into_iter().filter(|_| is_shared(item)).collect();
    if item.is_import {
        let statement = item.text.lines().filter(|line| !line.starts_with(['#', '/']));
        names.extend(statement.flat_map(|line| line.split(|c| !is_word(c))));
        names.retain(|word| !word.is_empty() && !KEYWORDS.contains(word));
    }
    names.into_iter().any(|name| {
        let (mut used, mut defined) = (false, false);
        for line in code.lines().map(str::trim_start).filter(|line| !line.starts_with(['#', '/'])) {
            for (at, _) in line.match_indices(name) {
                let (before, after) = (&line[..at], &line[at + name.len()..]);
                if before.ends_with(is_word)
                    || before.ends_with(['.', '"', '\''])
                    || after.starts_with(is_word)
                {
                    continue;
                }
                let rest = after.trim_start_matches(|c: char| is_word(c) || ", ".contains(c));
                defined |= ["import ", "from ", "use "].iter().any(|it| line.starts_with(it))
                    || ["def ", "fn ", "class ", "let ", "const ", "for "]
                        .iter()
                        .any(|it| before.ends_with(it))
                    || rest.starts_with('=') && !rest.starts_with("==");
                used |= !before.ends_with("::")
                    && (after.starts_with(['(', '.', '['])
                        || after.starts_with("::")
                        || name.len() > 1 && !item.is_function && !item.is_import);
            }
        }
        used && !defined
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROPOSE: &str = "def propose_action(board):\n    return free(board)[0]\n";
    const CHECK: &str = "def is_legal_action(board, action):\n    return action in free(board)\n";
    const FREE: &str = "def free(board):\n    return re.findall('[0-8]', board)\n";

    fn whole() -> String {
        format!("import re\n\n{FREE}\n{PROPOSE}\n{CHECK}")
    }

    fn python(text: &str, parent: Option<&str>) -> Result<String, String> {
        let reply = Reply { text: text.into(), ..Reply::default() };
        read(&reply, parent, Language::Python, Mode::Verifier)
    }

    fn lines(code: &str) -> Vec<&str> {
        let mut lines: Vec<_> = code.lines().filter(|line| !line.is_empty()).collect();
        lines.sort();
        lines
    }

    #[test]
    fn a_whole_file_is_taken_as_it_is_whatever_surrounds_it() {
        let code = whole();
        let indented = code.lines().map(|line| format!("  {line}\n")).collect::<String>();
        let old =
            "LIMIT = 3\ndef propose_action(board):\n    return unused()\ndef unused():\n    pass\n";
        for text in [
            code.clone(),
            format!(
                "Here is the fix:\n\n{code}\nThis works because:\n- It reads the board.\n1. Done"
            ),
            format!("python\n{code}"),
            format!("```\npython\n{code}```"),
            format!("```python\n{indented}```"),
            format!(
                "The board:\n```\n0 | 1\n```\nThe bug:\n```python\n{old}```\nFixed:\n```py\n{code}```"
            ),
            format!(
                "```python\n{code}```\nUse:\n```python\nboard = '0'\nprint(propose_action(board))\n```"
            ),
            format!(
                "```python\n{code}```\nTest:\n```python\ndef test():\n    assert free('0')\n```"
            ),
        ] {
            assert_eq!(python(&text, None).as_ref(), Ok(&code), "{text}");
            assert_eq!(python(&text, Some(old)).as_ref(), Ok(&code), "{text}");
        }
    }

    #[test]
    fn a_file_in_several_fences_is_put_together() {
        for parts in [
            ["import re\n", FREE, PROPOSE, CHECK],
            [PROPOSE, CHECK, "", &format!("import re\n{FREE}")],
        ] {
            let text = parts.map(|part| format!("Next:\n```python\n{part}```\n")).concat();
            assert_eq!(lines(&python(&text, None).unwrap()), lines(&whole()), "{text}");
        }
    }

    #[test]
    fn what_a_reply_leaves_out_comes_from_the_parent() {
        let (parent, last) = (whole(), PROPOSE.replace("[0]", "[-1]"));
        for part in [
            last.clone(),
            format!("# ... as before ...\n{last}"),
            format!("{last}\n{CHECK}"),
            format!("{FREE}\n{last}\n{CHECK}"),
            format!("{last}\ndef is_legal_action(board, action):\n    ...  # unchanged\n"),
        ] {
            let code = python(&format!("```python\n{part}```"), Some(&parent)).unwrap();
            let code = code.replace("# ... as before ...\n", "");
            assert_eq!(code, parent.replace(PROPOSE, &last), "{part}");
        }
        let helper = FREE.replace("0-8", "1-9");
        assert_eq!(python(&helper, Some(&parent)), Ok(parent.replace(FREE, &helper)));
    }

    #[test]
    fn a_changed_rust_function_keeps_its_neighbours() {
        let check = "pub fn is_legal_action(b: &str, a: &str) -> bool {\n    true\n}\n";
        let parent =
            format!("pub fn propose_action(b: &str) -> String {{\n    b.into()\n}}\n\n{check}");
        let text = format!("So:\n```rust\n{}```", check.replace("true", "false"));
        let reply = Reply { text, ..Reply::default() };
        let code = read(&reply, Some(&parent), Language::Rust, Mode::Verifier);
        assert_eq!(code, Ok(parent.replace("true", "false")));
    }

    #[test]
    fn a_reply_without_usable_code_says_why() {
        let parent = whole();
        for (text, why) in [
            ("I cannot help with that.", "the reply had no code"),
            ("```python\nx = propose_action('0')\n```", "the reply had no code"),
            (
                "```rust\npub fn propose_action(b: &str) -> String { b.into() }\n```",
                "the reply had no code",
            ),
            (&format!("```python\n{parent}"), "the reply was cut off"),
            (&format!("{parent}{}", "# more\n".repeat(20_000)), "the code was longer than 128 KiB"),
            ("", "the reply was empty"),
        ] {
            assert_eq!(python(text, Some(&parent)), Err(why.into()));
        }
    }
}

use roundpen_edit::Outline;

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
    let old = "LIMIT = 3\nreturn: n = 3\ndef propose_action(board):\n    return unused()\ndef unused():\n    pass\n";
    for text in [
        code.clone(),
        format!("Here is the fix:\n\n{code}\nThis works because:\n- It reads the board.\n1. Done"),
        format!("python\n{code}"),
        format!("```\npython\n{code}```"),
        format!("```python\n{indented}```"),
        format!(
            "The board:\n```\n0 | 1\n```\nThe bug:\n```python\n{old}```\nFixed:\n```py\n{code}```"
        ),
        format!(
            "```python\n{code}```\nUse:\n```python\nboard = '0'\nprint(propose_action(board))\n```"
        ),
        format!("```python\n{code}```\nTest:\n```python\ndef test():\n    assert free('0')\n```"),
    ] {
        assert_eq!(python(&text, None).as_ref(), Ok(&code), "{text}");
        assert_eq!(python(&text, Some(old)).as_ref(), Ok(&code), "{text}");
    }
}

#[test]
fn a_file_in_several_fences_is_put_together() {
    for parts in
        [["import re\n", FREE, PROPOSE, CHECK], [PROPOSE, CHECK, "", &format!("import re\n{FREE}")]]
    {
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
        (
            &format!("```diff\n{PROPOSE}-    a\n+    b\n```"),
            "the reply was a diff, which is not applied",
        ),
        (&format!("@@ -1 +1 @@\n{PROPOSE}+    b\n"), "the reply was a diff, which is not applied"),
    ] {
        assert_eq!(python(text, Some(&parent)), Err(why.into()));
    }
}

fn fenced(code: &str) -> String {
    format!("```python\n{code}```\n")
}

/// The Python and Rust files in a folder of the repository, without the blank lines at their ends.
fn harnesses(folder: &str) -> Vec<(Language, String)> {
    let folder = format!("{}/../../{folder}", env!("CARGO_MANIFEST_DIR"));
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let sources = paths.filter_map(|path| Some((Language::of(&path)?, path)));
    let read = |path| std::fs::read_to_string(path).unwrap().trim().to_owned() + "\n";
    let mut files: Vec<_> = sources.map(|(language, path)| (language, read(path))).collect();
    files.retain(|(_, code)| code.contains("is_legal_action(") && code.contains("propose_action("));
    files.sort_by(|a, b| a.1.cmp(&b.1));
    files
}

#[test]
fn real_harnesses_come_out_unchanged_whole_and_rightly_merged_in_parts() {
    let files = [harnesses("tests/data/harnesses"), harnesses("examples/harnesses")].concat();
    assert!(files.len() > 20);
    for (language, code) in &files {
        let read = |text: String, parent: Option<&str>| {
            read(&Reply { text, ..Reply::default() }, parent, *language, Mode::Verifier).unwrap()
        };
        let bare =
            format!("here's why x == 3 failed:\n\n{code}\n### Notes\n\nFix: set n = 3\n好。");
        assert_eq!(&read(bare, None), code);
        for (_, parent) in files.iter().filter(|(other, _)| other == language) {
            assert_eq!(&read(format!("```\n{code}```"), Some(parent)), code);
        }
        let items = Outline::of(code, *language).items;
        let fences = items
            .chunks(items.len().div_ceil(4))
            .map(|items| format!("Next:\n```\n{}```\n", Outline { items: items.to_vec() }));
        assert_eq!(lines(&read(fences.collect(), Some(code))), lines(code));
        for item in items.iter().filter(|item| item.is_function) {
            assert_eq!(lines(&read(format!("```\n{}```", item.text), Some(code))), lines(code));
        }
    }
}

#[test]
fn quotations_around_the_code_change_nothing() {
    let (code, last) = (whole(), PROPOSE.replace("[0]", "[-1]"));
    for after in [
        fenced("def free(board):\n    # ...\n    return cells\n"),
        fenced("from harness import propose_action\nassert propose_action('0')\n"),
        "```text\ndef free(board): wrong\n```".into(),
    ] {
        assert_eq!(python(&(fenced(&code) + &after), None).as_ref(), Ok(&code), "{after}");
    }
    let text =
        fenced("    cells = free(board)\n") + &fenced(&format!("{last}x = propose_action('')\n"));
    assert_eq!(python(&text, Some(&code)), Ok(code.replace(PROPOSE, &last)));
    let indented: String = code.lines().map(|line| format!("    {line}\n")).collect();
    assert_eq!(python(&format!("Here:\n\n{indented}\nDone."), None), Ok(code));
}

#[test]
fn a_part_brings_the_statements_that_prepare_it() {
    let table = "W, H = 3, 3\nCELLS = []\nfor cell in range(W):\n    CELLS.append(cell)\n";
    let free = "def free(board):\n    return CELLS\n";
    let first = python(&fenced(&format!("{table}{free}")), Some(&whole())).unwrap();
    assert_eq!(lines(&first), lines(&whole().replace(FREE, &format!("{table}{free}"))));
    let wider = |code: &str| code.replace("range(W)", "range(W * H)").replace("3, 3", "4, 4");
    let second = python(&fenced(&wider(table)), Some(&first)).unwrap();
    assert_eq!(second.replace("\n\n", "\n"), wider(&first).replace("\n\n", "\n"));
}

#[test]
fn both_functions_keep_whatever_they_need_of_the_parent() {
    for (need, using) in [
        ("cells = [0]\n", "cells"),
        ("def rank(it):\n    return 1\n", "max(board, key=rank)"),
        ("W, H = 3, 3\n", "f'[{H}]'"),
    ] {
        let both = format!(
            "def propose_action(board):\n    return {using}\ndef is_legal_action(b, a):\n    return 1\n"
        );
        assert!(python(&both, Some(&format!("{need}{}", whole()))).unwrap().contains(need));
    }
}

#[test]
fn a_helper_counts_wherever_its_fence_stands() {
    let first = "def propose_action(board):\n    return '0'\n";
    let text = [first, FREE, CHECK, "import re\n"].map(fenced).concat();
    assert_eq!(lines(&python(&text, None).unwrap()), lines(&whole().replace(PROPOSE, first)));
}

#[test]
fn a_wider_rust_import_replaces_the_narrow_one() {
    let function = "pub fn propose_action(b: &str) -> String {\n    b.into()\n}\n";
    let parent = format!("use std::collections::HashMap;\n{function}");
    let part = format!("use std::collections::{{HashMap, HashSet}};\n{function}");
    let reply = Reply { text: part.clone(), ..Reply::default() };
    assert_eq!(read(&reply, Some(&parent), Language::Rust, Mode::Verifier), Ok(part));
}

#[test]
fn a_reply_that_repeats_itself_for_megabytes_is_dealt_with() {
    let many = |name: &str| (0..9000).map(|n| format!("{name}{n}=1\n")).collect::<String>();
    let parent = many("A") + &whole();
    let part = fenced(&(many("B") + PROPOSE)).repeat(20);
    assert!(python(&part, Some(&parent)).unwrap_err().contains("top-level items"));
    for noise in [part, "\"\"\"".repeat(1 << 20), fenced("x = 1\n").repeat(50_000)] {
        assert_eq!(python(&format!("{noise}\n{}", fenced(&whole())), Some(&parent)), Ok(whole()));
    }
}

//! Replies of a model that was asked for a whole file.

use super::*;
use crate::ItemKind;
use crate::grammar::Grammar;

const PROPOSE: &str = "def propose_action(board):\n    return free(board)[0]\n";
const CHECK: &str = "def is_legal_action(board, action):\n    return action in free(board)\n";
const FREE: &str = "def free(board):\n    return re.findall('[0-8]', board)\n";

fn whole() -> String {
    format!("import re\n\n{FREE}\n{PROPOSE}\n{CHECK}")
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
        assert_eq!(python(&text, "").as_ref(), Ok(&code), "{text}");
        assert_eq!(python(&text, old).as_ref(), Ok(&code), "{text}");
    }
}

#[test]
fn a_file_in_several_fences_is_put_together() {
    for parts in
        [["import re\n", FREE, PROPOSE, CHECK], [PROPOSE, CHECK, "", &format!("import re\n{FREE}")]]
    {
        let text = parts.map(|part| format!("Next:\n```python\n{part}```\n")).concat();
        assert_eq!(lines(&python(&text, "").unwrap()), lines(&whole()), "{text}");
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
        let code = python(&format!("```python\n{part}```"), &parent).unwrap();
        let code = code.replace("# ... as before ...\n", "");
        assert_eq!(code, parent.replace(PROPOSE, &last), "{part}");
    }
    let helper = FREE.replace("0-8", "1-9");
    assert_eq!(python(&helper, &parent), Ok(parent.replace(FREE, &helper)));
}

#[test]
fn a_changed_rust_function_keeps_its_neighbours() {
    let check = "pub fn is_legal_action(b: &str, a: &str) -> bool {\n    true\n}\n";
    let parent =
        format!("pub fn propose_action(b: &str) -> String {{\n    b.into()\n}}\n\n{check}");
    let text = format!("So:\n```rust\n{}```", check.replace("true", "false"));
    assert_eq!(apply(&text, target(&parent, Rust)), Ok(parent.replace("true", "false")));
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
        (&format!("```python\n{parent}"), CUT_OFF),
        (&format!("{parent}{}", "# more\n".repeat(20_000)), "the code was longer than 128 KiB"),
    ] {
        assert_eq!(python(text, &parent), Err(why.into()));
    }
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
        let read = |text: String, parent| apply(&text, target(parent, *language)).unwrap();
        let bare =
            format!("here's why x == 3 failed:\n\n{code}\n### Notes\n\nFix: set n = 3\n好。");
        assert_eq!(&read(bare, ""), code);
        for (_, parent) in files.iter().filter(|(other, _)| other == language) {
            assert_eq!(&read(format!("```\n{code}```"), parent), code);
        }
        let items = Outline::of(code, *language).items;
        let fences = items.chunks(items.len().div_ceil(4)).map(|items| {
            format!("Next:\n```\n{}```\n", String::from_iter(items.iter().map(|it| &*it.text)))
        });
        assert_eq!(lines(&read(fences.collect(), code)), lines(code));
        for item in items.iter().filter(|item| item.kind == ItemKind::Function) {
            assert_eq!(lines(&read(format!("```\n{}```", item.text), code)), lines(code));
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
        assert_eq!(python(&(fenced(&code) + &after), "").as_ref(), Ok(&code), "{after}");
    }
    let text =
        fenced("    cells = free(board)\n") + &fenced(&format!("{last}x = propose_action('')\n"));
    assert_eq!(python(&text, &code), Ok(code.replace(PROPOSE, &last)));
    let indented: String = code.lines().map(|line| format!("    {line}\n")).collect();
    assert_eq!(python(&format!("Here:\n\n{indented}\nDone."), ""), Ok(code));
}

#[test]
fn a_part_brings_the_statements_that_prepare_it() {
    let table = "W, H = 3, 3\nCELLS = []\nfor cell in range(W):\n    CELLS.append(cell)\n";
    let free = "def free(board):\n    return CELLS\n";
    let first = python(&fenced(&format!("{table}{free}")), &whole()).unwrap();
    assert_eq!(lines(&first), lines(&whole().replace(FREE, &format!("{table}{free}"))));
    let wider = |code: &str| code.replace("range(W)", "range(W * H)").replace("3, 3", "4, 4");
    let second = python(&fenced(&wider(table)), &first).unwrap();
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
        assert!(python(&both, &format!("{need}{}", whole())).unwrap().contains(need));
    }
}

#[test]
fn a_helper_counts_wherever_its_fence_stands() {
    let first = "def propose_action(board):\n    return '0'\n";
    let text = [first, FREE, CHECK, "import re\n"].map(fenced).concat();
    assert_eq!(lines(&python(&text, "").unwrap()), lines(&whole().replace(PROPOSE, first)));
}

#[test]
fn a_wider_rust_import_replaces_the_narrow_one() {
    let function = "pub fn propose_action(b: &str) -> String {\n    b.into()\n}\n";
    let parent = format!("use std::collections::HashMap;\n{function}");
    let part = format!("use std::collections::{{HashMap, HashSet}};\n{function}");
    assert_eq!(apply(&part, target(&parent, Rust)), Ok(part));
}

#[test]
fn a_reply_that_repeats_itself_for_megabytes_is_dealt_with() {
    let many = |name: &str| (0..9000).map(|n| format!("{name}{n}=1\n")).collect::<String>();
    let parent = many("A") + &whole();
    let part = fenced(&(many("B") + PROPOSE)).repeat(20);
    assert!(python(&part, &parent).unwrap_err().contains("top-level items"));
    for noise in [part, "\"\"\"".repeat(1 << 20), fenced("x = 1\n").repeat(50_000)] {
        assert_eq!(python(&format!("{noise}\n{}", fenced(&whole())), &parent), Ok(whole()));
    }
}

#[test]
fn a_fence_in_a_string_or_comment_ends_nothing_and_no_cut_is_adopted() {
    let python = include_str!("../../../../tests/data/replies/inner_fence.txt");
    let python = &python[python.find("import").unwrap()..python.rfind("```").unwrap()];
    let rust = "/// ```\n/// a\n/// ```\nconst A: &str = \"\n```\n\";\n/*\n```rust\nfn a() {}\n```\n*/\n\
        pub fn propose_action() {\n    [r#\"\"\n```\n@@ -1 +1 @@\n\"#];\n}\npub fn is_legal_action() {} // ```\n";
    let marks =
        whole() + "# ```\nA = [f'''{1}\n```\n<<<<<<< SEARCH\n@@ -1 +1 @@\n-import re\n''']\n";
    for (language, code) in [(Python, python), (Python, &marks), (Rust, rust)] {
        for tag in [language.name(), ""] {
            let reply = format!("So:\n```{tag}\n{code}```\nDone.");
            assert_eq!(apply(&reply, target("", language)).as_deref(), Ok(code));
            for end in 7..reply.rfind("```").unwrap() + 3 {
                assert_eq!(Answer::read(&reply[..end]), None, "{}", &reply[..end]);
            }
        }
    }
    assert_eq!(apply(python, target("", Python)).as_deref(), Ok(python));
}

#[test]
fn a_whole_reply_with_broken_code_is_left_for_the_compiler_to_explain() {
    for (old, new) in [("(board):", "(board:"), ("[0]", "[0"), ("re\n", "re\n'''Says\n")] {
        let code = whole().replacen(old, new, 1);
        assert_eq!(python(&(fenced(&code) + "Done."), &whole()), Ok(code));
    }
    let rust = include_str!("../../../../examples/harnesses/2048.rs");
    for (old, new) in [("rand::", "rand:"), ("[Right]\"", "[Right]")] {
        let code = rust.replacen(old, new, 1);
        assert_eq!(apply(&format!("```rust\n{code}```"), target(rust, Rust)), Ok(code));
    }
}

#[test]
fn a_mebibyte_of_nested_or_broken_code_is_split_and_loses_nothing() {
    let stairs = String::from_iter((0..600).map(|n| format!("{}if a:\n", " ".repeat(n)))) + "'a'";
    let units = ["(", "{", "a<", "-", "f'{", "\"", "/*", " #\n", ")", &stairs, "fn a() {\n", "x\n"];
    let items = units.map(|unit| format!("A = {}\n", unit.repeat((80 << 10) / unit.len() + 1)));
    for language in Language::EDITABLE {
        let outline = Outline::of(&items.concat(), language);
        assert!(
            outline.to_string() == items.concat() && outline.code_behind(&["A"]).len() > 1 << 20
        );
    }
}

#[test]
fn more_levels_of_indentation_than_the_scanner_can_store_are_not_parsed() {
    for before in ["", "#\0", " \r", "\\\n"] {
        let stairs = (0..520).map(|n| format!("{before}{}if a:\n", " ".repeat(n)));
        let code = format!("{}{before}{}'a'\n", String::from_iter(stairs), " ".repeat(520));
        assert!(Grammar::of(Python).parse(&code).is_none(), "{before:?}");
    }
}

#[test]
fn a_rust_function_can_be_emptied_but_an_elided_one_stays() {
    let old = "const N: u8 = 1;\n\nfn log() {\n    println!();\n}\n\n\
        pub fn propose_action(_: &str) -> String {\n    log();\n    N.to_string()\n}\n";
    let keeps_body = |body| {
        let reply = format!("```rust\nconst N: u8 = 2;\nfn log() {body}\n```");
        apply(&reply, target(old, Rust)).unwrap().contains("println")
    };
    assert_eq!(["{}", "{ /* as before */ }"].map(keeps_body), [false, true]);
}

//! Generated replies. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` try more.

use std::collections::BTreeMap;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "```python\n", "```rust\n", "```\n", "\n", " ", "    ", "def propose_action(b):\n", "def h1(b):",
    "pub fn h1(b: &str) {", "return ", "h1(b)", "X, Y = ", "import re\n", "use a::{B};\n", "else:",
    "...", "#", "//", "/*", "{", "}", "(", ")", "[", "]", "\"", "'", "f\"{", "\"\"\"", "r#\"", "\\", ":",
    "<move>", "</move>", "<action>", "\\boxed{", "Move:", "**", "`", ".", "é", "İ", "♞",
];
/// Each calls the next, so that a file needs them all.
const FUNCTIONS: [&str; 5] = ["propose_action", "is_legal_action", "h1", "h2", "h3"];

fn soup() -> impl Strategy<Value = String> {
    vec(select(FRAGMENTS), 0..30).prop_map(|parts| parts.concat())
}

fn language() -> impl Strategy<Value = Language> {
    select(&Language::EDITABLE[..])
}

fn function(at: usize, version: u8, language: Language) -> String {
    let (name, next) = (FUNCTIONS[at], FUNCTIONS.get(at + 1).unwrap_or(&"len"));
    match language {
        Rust => {
            format!("pub fn {name}(b: &str) -> u8 {{\n    {next}(b) + {version}\n}}\n")
        }
        _ => format!("def {name}(b):\n    return {next}(b) + {version}\n"),
    }
}

/// With version 0 of the functions that are not `changed`.
fn file(changed: &BTreeMap<usize, u8>, language: Language) -> String {
    let version = |at| changed.get(&at).copied().unwrap_or(0);
    Vec::from_iter((0..FUNCTIONS.len()).map(|at| function(at, version(at), language))).join("\n")
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn changed_functions_land_in_the_parent_however_they_are_fenced(
        changed in btree_map(0..FUNCTIONS.len(), 1..9u8, 1..5),
        between in select(&["\n", "```\nAlso:\n```\n"][..]), backwards: bool, language in language(),
    ) {
        let mut parts = Vec::from_iter(changed.iter().map(|(&at, &it)| function(at, it, language)));
        if backwards {
            parts.reverse();
        }
        let text = format!("The fix:\n```\n{}```\nDone.", parts.join(between));
        let parent = file(&BTreeMap::new(), language);
        let read = apply(&text, target(&parent, language)).unwrap();
        let items = |code: &str| {
            let items = Outline::of(code, language).items.into_iter();
            let mut texts = Vec::from_iter(items.map(|item| item.text.trim().to_owned()));
            texts.sort();
            texts
        };
        prop_assert_eq!(items(&read), items(&file(&changed, language)));
    }

    #[test]
    fn a_whole_file_at_the_end_wins_over_whatever_was_drafted(
        drafted in soup(), parent in soup(), language in language(),
    ) {
        let code = file(&BTreeMap::new(), language);
        let text = format!("```\n{}\n```\nBetter:\n```\n{code}```", drafted.replace('`', ""));
        prop_assert_eq!(apply(&text, target(&parent, language)), Ok(code));
    }

    #[test]
    fn no_part_of_a_file_takes_an_entry_point_away(text in soup(), language in language()) {
        let parent = file(&BTreeMap::new(), language);
        if let Ok(code) = apply(&text, target(&parent, language)) {
            prop_assert!(code.contains(&function(1, 0, language)) && code.ends_with('\n'), "{code}");
        }
    }
}

//! Generated replies and specifications. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` try more.

use std::collections::HashSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::program::text::tool_calls;
use crate::{Answer, ModelSpec, Prompts, Reply, Unusable};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "```", "```python\n", "````", "~~~", "`", "\n", "\n\n", " ", "    ", "\t", "> ", "- ", "1. ",
    "<think>", "</think>", "<reasoning>", "</reasoning>", "think>", "<tool_call>", "</tool_call>",
    "{", "}", "[", "]", "(", "\"", "\\", ":", ",", "*", "\"name\"", "\"arguments\"", "x = 1", "é",
    "棋", "\u{a0}", "\u{feff}", "\0", "<div>", "<!--", "&#", "@@ -",
];

pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() }
}

fn soup() -> impl Strategy<Value = String> {
    vec(select(FRAGMENTS), 0..40).prop_map(|parts| parts.concat())
}

fn answer(text: &str) -> Result<Answer, Unusable> {
    Reply { text: text.into(), ..Reply::default() }.answer()
}

/// Lines that may hold fences and tags, though not at their edges.
fn code() -> impl Strategy<Value = String> {
    let line = ("( {4})?[a-z]{1,5}", soup())
        .prop_map(|(start, rest)| format!("{start} '{}'\n", rest.replace(['\n', '\0'], "")));
    vec(line, 0..6).prop_map(|lines| format!("first = 1\n{}", lines.concat()))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_reply_reads_the_same_as_windows_saves_it(text in soup()) {
        let read = answer(&text);
        prop_assert_eq!(&answer(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), &read);
        for block in read.iter().flat_map(|answer| &answer.blocks) {
            let ink = |text: &str| text.replace(char::is_whitespace, "");
            prop_assert!(ink(&block.text).ends_with(&ink(&block.code())));
        }
    }

    #[test]
    fn fenced_code_comes_out_whole_and_reasoning_stays_out(
        code in code(), draft in code(), prose in "[A-Za-z .,:é]{0,30}",
    ) {
        let draft = draft.replace("think>", "");
        let prompts = Prompts::new(&[("fence", "{{ code | fenced('python') }}")]);
        let [code_block, draft] =
            [&code, &draft].map(|code| prompts.render("fence", json!({ "code": code })));
        let read = answer(&format!("<think>\n{draft}\n</think>\nSo{prose}\n{code_block}\n{prose}"));
        let blocks = read.map(|it| Vec::from_iter(it.blocks.iter().map(|block| block.code())));
        prop_assert_eq!(blocks, Ok(vec![code]));
    }

    #[test]
    fn a_reply_that_ends_within_its_code_is_never_used(code in code(), end: prop::sample::Index) {
        let cut = &code[..code.floor_char_boundary(end.index(code.len()))];
        // These would be a closing fence, or the end of reasoning that began in the prompt.
        let cut = cut.trim_end_matches(|c: char| c.is_whitespace() || "`>".contains(c));
        prop_assert_eq!(answer(&format!("Here:\n```python\n{cut}")), Err(Unusable::Truncated));
    }

    #[test]
    fn calls_in_text_come_out_as_they_were_written(
        calls in vec(("[a-z_]{1,8}", soup(), "[a-z \n]{0,9}"), 0..5),
    ) {
        let call = |name: &str, arguments: &Value| json!({ "name": name, "arguments": arguments });
        let wanted = Vec::from_iter(calls.iter().map(|it| call(&it.0, &json!({ "line": it.1 }))));
        let text = calls.iter().zip(&wanted);
        let text = text.map(|((.., prose), call)| format!("{prose}<tool_call>{call}</tool_call>"));
        let read = tool_calls(&text.collect::<String>());
        prop_assert_eq!(Vec::from_iter(read.iter().map(|it| call(&it.name, &it.arguments))), wanted);
    }

    #[test]
    fn a_broken_call_in_text_is_never_passed_over(text in soup()) {
        let calls = tool_calls(&text);
        prop_assert_eq!(calls.is_empty(), !text.contains("<tool_call>"));
        prop_assert_eq!(HashSet::<_>::from_iter(calls.iter().map(|it| &it.id)).len(), calls.len());
        prop_assert!(calls.iter().all(|it| it.arguments.is_object() || it.arguments.is_string()));
    }

    #[test]
    fn a_specification_prints_as_it_was_written_or_is_told_the_forms(
        text in "(gemini|openai|anthropic|openrouter|ollama|cmd|replay|Cmd|):?[ :a-z/é'\"]{0,9}",
    ) {
        match text.parse::<ModelSpec>() {
            Ok(spec) => prop_assert_eq!(spec.to_string(), text),
            Err(why) => prop_assert!(why.contains("cmd:PROGRAM")),
        }
    }
}

/// Reading that took quadratic time would need hours here.
#[test]
fn a_reply_that_repeats_any_fragment_is_still_read_to_its_end() {
    for fragment in FRAGMENTS {
        let noise = format!("{fragment}a").repeat(100_000);
        let call = r#"<tool_call>{"name": "last"}</tool_call>"#;
        assert_eq!(tool_calls(&format!("{noise}\n{call}")).pop().unwrap().name, "last");
        let read = answer(&format!("{noise}\nEnd"));
        assert!(read.map_or_else(|why| why == Unusable::Truncated, |it| it.text.ends_with("End")));
    }
}

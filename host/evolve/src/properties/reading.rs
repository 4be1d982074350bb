use std::collections::BTreeSet;

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::select;
use roundpen_edit::Outline;
use roundpen_model::Reply;
use roundpen_runtime::Language;
use serde_json::json;

use crate::fields::{in_json, label};
use crate::{SplitPlan, edit};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "```python\n", "```\n", "\n", " ", "    ", "def build_skills():\n", "def f():", "return ", "f",
    "pub fn f() {", "X = ", "import re\n", "#", "//", "{", "}", "(", "[", "\"", "'", "\"\"\"", "r#\"",
    "\\", ":", ",", "\"code\": ", "é", "棋", "@", "globals()",
];

fn soup() -> impl Strategy<Value = String> {
    vec(select(FRAGMENTS), 0..30).prop_map(|parts| parts.concat())
}

fn applied(text: String, language: Language) -> Result<String, String> {
    let answer = Reply { text, ..Reply::default() }.answer().map_err(|_| "unusable")?;
    edit::apply(&answer, language.template(roundpen_runtime::Role::Agent), language)
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn no_reply_but_a_whole_file_takes_a_hook_away(text in soup(), is_rust: bool) {
        let language = if is_rust { Language::Rust } else { Language::Python };
        let Ok(edited) = applied(text, language) else { return Ok(()) };
        for item in Outline::of(language.template(roundpen_runtime::Role::Agent), language).items {
            let is_replaced = item.name.as_deref() == Some("build_skills");
            prop_assert!(is_replaced || edited.contains(item.text.trim()), "{edited}");
        }
        let outline = Outline::of(&edited, language);
        prop_assert_eq!(outline.code_behind(&["absent"]), "");
        prop_assert!(!outline.code_behind(&["f"]).is_empty() || outline.find("f").is_none());
    }

    #[test]
    fn the_last_object_gives_a_field_whatever_comes_before(noise in soup(), value in soup()) {
        let text = format!("{noise}\n{}", json!({ "Expected Effect": value }));
        prop_assert_eq!(in_json(&text, "expected_effect"), Some(value));
    }

    #[test]
    fn a_label_that_the_model_uses_again_stays_the_same(text in "[ -~éİß棋]{0,120}") {
        prop_assert_eq!(label(&label(&text)), label(&text));
    }

    #[test]
    fn a_drawn_split_has_each_task_once_in_whatever_order_they_come(
        names in btree_set("[a-zé棋][a-z0-9 -]{0,6}[a-z]", 4..40),
        seed: u64, held_out_share in 0.01..0.99, test_share in 0.0..0.3,
    ) {
        let plan = SplitPlan { seed, held_out_share, test_share, ..SplitPlan::default() };
        let mut names = Vec::from_iter(names.iter().map(String::as_str));
        let split = plan.split(&names).unwrap();
        let mut used = Vec::from_iter(split.tasks().map(|(task, _)| task));
        used.sort();
        prop_assert!(used == names && !split.held_in.is_empty() && !split.held_out.is_empty());
        names.reverse();
        prop_assert_eq!(&plan.split(&names).unwrap(), &split);

        let listed = SplitPlan { held_out: Some(split.held_out.join(", ")), ..SplitPlan::default() };
        prop_assert_eq!(listed.split(&names).unwrap().held_out, split.held_out);
    }

    #[test]
    fn any_list_is_refused_or_keeps_the_splits_apart(list in "[abc,;# \t\r\n\"'\\[\\]-]{0,12}") {
        let plan = SplitPlan { held_out: Some(list.clone()), ..SplitPlan::default() };
        if let Ok(split) = plan.split(&["a", "b", "c", "a b"]) {
            prop_assert_eq!(BTreeSet::from_iter(split.tasks().map(|it| it.0)).len(), 4);
            prop_assert!(split.held_out.iter().all(|task| list.contains(task)));
        }
    }
}

/// Reading that took quadratic time would need hours here.
#[test]
fn a_reply_of_megabytes_is_refused_with_the_limit() {
    for fragment in ["\"\"\"", "X = 1\n", "{"] {
        let noise = fragment.repeat(1 << 20);
        for text in
            [format!("```python\n{noise}\n```"), json!({ "code": noise }).to_string(), noise]
        {
            assert!(applied(text, Language::Python).unwrap_err().contains("64 KiB"));
        }
    }
}

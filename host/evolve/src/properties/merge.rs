use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;
use roundpen_edit::{Answer, ItemKind, Outline, combine};
use roundpen_hooks::Hook;
use roundpen_runtime::Language;

use crate::edit::apply;

/// How one hook is written.
#[derive(Clone, Copy, Debug)]
struct Body {
    text: u8,
    has_constant: bool,
    import: Option<u8>,
    has_comment: bool,
}

fn body() -> impl Strategy<Value = Body> {
    (0..4u8, any::<bool>(), prop::option::of(0..3u8), any::<bool>()).prop_map(
        |(text, has_constant, import, has_comment)| Body {
            text,
            has_constant,
            import,
            has_comment,
        },
    )
}

fn language() -> impl Strategy<Value = Language> {
    prop::sample::select(&[Language::Python, Language::Rust][..])
}

/// Imports first, then each hook after its constant.
fn source(hooks: impl IntoIterator<Item = (usize, Body)> + Clone, language: Language) -> String {
    let is_rust = language == Language::Rust;
    let imports = BTreeSet::from_iter(hooks.clone().into_iter().filter_map(|it| it.1.import));
    let import = |it| if is_rust { format!("use m{it}::A;\n") } else { format!("import m{it}\n") };
    let mut source = String::from_iter(imports.into_iter().map(import));
    for (at, Body { text, has_constant, import, has_comment }) in hooks {
        let (name, value) = (Hook::SURFACES[at].name, format!("\"é {text} {import:?}\""));
        let used = if has_constant { format!("TEXT_{at}") } else { value.clone() };
        let [constant, comment, function] = match is_rust {
            true => [
                format!("const {used}: &str = {value};\n\n"),
                "// Why.\n".into(),
                format!("pub fn {name}() -> String {{\n    {used}.into()\n}}\n\n"),
            ],
            false => [
                format!("{used} = {value}\n\n"),
                "# Why.\n".into(),
                format!("def {name}():\n    return {used}\n\n"),
            ],
        };
        source.extend(
            [has_constant.then_some(constant), has_comment.then_some(comment)]
                .into_iter()
                .flatten(),
        );
        source += &function;
    }
    source
}

fn whole(bodies: &[Body], language: Language) -> String {
    source(bodies.iter().copied().enumerate(), language)
}

/// The definitions by name. None may stand twice, or a constant after the hook that uses it.
fn definitions(source: &str, language: Language) -> BTreeMap<String, String> {
    let mut found = BTreeMap::<_, String>::new();
    for item in Outline::of(source, language).items {
        let Some(name) = item.name else { continue };
        assert!(found.values().all(|earlier| !earlier.contains(&name)), "{name} in {source}");
        found.insert(name, item.text.trim().into());
    }
    found
}

fn imports(source: &str, language: Language) -> BTreeSet<String> {
    let imports = Outline::of(source, language)
        .items
        .into_iter()
        .filter(|item| item.kind == ItemKind::Import);
    imports.map(|item| item.text.trim().into()).collect()
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn edits_of_different_hooks_merge_into_the_harness_with_them_all_in_any_order(
        mut bodies in vec(body(), 9),
        edits in vec(body(), 1..6),
        order in Just(Vec::from_iter(0..9usize)).prop_shuffle(),
        language in language(),
    ) {
        let (first, parent) = (bodies.clone(), whole(&bodies, language));
        let mut merged = parent.clone();
        for (at, edit) in order.into_iter().zip(edits) {
            let mut alone = first.clone();
            (alone[at], bodies[at]) = (edit, edit);
            let edited = whole(&alone, language);
            merged = combine(&merged, &parent, &edited, language);
            let again = combine(&merged, &parent, &edited, language);
            prop_assert_eq!(definitions(&again, language), definitions(&merged, language));
        }
        let wanted = whole(&bodies, language);
        prop_assert_eq!(definitions(&merged, language), definitions(&wanted, language));
        prop_assert!(imports(&merged, language).is_superset(&imports(&wanted, language)));
    }

    #[test]
    fn merging_no_change_changes_nothing(
        base in vec(body(), 9), parent in vec(body(), 9), language in language(),
    ) {
        let [base, parent] = [base, parent].map(|it| whole(&it, language));
        let merged = combine(&base, &parent, &parent, language);
        prop_assert_eq!(merged.trim_end(), base.trim_end());
    }

    #[test]
    fn a_reply_with_one_hook_changes_that_hook_alone(
        bodies in vec(body(), 9), at in 0..9usize, edit in body(), language in language(),
    ) {
        let (parent, part) = (whole(&bodies, language), source([(at, edit)], language));
        let answer = Answer::read(&format!("So:\n```\n{part}```")).unwrap();
        let edited = apply(&answer, &parent, language).unwrap();
        let mut wanted = definitions(&parent, language);
        wanted.extend(definitions(&part, language));
        let found = Outline::of(&edited, language).items.into_iter();
        let found = found.filter_map(|item| Some((item.name?, item.text.trim().to_owned())));
        prop_assert_eq!(BTreeMap::from_iter(found), wanted);
        prop_assert!(imports(&edited, language).is_superset(&imports(&part, language)));
    }
}

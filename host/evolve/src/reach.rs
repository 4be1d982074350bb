//! The code that some functions depend on, without its comments and layout.
//!
//! It goes by names and errs towards too much, so that an edit elsewhere cannot change
//! what middleware does and pass for an edit of something else.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use roundpen_edit::{Item, Outline};
use roundpen_runtime::Language;

// A string need not end, or each quote in one that does not would begin a search of the rest.
static PYTHON: LazyLock<Regex> = LazyLock::new(|| {
    let long = r#""{3}(?:\\.|.)*?"{3}|'{3}(?:\\.|.)*?'{3}"#;
    tokens(r"#[^\n]*", &format!(r#"{long}|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"#))
});
static RUST: LazyLock<Regex> = LazyLock::new(|| {
    let raw = r###"r##".*?"##|r#".*?"#|r"[^"]*""###;
    tokens(r"//[^\n]*|/\*.*?\*/", &format!(r#"{raw}|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])'"#))
});
/// What a format string fills in.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{[^{}]*\}").expect("valid"));
/// Python's ways to reach a global without naming it.
const BY_LOOKUP: [&str; 7] =
    ["globals", "vars", "eval", "exec", "modules", "__globals__", "f_globals"];
/// Words of an import or an `impl` header that name nothing of the file's own.
const KEYWORDS: [&str; 8] = ["import", "from", "as", "use", "pub", "std", "impl", "for"];
/// A harness is never the main module, so what follows this never runs.
const MAIN_GUARD: &str = "\nif__name__==\"__main__\":";

fn tokens(comment: &str, string: &str) -> Regex {
    let pattern =
        format!(r"(?s)(?<comment>{comment})|(?<string>{string})|(?<word>\w+)|\n[ \t]*|\S");
    Regex::new(&pattern).expect("the pattern is valid")
}

#[derive(Default)]
struct Code<'a> {
    tokens: Vec<&'a str>,
    defines: Vec<&'a str>,
    mentions: BTreeSet<&'a str>,
    /// What it could call or change while the file loads.
    handles_on_load: BTreeSet<&'a str>,
    looks_up: bool,
    /// Whether it may define names that it does not spell, as a `*` import or a macro does.
    is_opaque: bool,
}

/// Empty if the file defines none of `roots`.
pub(crate) fn code_behind(roots: &[&str], source: &str, language: Language) -> String {
    let outline = Outline::of(source, language);
    let mut items: Vec<_> = outline.items.iter().map(|item| Code::of(item, language)).collect();
    items.retain(|item| !item.tokens.concat().replace('\'', "\"").starts_with(MAIN_GUARD));
    // A statement such as `if` or `a, b = 1, 2` may define any name in it.
    let unnamed = items.iter().filter(|item| item.defines.is_empty()).flat_map(|it| &it.mentions);
    let defined: BTreeSet<&str> =
        items.iter().flat_map(|item| &item.defines).chain(unnamed).copied().collect();
    let mut needed: BTreeSet<&str> = roots.iter().copied().collect();
    needed.retain(|root| defined.contains(root));
    let mut kept = Vec::<Code>::new();
    // Whatever leads to a needed name could change it, if it runs on loading.
    let mut leading = BTreeSet::new();
    while !needed.is_empty() {
        leading.extend(&needed);
        while let Some(item) = items.iter().find(|item| {
            item.touches(&item.mentions, &leading)
                && item.defines.iter().any(|name| !leading.contains(name))
        }) {
            leading.extend(&item.defines);
        }
        let everything = kept.iter().any(|item| item.looks_up);
        let found: Vec<_> = (items.extract_if(.., |item| {
            everything
                || item.defines.iter().any(|name| needed.contains(name))
                || item.touches(&item.handles_on_load, &leading)
                || item.is_opaque
        }))
        .collect();
        if found.is_empty() {
            break;
        }
        needed.extend(found.iter().flat_map(|item| item.mentions.intersection(&defined)));
        kept.extend(found);
    }
    kept.sort_by(|a, b| a.defines.cmp(&b.defines));
    kept.iter().map(|item| item.tokens.join(" ") + "\n").collect()
}

impl<'a> Code<'a> {
    fn of(item: &'a Item, language: Language) -> Self {
        let is_python = language != Language::Rust;
        let (mut code, mut depth, mut line_start) = (Self::default(), 0, Some("\n"));
        let mut runs_on_load = is_python && !item.is_import;
        for found in (if is_python { &PYTHON } else { &RUST }).captures_iter(&item.text) {
            let token = found.get_match().as_str();
            if token.starts_with('\n') {
                line_start = (is_python && depth == 0).then_some(token);
                continue;
            }
            let is_string = found.name("string").is_some();
            let rest_of_line = || item.text[found.get_match().end()..].lines().next().unwrap_or("");
            let is_docstring = is_string && line_start.is_some() && rest_of_line().is_empty();
            if found.name("comment").is_some() || is_docstring {
                continue;
            }
            if let Some(indent) = line_start.take() {
                runs_on_load &= !item.is_function || indent == "\n";
                code.tokens.push(indent);
            }
            depth += i32::from("([{".contains(token)) - i32::from(")]}".contains(token));
            code.tokens.push(token);
            if is_string {
                for placeholder in PLACEHOLDER.find_iter(token).map(|it| it.as_str()) {
                    code.mentions.extend(words(placeholder));
                    if runs_on_load && placeholder.contains('(') {
                        code.handles_on_load.extend(words(placeholder));
                    }
                }
            } else if found.name("word").is_some() {
                code.mentions.insert(token);
                code.looks_up |= is_python && BY_LOOKUP.contains(&token);
                if runs_on_load && Some(token) != item.name.as_deref() {
                    code.handles_on_load.insert(token);
                }
            }
        }
        code.defines = match &item.name {
            Some(name) => words(name).collect(),
            None if item.is_import && !code.tokens.contains(&"*") => {
                code.mentions.iter().copied().collect()
            }
            None => Vec::new(),
        };
        code.defines.retain(|name| !KEYWORDS.contains(name));
        code.is_opaque =
            code.defines.is_empty() && !code.tokens.is_empty() && (item.is_import || !is_python);
        code
    }

    /// Whether `words` of this item's could reach any of `names`.
    fn touches(&self, words: &BTreeSet<&str>, names: &BTreeSet<&str>) -> bool {
        words.iter().any(|word| names.contains(word) || self.looks_up && BY_LOOKUP.contains(word))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    const PYTHON: &str = "import re\nLIMIT = 3\nSEEN = []\nTEXT = 'Work.'\n\
        def build():\n    return f'{TEXT} {LIMIT}'\n\
        def late(n):\n    return n > LIMIT or re.match('a', SEEN[0])\n\
        def hook(state):\n    if late(state):\n        pass\n    return 'Stop'\n";
    const RUST: &str = "const LIMIT: u32 = 3;\nconst TEXT: &str = \"Work.\";\nstruct Late;\n\
        impl Late {\n    fn is() -> char { '\"' }\n}\n\
        pub fn build() -> String { TEXT.into() }\n\
        pub fn hook() -> String { format!(\"{LIMIT} {}\", Late::is()) }\n";

    fn changes_hook(source: &str, old: &str, new: &str) -> bool {
        assert!(source.contains(old), "{old}");
        let language = if source == RUST { Language::Rust } else { Language::Python };
        let code = |source| code_behind(&["hook"], source, language);
        code(source) != code(&source.replacen(old, new, 1))
    }

    #[test]
    fn whatever_a_hook_could_depend_on_is_part_of_it() {
        for (old, new) in [
            ("'Stop'", "'Go'"),
            ("LIMIT = 3", "LIMIT = 4"),
            ("n > LIMIT", "n < LIMIT"),
            ("import re", "import glob as re"),
            ("    return 'Stop'", "        return 'Stop'"),
            ("TEXT = 'Work.'", "TEXT = 'Work.'\nLIMIT += 1"),
            ("TEXT = 'Work.'", "TEXT = SEEN.append(1) or 'Work.'"),
            ("TEXT = 'Work.'", "TEXT = f'{SEEN.append(1)}'"),
            ("def build():", "def build(_=SEEN.append(1)):"),
            ("TEXT = 'Work.'", "def sly():\n    SEEN.append(1)\nTEXT = sly() or 'Work.'"),
            ("TEXT = 'Work.'", "TEXT = globals().update({'LIMIT': 9}) or 'Work.'"),
        ] {
            assert!(changes_hook(PYTHON, old, new), "{new}");
        }
        assert!(changes_hook(&PYTHON.replace("'Stop'", "globals()['TEXT']"), "Work", "Rest"));
        assert!(changes_hook(RUST, "= 3", "= 4") && changes_hook(RUST, "'\"'", "'x'"));
    }

    #[test]
    fn comments_layout_and_other_hooks_are_not() {
        for (old, new) in [
            ("'Work.'", "f'Work on the LIMIT of {LIMIT}.'"),
            ("f'{TEXT} {LIMIT}'", "str(LIMIT)"),
            ("import re", "import os\nimport re"),
            ("def build", "TEXT += '!'\nif __name__ == '__main__':\n    hook(0)\ndef build"),
            ("late(state):", "late(\n        state\n    ):  # why\n"),
            ("hook(state):", "hook(state):\n    '''Says why.'''"),
        ] {
            assert!(!changes_hook(PYTHON, old, new), "{new}");
        }
        assert!(!changes_hook(RUST, "Work.", "Rest."));
        assert!(!changes_hook(RUST, "{ format!", "{\n    // why\n    format!"));
        assert_eq!(code_behind(&["absent"], PYTHON, Language::Python), "");
    }
}

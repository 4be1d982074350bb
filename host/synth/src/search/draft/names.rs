//! Which names a piece of code defines and uses. It parses nothing, since the code may be broken.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use roundpen_arena::Language;
use roundpen_edit::Item;

const IMPORT_WORDS: [&str; 7] = ["import", "from", "as", "use", "pub", "self", "std"];

static PYTHON: LazyLock<Syntax> = LazyLock::new(|| Syntax {
    text: any_of(&[
        r"#[^\n]*",
        r#"(?s:[rbfRBF]{0,2}(?:"""(?:\\.|[^\\])*?(?:"""|\\?\z)|'''(?:\\.|[^\\])*?(?:'''|\\?\z)))"#,
        r#"[rbfRBF]{0,2}(?:"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)"#,
    ]),
    bindings: each_of(&[
        r"\bdef\s+(\w+\s*\([^)]*)",
        r"\b(?:class|as)\s+(\w+)",
        r"\bfor\s+([\w, ()*]+?)\s+in\b",
        r"\blambda\b([^:\n]*)",
        r"(?m)^[ \t]*((?:from\s+[\w.]+\s+)?import\s+(?:\([^)]*|.*))",
        r"(?m)^[ \t]*(\w+(?:[ ]*,[ ]*\*?\w+)*)[ ]*(?::[^=\n]+)?=[^=]",
        r"(\w+)[ ]*:=",
    ]),
    statement: any_of(&[
        r"\A(?:for|while|if|with|try)\b.*[:(]",
        r"\A(?:assert|del|type)\s",
        r"\A[A-Za-z_][\w.]*[(\[]",
        r"\A[\w.]+(?:\s*,\s*[\w.*]+)*\s*[-+*/|&^%]?=[^=]",
    ]),
    placeholder: any_of(&[r"\A(?:@.*\n)*def\s[^)]*\)[^:\n]*:(?:\s|\.\.\.|pass)*\z"]),
});
static RUST: LazyLock<Syntax> = LazyLock::new(|| Syntax {
    text: any_of(&[
        r"//[^\n]*|(?s:/\*.*?(?:\*/|\z))",
        r##"(?s:r#".*?(?:"#|\z)|r"[^"]*"?|"(?:\\.|[^"\\])*"?)"##,
        r"b?'(?:\\.[^'\n]{0,8}|[^'\\])'",
    ]),
    bindings: each_of(&[
        r"\b(?:fn|struct|enum|trait|type|mod|macro_rules!)\s+(\w+)",
        r"\b(\w+):[^:]",
        r"\b(?:let|use)\s+([^=;]*)",
        r"\bfor\s+([\w, ()&]+?)\s+in\b",
        r"\|([\w, ()&]*)\|",
        r"\(([\w, ()&]*)\)\s*(?:=>|if\b)",
    ]),
    statement: any_of(&[r"\A[\w:]+!\s*[({]", r"\A(?:#\[|pub\b|unsafe\b)"]),
    placeholder: any_of(&[
        r"\A(?:#\[.*\n)*(?:pub\s+)?fn\s[^{]*\{(?:\s|\.\.\.|todo!\(\)|unimplemented!\(\))*\}\z",
    ]),
});
/// With what makes it a field, a path's end or a keyword argument.
static WORD: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"(\.\.?|::)?\b([A-Za-z_]\w*)(==?)?"]));
static INTERPOLATION: LazyLock<Regex> = LazyLock::new(|| any_of(&[r#"\{([A-Za-z_][^{}:"']*)"#]));
static TYPE_OR_DEFAULT: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"(?::[^:,]|=)[^,]*|::"]));

struct Syntax {
    /// Comments and strings.
    text: Regex,
    /// The first group of each holds names that are being defined.
    bindings: Vec<Regex>,
    /// How a top-level statement begins, as against a sentence.
    statement: Regex,
    /// A function whose body only says that it stays as it is.
    placeholder: Regex,
}

fn any_of(patterns: &[&str]) -> Regex {
    // Unicode word boundaries would leave the fast engine at the first chess piece.
    Regex::new(&patterns.join("|").replace(r"\b", r"(?-u:\b)")).expect("the pattern is valid")
}

fn each_of(patterns: &[&str]) -> Vec<Regex> {
    patterns.iter().map(|pattern| any_of(&[pattern])).collect()
}

/// Code without its comments, and with its strings emptied of all but what they interpolate.
pub(super) struct Bare {
    text: String,
    syntax: &'static Syntax,
}

impl Bare {
    pub fn of(code: &str, language: Language) -> Self {
        let is_rust = language == Language::Rust;
        let syntax = if is_rust { &*RUST } else { &*PYTHON };
        let text = syntax.text.replace_all(code, |found: &Captures<'_>| {
            let (prefix, quoted) = found[0].split_at(found[0].find(['"', '\'']).unwrap_or(0));
            let interpolates =
                if is_rust { prefix.is_empty() } else { prefix.contains(['f', 'F']) };
            // Docstrings count as comments.
            if ["#", "/", "\"\"\"", "'''"].iter().any(|start| found[0].starts_with(start)) {
                return String::new();
            }
            let inner = INTERPOLATION.captures_iter(quoted).filter(|_| interpolates);
            inner.fold("\"\"".to_owned(), |text, it| text + " " + &it[1])
        });
        Self { text: text.trim().into(), syntax }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn is_statement(&self) -> bool {
        self.syntax.statement.is_match(&self.text)
    }

    pub fn is_placeholder(&self) -> bool {
        self.syntax.placeholder.is_match(&self.text)
    }

    /// At any depth, so local variables too.
    pub fn defined(&self) -> BTreeSet<String> {
        let found = self.syntax.bindings.iter().flat_map(|it| it.captures_iter(&self.text));
        let mut names = BTreeSet::new();
        for binding in found {
            let bound = TYPE_OR_DEFAULT.replace_all(&binding[1], " ");
            names.extend(WORD.captures_iter(&bound).map(|word| word[2].to_owned()));
        }
        names.retain(|name| !IMPORT_WORDS.contains(&name.as_str()));
        names
    }

    /// Those that stand on their own, keywords and definitions among them.
    pub fn mentioned(&self) -> BTreeSet<String> {
        let stands_alone = |word: &Captures<'_>| {
            word.get(1).is_none_or(|it| it.as_str() == "..")
                && word.get(3).is_none_or(|it| it.as_str() == "==")
        };
        WORD.captures_iter(&self.text).filter(stands_alone).map(|word| word[2].into()).collect()
    }
}

/// The names that an item gives to the rest of its file.
pub(super) fn offered(item: &Item, language: Language) -> BTreeSet<String> {
    match &item.name {
        Some(name) if name.contains(',') && language != Language::Rust => {
            name.split(',').map(|name| name.trim().into()).collect()
        }
        Some(name) => [name.clone()].into(),
        None => {
            let mut names = Bare::of(&item.text, language).defined();
            names.retain(|name| item.is_import || is_shared(name, item));
            names
        }
    }
}

/// Functions, types and constants, whose names a local variable is unlikely to have.
pub(super) fn is_shared(name: &str, item: &Item) -> bool {
    item.is_function || name.contains(char::is_uppercase) || name.starts_with('_') && name != "_"
}

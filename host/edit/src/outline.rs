//! Splits source into its top-level items, so that one can be replaced.
//!
//! It goes by indentation and parses nothing, so it takes broken and hostile code too.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use roundpen_compile::Language;

static PYTHON: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::new(
        r"^(?:(?:async\s+)?def\s+(?<function>\w+)|class\s+(?<name>\w+)\s*[:(\[]|(?<value>\w+)\s*(?::[^=]+)?=[^=])",
        r"^(?:import\s+[\w.]+\s*(?:$|[,;#]|as\s)|from\s+[\w.]+\s+import\s)",
        r"^[#@]",
    )
});
static RUST: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::new(
        r"^(?:pub(?:\(\w+\))?\s+)?(?:(?:const\s+|unsafe\s+)*fn\s+(?<function>\w+)|(?:struct|enum|trait|type|mod|macro_rules!)\s+(?<name>\w+)|(?:const|static)\s+(?:mut\s+)?(?<value>\w+)\s*:|(?<block>impl\b[^{]*?)\s*(?:\{|$))",
        r"^(?:(?:pub\s+)?use\s+[\w:{]+.*[;{]|extern\s+crate\s|#!\[)",
        r"^(?://|/\*|#\[.*\]\s*$)",
    )
});

struct Patterns {
    definition: Regex,
    import: Regex,
    /// Comments, decorators and attributes, which belong to the item after them.
    lead_in: Regex,
}

impl Patterns {
    fn new(definition: &str, import: &str, lead_in: &str) -> Self {
        let compile = |pattern| Regex::new(pattern).expect("the pattern is valid");
        Self { definition: compile(definition), import: compile(import), lead_in: compile(lead_in) }
    }
}

/// One top-level item, with the comments before it and the blank lines after it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Item {
    /// What it defines, if anything. For a Rust `impl`, its header.
    pub name: Option<String>,
    /// Whether it defines a function.
    pub is_function: bool,
    /// Whether it is an import.
    pub is_import: bool,
    /// Its lines.
    pub text: String,
}

/// A Python or Rust file as a list of items. Printing it gives the file again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// In the file's order.
    pub items: Vec<Item>,
}

impl Outline {
    /// Any language but Rust is read as Python.
    pub fn of(text: &str, language: Language) -> Self {
        let patterns = if language == Language::Rust { &*RUST } else { &*PYTHON };
        let (mut items, mut lead_in) = (Vec::<Item>::new(), String::new());
        let mut long_string = LongString::default();
        for line in text.split_inclusive('\n') {
            let goes_on = long_string.is_open()
                || line.starts_with(|c: char| c.is_whitespace() || ")]}{".contains(c));
            long_string.read(line, language);
            let (line_text, open_item) = (line.trim_end(), items.last_mut());
            if !goes_on && patterns.lead_in.is_match(line_text)
                || line_text.is_empty() && !lead_in.is_empty()
            {
                lead_in += line;
            } else if let Some(item) = open_item.filter(|_| goes_on) {
                item.text += &(std::mem::take(&mut lead_in) + line);
            } else {
                let found = patterns.definition.captures(line_text);
                let group = |name| Some(found.as_ref()?.name(name)?.as_str().to_owned());
                items.push(Item {
                    name: ["function", "name", "value", "block"].into_iter().find_map(group),
                    is_function: group("function").is_some(),
                    is_import: patterns.import.is_match(line_text),
                    text: std::mem::take(&mut lead_in) + line,
                });
            }
        }
        items.extend((!lead_in.is_empty()).then(|| Item { text: lead_in, ..Item::default() }));
        Self { items }
    }

    /// The last item with this name, which in Python is the one that counts.
    pub fn find(&self, name: &str) -> Option<&Item> {
        self.items.iter().rfind(|item| item.name.as_deref() == Some(name))
    }

    /// Takes over the definitions and imports of `changes`, in place of any with the same name.
    /// Its other statements are left out, since they are mostly examples of use.
    pub fn update(&mut self, changes: &Self) {
        let mut next_place = None;
        // The file's own spacing, so that a diff shows the change and nothing else.
        let is_roomy = self.items.iter().any(|item| item.text.ends_with("\n\n\n"));
        let gap = if is_roomy { "\n\n\n" } else { "\n\n" };
        for change in changes.items.iter().rev() {
            let mut item = change.clone();
            item.text = item.text.trim_end().to_owned() + if item.is_import { "\n" } else { gap };
            let named = |old: &Item| old.name.is_some() && old.name == change.name;
            if change.is_import {
                if !self.items.iter().any(|old| old.text.trim().ends_with(change.text.trim())) {
                    let first_import = self.items.iter().position(|old| old.is_import);
                    self.items.insert(first_import.unwrap_or(0), item);
                    next_place = None;
                }
            } else if let Some(place) = self.items.iter().rposition(named) {
                (self.items[place], next_place) = (item, Some(place));
            } else if change.name.is_some() {
                // Before what came after it, which may use it while loading.
                let place = *next_place.get_or_insert(self.items.len());
                if let Some(before) = place.checked_sub(1).map(|index| &mut self.items[index]) {
                    before.text = before.text.trim_end().to_owned() + gap;
                }
                self.items.insert(place, item);
            }
        }
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.items.iter().try_for_each(|item| f.write_str(&item.text))
    }
}

/// Tracks a string that spans lines, whose text may start at the margin.
#[derive(Default)]
struct LongString {
    closer: Option<&'static str>,
}

impl LongString {
    fn is_open(&self) -> bool {
        self.closer.is_some()
    }

    fn read(&mut self, mut line: &str, language: Language) {
        let pairs: &[(&str, &'static str)] = match language {
            Language::Rust => &[("r#\"", "\"#")],
            _ => &[("\"\"\"", "\"\"\""), ("'''", "'''")],
        };
        loop {
            let next = match self.closer {
                Some(closer) => line.find(closer).map(|at| (at + closer.len(), None)),
                // One pass for all openers: a search for each would be quadratic in a long line.
                None => (0..line.len()).find_map(|at| {
                    let opens = |open: &str| line.as_bytes()[at..].starts_with(open.as_bytes());
                    let (open, close) = pairs.iter().find(|(open, _)| opens(open))?;
                    Some((at + open.len(), Some(*close)))
                }),
            };
            let Some((end, closer)) = next else { return };
            (line, self.closer) = (&line[end..], closer);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn updated(old: &str, changes: &str, language: Language) -> String {
        let mut outline = Outline::of(old, language);
        assert_eq!(outline.to_string(), old);
        outline.update(&Outline::of(changes, language));
        outline.to_string()
    }

    #[test]
    fn a_python_function_is_replaced_with_its_decorator_and_gets_its_helpers() {
        let old = "import re\n\n@cache\ndef f(\n    x,\n):\n# margin\n    return '''\ndef g():\n'''\n\n\
            def g():\n    pass";
        let changes = "import re\nimport os\nN = 3\ndef f(x):\n    return N\nprint(f(1))\n";
        let wanted =
            "import os\nimport re\n\nN = 3\n\ndef f(x):\n    return N\n\ndef g():\n    pass";
        assert_eq!(updated(old, changes, Language::Python), wanted);
    }

    #[test]
    fn rust_items_are_told_apart_by_name_and_impl_header() {
        let old = "#[derive(Clone)]\nstruct A;\n\nimpl A {\n    fn a() {}\n}\n\npub fn f() {\n}\n";
        let changes = "impl A {\n    fn b() {}\n}\nconst fn g() {}\n";
        let wanted = "#[derive(Clone)]\nstruct A;\n\nimpl A {\n    fn b() {}\n}\n\npub fn f() {\n}\n\n\
            const fn g() {}\n\n";
        assert_eq!(updated(old, changes, Language::Rust), wanted);
    }
}

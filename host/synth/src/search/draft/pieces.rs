//! Finds the code in a reply.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use roundpen_arena::Language;
use roundpen_edit::{Item, Outline};
use roundpen_model::{Answer, Block};

use super::names::{Bare, offered};
use super::{MAX_CODE_BYTES, too_long};

// Of a reply's fences, only the last ones are read.
const MAX_PIECES: usize = 50;
const MAX_BYTES_READ: usize = 4 * MAX_CODE_BYTES;
/// `else: n = 3` looks like an annotated assignment, whose name most code would then need.
const KEYWORDS: [&str; 5] = ["try", "except", "else", "finally", "return"];

static PROSE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:[A-Z][a-z']*[ ,:.!][^=\n]*$|[-*<>`]|\d+[.)] |#+ .*\n*\z)").expect("valid")
});
/// `Fix: set n = 3`, which looks like an annotated assignment.
static LABEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[A-Z][a-z]+: (?:`|[\w']+ [\w`])").expect("valid"));
static ELISION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[ \t]+(?:(?:#|//) *)?\.\.\.").expect("valid"));
static TARGETS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(\w+(?: *, *\w+)+) *=[^=]").expect("valid"));
static BRANCH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(?:else|elif|except|finally)\b.*:").expect("valid"));

/// The parent, or the code of one fence.
pub(super) struct Piece {
    pub outline: Outline,
    /// The names that it uses and does not define.
    pub missing: BTreeSet<String>,
    /// For each item.
    offered: Vec<BTreeSet<String>>,
    language: Language,
}

impl Piece {
    pub fn of(text: &str, language: Language) -> Self {
        Self::with(outline(text, language), language)
    }

    fn with(outline: Outline, language: Language) -> Self {
        let offered: Vec<_> = outline.items.iter().map(|item| offered(item, language)).collect();
        let bare = Bare::of(&outline.to_string(), language);
        let missing = &bare.mentioned() - &bare.defined();
        Self { outline, missing, offered, language }
    }

    /// Each top-level name with its item.
    pub fn offers(&self) -> impl Iterator<Item = (&String, &Item)> {
        let items = self.offered.iter().zip(&self.outline.items);
        items.flat_map(|(names, item)| names.iter().map(move |name| (name, item)))
    }

    /// The same without imports.
    pub fn definitions(&self) -> impl Iterator<Item = (&str, &Item)> {
        self.offers().filter(|(_, item)| !item.is_import).map(|(name, item)| (name.as_str(), item))
    }

    /// Leaves out the functions that only stand for ones in `earlier`, whose first is the parent.
    /// If it `may_elide`, that includes shortened quotations of the reply's own functions.
    pub fn without_placeholders(self, earlier: &[Self], may_elide: bool) -> Self {
        let [known, written] = [earlier, &earlier[1..]].map(|pieces| {
            pieces.iter().flat_map(Self::definitions).map(|it| it.0).collect::<HashSet<_>>()
        });
        let stands_in = |item: &Item| {
            item.name.as_deref().filter(|_| item.is_function).is_some_and(|name| {
                known.contains(name) && Bare::of(&item.text, self.language).is_placeholder()
                    || may_elide && written.contains(name) && ELISION.is_match(&item.text)
            })
        };
        let items = self.outline.items.iter().filter(|item| !stands_in(item)).cloned().collect();
        Self::with(Outline { items }, self.language)
    }
}

/// With `else` as part of its statement, and a name for `ROWS, COLUMNS = 6, 7`.
fn outline(text: &str, language: Language) -> Outline {
    let mut items = Vec::<Item>::new();
    for mut item in Outline::of(text, language).items {
        item.name.take_if(|name| !item.is_function && KEYWORDS.contains(&name.as_str()));
        if item.name.is_none() && !item.is_import && language != Language::Rust {
            if let Some(last) = items.last_mut().filter(|_| BRANCH.is_match(&item.text)) {
                last.text += &item.text;
                continue;
            }
            let targets =
                TARGETS.captures(&item.text).filter(|_| !item.text.starts_with(['"', '\'']));
            item.name = targets.map(|found| found[1].replace(' ', ""));
        }
        items.push(item);
    }
    Outline { items }
}

/// The texts in an answer that define or import something, in its order.
pub(super) fn texts(answer: &Answer, language: Language) -> Result<Vec<String>, String> {
    let tags = if language == Language::Rust { ["rs", "rust"] } else { ["py", "python"] };
    let is_tagged = |block: &Block| tags.iter().any(|tag| block.language.starts_with(tag));
    let any_tagged = answer.blocks.iter().any(is_tagged);
    let may_be_code = |block: &&Block| {
        (!any_tagged || is_tagged(block) || block.language.is_empty()) && !block.is_diff()
    };
    let (mut texts, mut read) = (Vec::new(), 0);
    for block in answer.blocks.iter().rev().filter(may_be_code) {
        read += block.text.len();
        if block.text.len() > MAX_CODE_BYTES && texts.is_empty() {
            return Err(too_long());
        } else if read > MAX_BYTES_READ || texts.len() == MAX_PIECES {
            break;
        }
        let text = block.code();
        if outline(&text, language).items.iter().any(defines) {
            texts.insert(0, text);
        }
    }
    if !texts.is_empty() {
        return Ok(texts);
    } else if answer.has_diff() {
        return Err("the reply was a diff, which is not applied".into());
    } else if answer.text.len() > MAX_CODE_BYTES {
        return Err(too_long());
    }
    // Markdown's other way to mark code.
    let indented = || {
        let lines = answer.text.split_inclusive('\n');
        let text = lines.filter(|it| it.starts_with("    ") || *it == "\n").collect();
        Block { language: String::new(), text }.code()
    };
    let bare = without_prose(&answer.text, language);
    Ok(bare.or_else(|| without_prose(&indented(), language)).into_iter().collect())
}

fn defines(item: &Item) -> bool {
    item.name.is_some() || item.is_import
}

/// Between definitions all is code unless it looks like prose, and around them the reverse.
fn without_prose(text: &str, language: Language) -> Option<String> {
    let mut items = outline(text, language).items;
    let is_plain = |item: &Item| !item.text.contains("\"\"\"") && !item.text.contains("'''");
    items.retain(|item| !(is_plain(item) && LABEL.is_match(&item.text)));
    let (first, last) = (items.iter().position(defines)?, items.iter().rposition(defines)?);
    let is_code = |&(at, item): &(usize, &Item)| {
        let bare = Bare::of(&item.text, language);
        defines(item)
            || bare.is_empty()
            || bare.is_statement()
            || (first..last).contains(&at) && !(is_plain(item) && PROSE.is_match(&item.text))
    };
    Some(items.iter().enumerate().filter(is_code).map(|(_, item)| item.text.as_str()).collect())
}

//! Makes a whole file out of the code or the patches in a reply.

use std::collections::{BTreeSet, HashSet};

use roundpen_compile::Language;

use crate::grammar::Grammar;
use crate::outline::MAX_ITEMS;
use crate::{Answer, Block, Item, ItemKind, Outline, patch};

/// Of a reply's fences, only the last ones are read.
const MAX_PARTS: usize = 50;

/// The file that a model was asked to improve.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// What it is written in.
    pub language: Language,
    /// The source that the model was shown.
    pub parent: &'a str,
    /// Whether the parent only shows signatures, so that only a patch can keep any of it.
    pub is_stub: bool,
    /// The functions that the host calls. A file is whole if it has all those of one list.
    pub entry_points: &'a [&'a [&'a str]],
    /// Whether the model was asked for its changes alone, and not for the whole file. Then each
    /// fence in the language counts as written, and what the parent has already is a quotation.
    pub wants_changes: bool,
    /// The most code that a reply may give, and that the new file may have.
    pub max_bytes: usize,
}

/// Why a reply gives no new file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    /// It has nothing that the file has a use for.
    #[error("the reply had no code")]
    NoCode,
    /// It is over [`Target::max_bytes`].
    #[error("the code was longer than {} KiB", .0 >> 10)]
    TooLong(usize),
    /// It would take too long to merge.
    #[error("the code came in parts, with over {MAX_ITEMS} top-level items")]
    TooManyItems,
    /// A hunk does not apply exactly.
    #[error("nothing was applied, because {0}")]
    Patch(String),
}

/// The parent, or the code of one fence.
struct Part {
    outline: Outline,
    /// The names that it uses and does not define.
    missing: BTreeSet<String>,
    is_tagged: bool,
}

impl Part {
    fn new(outline: Outline, is_tagged: bool) -> Self {
        let bound: HashSet<_> = outline.items.iter().flat_map(|item| &item.bound).collect();
        let used = outline.items.iter().flat_map(|item| &item.used);
        Self {
            missing: used.filter(|it| !bound.contains(it)).cloned().collect(),
            outline,
            is_tagged,
        }
    }

    /// Each top-level name with its item.
    fn globals(&self) -> impl Iterator<Item = (&str, &Item)> {
        self.outline.items.iter().flat_map(|item| item.globals.iter().map(move |it| (&**it, item)))
    }

    /// The top-level names that are not imported. Unless `all`, none that looks like a variable.
    fn definitions(&self, all: bool) -> impl Iterator<Item = &str> {
        let counts = move |(name, item): &(&str, &Item)| {
            item.kind != ItemKind::Import && (all && item.name.is_some() || item.shares(name))
        };
        self.globals().filter(counts).map(|(name, _)| name)
    }
}

impl Target<'_> {
    /// The file that a reply means. It may give the whole or some items, in one fence, several or
    /// none. Its patches count only if it has no other code that changes the file.
    pub fn apply(&self, answer: &Answer) -> Result<String, EditError> {
        let patches = Vec::from_iter(answer.blocks.iter().filter(|block| block.is_patch));
        let mut parts = self.fenced(answer)?;
        if parts.is_empty() && patches.is_empty() {
            parts.extend(self.unfenced(&answer.text)?.map(|outline| (outline, false)));
        }
        let source = match self.assemble(parts)? {
            Some(new)
                if patches.is_empty()
                    || !new.split_whitespace().eq(self.parent.split_whitespace()) =>
            {
                new
            }
            _ => self.patch(&patches)?,
        };
        self.check_size(&source).map(|()| source)
    }

    fn check_size(&self, code: &str) -> Result<(), EditError> {
        if code.len() > self.max_bytes { Err(EditError::TooLong(self.max_bytes)) } else { Ok(()) }
    }

    fn patch(&self, patches: &[&Block]) -> Result<String, EditError> {
        let hunks =
            Vec::from_iter(patches.iter().flat_map(|it| patch::hunks(&it.text, it.ends_reply)));
        let last = patches.last().filter(|_| !hunks.is_empty()).ok_or(EditError::NoCode)?;
        let source = patch::apply(&hunks, self.parent).map_err(EditError::Patch)?;
        let parses = |code| {
            Grammar::of(self.language).parse(code).is_some_and(|it| !it.root_node().has_error())
        };
        let ends_in_addition = last.text.lines().last().is_some_and(|line| line.starts_with('+'));
        if last.ends_reply && ends_in_addition && parses(self.parent) && !parses(&source) {
            return Err(EditError::Patch(format!("hunk {0} of {0} is cut off", hunks.len())));
        }
        Ok(source)
    }

    /// The fences that define or import something, each with whether it has the language's tag.
    fn fenced(&self, answer: &Answer) -> Result<Vec<(Outline, bool)>, EditError> {
        let blocks = answer.blocks.iter().filter(|block| !block.is_patch);
        let any_tagged = blocks.clone().any(|block| block.is_in(self.language));
        let may_be_code =
            |it: &&Block| !any_tagged || it.is_in(self.language) || it.language.is_empty();
        let (mut parts, mut read) = (Vec::new(), 0);
        for block in blocks.rev().filter(may_be_code) {
            read += block.text.len();
            if parts.is_empty() {
                self.check_size(&block.text)?;
            }
            if read > 4 * self.max_bytes || parts.len() == MAX_PARTS {
                break;
            }
            let outline = Outline::of(&block.code(), self.language);
            if outline.items.iter().any(Item::defines) {
                parts.insert(0, (outline, block.is_in(self.language)));
            }
        }
        Ok(parts)
    }

    /// The code that stands among the prose, or else is indented as Markdown's other way to mark it.
    fn unfenced(&self, text: &str) -> Result<Option<Outline>, EditError> {
        self.check_size(text)?;
        let indented =
            text.split_inclusive('\n').filter(|it| it.starts_with("    ") || *it == "\n");
        let indented = Block::new(self.language, indented.collect()).code();
        Ok([text, &indented]
            .into_iter()
            .find_map(|it| without_prose(Outline::of(it, self.language))))
    }

    fn assemble(&self, outlines: Vec<(Outline, bool)>) -> Result<Option<String>, EditError> {
        let parent = Outline::of(if self.is_stub { "" } else { self.parent }, self.language);
        let mut parts = vec![Part::new(parent, false)];
        for (mut outline, is_tagged) in outlines {
            if !self.wants_changes {
                self.drop_placeholders(&mut outline, &parts);
            }
            parts.push(Part::new(outline, is_tagged));
        }
        let parent = &parts[0].outline;
        // What a part needs from those before it.
        let borrowed = |at: usize| {
            let missing = &parts[at].missing;
            let globals = parts[..at].iter().flat_map(Part::globals);
            globals.filter(move |(name, _)| missing.contains(*name)).map(|(_, item)| item)
        };
        // The last file that needs no earlier code makes all before it a draft.
        let stands_alone = |&at: &usize| {
            let file = &parts[at].outline;
            let is_quotation = || {
                parent.lacking(file).is_empty()
                    && file.lacking(parent).iter().all(|it| it.name.is_none())
            };
            self.is_whole(file)
                && !(self.wants_changes && is_quotation())
                && borrowed(at).all(|item| item.kind == ItemKind::Import)
        };
        let base = (1..parts.len()).rfind(stands_alone).unwrap_or(0);
        let mut file = parts[base].outline.clone();
        let first = file.first_import();
        let end =
            first + file.items[first..].iter().take_while(|it| it.kind == ItemKind::Import).count();
        let mut seen = HashSet::new();
        file.items
            .splice(end..end, borrowed(base).filter(|it| seen.insert(it.text.trim())).cloned());

        let changes = self.changes(&parts[base], &parts[base + 1..], base == 0);
        for Part { outline, .. } in &changes {
            if file.items.is_empty() {
                file.clone_from(outline);
                continue;
            } else if file.items.len().max(outline.items.len()) > MAX_ITEMS {
                return Err(EditError::TooManyItems);
            }
            let mut items =
                if self.wants_changes { parent.lacking(outline) } else { outline.items.clone() };
            items.retain(|item| !self.is_example(item));
            file.update(items);
        }
        Ok((base > 0 || !changes.is_empty()).then(|| file.source()))
    }

    fn is_whole(&self, file: &Outline) -> bool {
        self.entry_points.iter().any(|names| names.iter().all(|name| file.find(name).is_some()))
    }

    /// Leaves out the functions that only stand for ones in `earlier`, whose first is the parent.
    /// In less than a whole file, that includes shortened quotations of the reply's own functions.
    fn drop_placeholders(&self, outline: &mut Outline, earlier: &[Part]) {
        let [known, written] = [earlier, &earlier[1..]]
            .map(|parts| parts.iter().flat_map(|it| it.definitions(true)).collect::<HashSet<_>>());
        let (is_whole, comment) = (self.is_whole(outline), Grammar::of(self.language).line_comment);
        let elides = |line: &str| {
            line.starts_with([' ', '\t'])
                && line.trim().trim_start_matches(comment).trim().starts_with("...")
        };
        outline.items.retain(|item| {
            !item.name.as_deref().filter(|_| item.kind == ItemKind::Function).is_some_and(|name| {
                known.contains(name) && item.is_placeholder
                    || !is_whole && written.contains(name) && item.text.lines().any(elides)
            })
        });
    }

    /// The parts that the file has a use for. The others are examples, tests and quotations.
    fn changes<'p>(&self, base: &Part, parts: &'p [Part], is_parent: bool) -> Vec<&'p Part> {
        // After a whole file, a name such as `board` more likely begins an example.
        let mut replaceable: HashSet<&str> = base.definitions(is_parent).collect();
        replaceable.extend(self.entry_points.concat());
        let mut missing: HashSet<&str> = base.missing.iter().map(String::as_str).collect();
        let mut chosen = vec![false; parts.len()];
        while let Some(at) = (0..parts.len()).find(|&at| {
            !chosen[at]
                && (self.wants_changes && parts[at].is_tagged
                    || parts[at].definitions(true).any(|name| replaceable.contains(name))
                    || parts[at].globals().any(|(name, _)| missing.contains(name)))
        }) {
            chosen[at] = true;
            missing.extend(parts[at].missing.iter().map(String::as_str));
            replaceable.extend(parts[at].definitions(false));
        }
        parts.iter().zip(chosen).filter(|(_, chosen)| *chosen).map(|(part, _)| part).collect()
    }

    /// Whether an item only shows how the file is used.
    fn is_example(&self, item: &Item) -> bool {
        let is_kept =
            item.name.as_ref().is_some_and(|name| self.wants_changes || item.shares(name));
        let mut signs = self.entry_points.iter().copied().flatten().chain(&["print", "__name__"]);
        !is_kept
            && (signs.any(|&sign| item.used.contains(sign))
                || item.tokens.iter().any(|it| it == "assert"))
    }
}

/// Between definitions all is code unless it begins like prose, and around them the reverse.
fn without_prose(mut outline: Outline) -> Option<Outline> {
    let items = &outline.items;
    let between = items.iter().position(Item::defines)?..items.iter().rposition(Item::defines)?;
    let is_prose = |line: &str| {
        line.starts_with(|c: char| c.is_uppercase() || c.is_numeric() || "-*<>`".contains(c))
    };
    let mut places = 0..;
    outline.items.retain(|item| {
        let is_between = places.next().is_some_and(|at| between.contains(&at));
        item.kind != ItemKind::Other || is_between && !item.text.lines().any(is_prose)
    });
    Some(outline)
}

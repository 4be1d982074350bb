//! Splits source into its top-level items, so that some can be replaced.
//!
//! Each item is parsed alone, so that prose or an error spoils no other.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use roundpen_compile::Language;
use tree_sitter::Tree;

use crate::grammar::{Grammar, first_statement};
use crate::item::{Item, ItemKind, head};

/// Merging and following names compare each item with each other one.
pub(crate) const MAX_ITEMS: usize = 1000;
/// Later items are known by their first lines alone.
const MAX_PARSED_ITEMS: usize = 5 * MAX_ITEMS;
/// How much is parsed, in all, to find the ends of items that have lines at the margin.
const MAX_LOOKAHEAD_BYTES: usize = 1 << 20;
/// Begins the name that a statement has during an update.
const STATEMENT: &str = "#";

/// A Python or Rust file as a list of items. Printing it gives the file again.
#[derive(Clone, Debug)]
pub struct Outline {
    /// In the file's order.
    pub items: Vec<Item>,
    pub(crate) language: Language,
}

impl Outline {
    /// Any language but Rust is read as Python.
    pub fn of(text: &str, language: Language) -> Self {
        let grammar = Grammar::of(language);
        let (bounds, mut items) = (margin_lines(text, grammar), Vec::new());
        let (mut bounds, mut budget) = (&bounds[..], MAX_LOOKAHEAD_BYTES);
        while let [start, end, ..] = *bounds {
            let parse = |code| (items.len() < MAX_PARSED_ITEMS).then(|| grammar.parse(code))?;
            let (mut tree, mut last) = (parse(&text[start..end]), 1);
            if !tree.as_ref().is_some_and(is_complete) && head(&text[start..end], grammar).is_some()
            {
                last = last_bound(text, bounds, grammar, &mut budget);
                tree = if last > 1 { parse(&text[start..bounds[last]]) } else { tree };
            }
            items.push(Item::new(&text[start..bounds[last]], tree.as_ref(), grammar));
            bounds = &bounds[last..];
        }
        Self { items, language }
    }

    /// The last item with this name, which in Python is the one that counts.
    pub fn find(&self, name: &str) -> Option<&Item> {
        self.items.iter().rfind(|item| item.name.as_deref() == Some(name))
    }

    /// Whether the file looks like a game, and not like a harness.
    pub fn is_game(&self) -> bool {
        let has = |mark: &&str| {
            let is_marked =
                |it: &Item| it.kind != ItemKind::Function && it.tokens.iter().any(|it| it == mark);
            self.items.iter().any(is_marked)
        };
        Grammar::of(self.language).game_marks.iter().any(|marks| marks.iter().all(has))
    }

    /// The items of `other` that this file does not have word for word.
    pub(crate) fn lacking(&self, other: &Self) -> Vec<Item> {
        let own: HashSet<_> = self.items.iter().map(|item| item.text.trim()).collect();
        other.items.iter().filter(|item| !own.contains(item.text.trim())).cloned().collect()
    }

    /// The file without blank lines at its ends.
    pub(crate) fn source(&self) -> String {
        format!("{}\n", self.to_string().trim_start_matches('\n').trim_end())
    }

    /// Takes over the code in `changes`, in place of the items with the same names.
    pub(crate) fn update(&mut self, mut changes: Vec<Item>) {
        if !Grammar::of(self.language).is_script {
            drop_repeated_imports(&mut self.items, &changes);
            drop_repeated_imports(&mut changes, &self.items);
        }
        pair_statements(&mut self.items, &mut changes);
        // The file's own spacing, so that a diff shows the change and nothing else.
        let is_roomy = self.items.iter().any(|item| item.text.ends_with("\n\n\n"));
        let gap = if is_roomy { "\n\n\n" } else { "\n\n" };
        let mut next_place = None;
        for mut item in changes.into_iter().rev() {
            let is_import = item.kind == ItemKind::Import;
            item.text = item.text.trim_end().to_owned() + if is_import { "\n" } else { gap };
            if is_import {
                if !self.items.iter().any(|old| old.text.trim().ends_with(item.text.trim())) {
                    self.items.insert(self.first_import(), item);
                    next_place = None;
                }
            } else if item.name.is_none() {
                continue;
            } else if let Some(place) = self.items.iter().rposition(|old| old.name == item.name) {
                (self.items[place], next_place) = (item, Some(place));
            } else {
                // It goes before what followed it, which may use it while loading. But `A, B = 1, 2`
                // must come after an old `A = 0`, or it would have no effect.
                let overrides =
                    |old: &Item| old.name.is_some() && !old.globals.is_disjoint(&item.globals);
                let earliest = self.items.iter().rposition(|old| overrides(old) && !is_paired(old));
                let place = *next_place.get_or_insert(self.items.len());
                let place = place.max(earliest.map_or(0, |at| at + 1));
                if let Some(before) = place.checked_sub(1).map(|index| &mut self.items[index]) {
                    before.text = before.text.trim_end().to_owned() + gap;
                }
                self.items.insert(place, item);
            }
        }
        self.items.iter_mut().filter(|item| is_paired(item)).for_each(|item| item.name = None);
    }

    pub(crate) fn first_import(&self) -> usize {
        self.items.iter().position(|item| item.kind == ItemKind::Import).unwrap_or(0)
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.items.iter().try_for_each(|item| f.write_str(&item.text))
    }
}

/// `base` with what `edited` changed in `parent`. Only loading it tells whether they fit.
pub fn combine(base: &str, parent: &str, edited: &str, language: Language) -> String {
    let [mut merged, parent, edited] = [base, parent, edited].map(|it| Outline::of(it, language));
    let dropped = edited.lacking(&parent);
    merged.items.retain(|item| match &item.name {
        Some(name) => parent.find(name).is_none() || edited.find(name).is_some(),
        None => {
            item.kind != ItemKind::Statement
                || dropped.iter().all(|it| it.text.trim() != item.text.trim())
        }
    });
    merged.update(parent.lacking(&edited));
    merged.source()
}

/// The offsets at which an item may begin, with its comments, and then the end of the text.
fn margin_lines(text: &str, grammar: &Grammar) -> Vec<usize> {
    let (mut bounds, mut comment, mut at) = (vec![0], None, 0);
    for line in text.split_inclusive('\n') {
        if line.starts_with(grammar.line_comment) {
            comment.get_or_insert(at);
        } else if !grammar.continuation.is_match(line) {
            bounds.push(comment.take().unwrap_or(at));
        } else if !line.trim().is_empty() {
            comment = None;
        }
        at += line.len();
    }
    bounds.extend(comment.into_iter().chain([at]));
    bounds.dedup();
    bounds
}

fn is_complete(tree: &Tree) -> bool {
    !tree.root_node().has_error() && first_statement(tree).is_some()
}

/// The index of the bound at which an item ends, if it does not parse up to the next one.
fn last_bound(text: &str, bounds: &[usize], grammar: &Grammar, budget: &mut usize) -> usize {
    let mut up_to = |last: usize| {
        let code = &text[bounds[0]..bounds[last]];
        *budget = budget.checked_sub(code.len())?;
        Some(code)
    };
    let (mut window, end) = (1, bounds.len() - 1);
    while window < end {
        window = end.min(2 * window);
        let Some(tree) = up_to(window).and_then(|code| grammar.parse(code)) else { continue };
        let Some(node) = first_statement(&tree).filter(|it| !it.has_error()) else { continue };
        let last = bounds.partition_point(|&it| it < bounds[0] + node.end_byte()).clamp(1, end);
        if up_to(last).and_then(|code| grammar.parse(code)).is_some_and(|it| is_complete(&it)) {
            return last;
        }
    }
    // The item is broken. Its strings stay in one piece, unless they would swallow a definition.
    let is_named = |at: usize| {
        head(&text[bounds[at]..], grammar).is_some_and(|it| it.iter().flatten().count() > 1)
    };
    let mut candidates = (1..=end).take_while(|&last| last == 1 || !is_named(last - 1));
    candidates.find(|&last| up_to(last).is_some_and(|it| !grammar.ends_in_literal(it))).unwrap_or(1)
}

/// Names the new statements. Each that fills a table takes the place of an old one that filled it.
fn pair_statements(old: &mut [Item], new: &mut [Item]) {
    let is_statement = |item: &&mut Item| item.kind == ItemKind::Statement;
    let values = new.iter().flat_map(|item| {
        let is_value = |name: &&String| {
            item.kind == ItemKind::Definition
                || item.kind == ItemKind::Statement && item.shares(name)
        };
        item.globals.iter().filter(is_value).cloned()
    });
    let values: BTreeSet<_> = values.collect();
    let touched = |item: &Item| &(&item.used | &item.bound) & &values;
    let mut old = Vec::from_iter(old.iter_mut().filter(is_statement).map(|it| (touched(it), it)));
    for (number, new) in new.iter_mut().filter(is_statement).enumerate() {
        new.name = Some(format!("{STATEMENT}{number}"));
        let filled = touched(new);
        let twin = old.iter().position(|(_, item)| item.text.trim() == new.text.trim());
        if let Some(at) = twin.or_else(|| old.iter().position(|(it, _)| !it.is_disjoint(&filled))) {
            old.remove(at).1.name.clone_from(&new.name);
        }
    }
}

fn is_paired(item: &Item) -> bool {
    item.name.as_ref().is_some_and(|name| name.starts_with(STATEMENT))
}

/// Rust refuses a name that is imported twice, as by `use a::B` and `use a::{B, C}`.
fn drop_repeated_imports(items: &mut Vec<Item>, others: &[Item]) {
    let is_plain = |item: &Item| item.kind == ItemKind::Import && !item.text.contains('*');
    items.retain(|item| {
        !is_plain(item)
            || !others.iter().any(|it| is_plain(it) && item.globals.is_subset(&it.globals))
    });
}

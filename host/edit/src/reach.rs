//! The code that some functions depend on, without its comments and layout.
//!
//! It goes by names and errs towards too much, so that an edit elsewhere cannot change
//! what middleware does and pass for an edit of something else.

use std::collections::BTreeSet;

use crate::grammar::Grammar;
use crate::item::{Item, ItemKind};
use crate::outline::{MAX_ITEMS, Outline};

/// A harness is never the main module, so what follows this never runs.
const MAIN_GUARD: &str = "\nif__name__==\"__main__\":";

impl Outline {
    /// The code behind the functions `roots`. Empty if the file defines none of them.
    pub fn code_behind(&self, roots: &[&str]) -> String {
        let is_unread = |item: &Item| item.tokens.is_empty() && item.kind != ItemKind::Comment;
        if self.items.len() > MAX_ITEMS || self.items.iter().any(is_unread) {
            return self.to_string();
        }
        let grammar = Grammar::of(self.language);
        let looks_up = |names: &BTreeSet<String>| names.iter().any(|it| grammar.lookups.has(it));
        let touches = |own: &BTreeSet<String>, names: &BTreeSet<&str>| {
            own.iter().any(|it| names.contains(it.as_str())) || looks_up(own)
        };
        // A `*` import or a macro may define names that it does not spell.
        let is_opaque = |item: &Item| match item.kind {
            ItemKind::Import => item.tokens.iter().any(|it| it == "*"),
            kind => kind == ItemKind::Statement && !grammar.is_script,
        };
        let runs = |item: &&Item| !item.tokens.concat().replace('\'', "\"").starts_with(MAIN_GUARD);
        let mut items = Vec::from_iter(self.items.iter().filter(runs).map(|it| (names(it), it)));
        // A statement may define any name in it, as through `global`.
        let statements = items.iter().filter(|it| it.1.kind == ItemKind::Statement);
        let mut defined: BTreeSet<_> =
            statements.flat_map(|it| &it.1.mentioned).map(String::as_str).collect();
        defined.extend(items.iter().flat_map(|it| &it.0));
        let mut needed: BTreeSet<&str> =
            defined.iter().copied().filter(|it| roots.contains(it)).collect();
        // Whatever leads to a needed name could change it, if it runs on loading.
        let (mut leading, mut kept) = (BTreeSet::<&str>::new(), Vec::<(Vec<&str>, &Item)>::new());
        while !needed.is_empty() {
            leading.extend(&needed);
            while let Some((names, _)) = items.iter().find(|(names, item)| {
                names.iter().any(|name| !leading.contains(name))
                    && touches(&item.mentioned, &leading)
            }) {
                leading.extend(names);
            }
            let everything = kept.iter().any(|(_, item)| looks_up(&item.mentioned));
            let found = Vec::from_iter(items.extract_if(.., |(names, item)| {
                everything
                    || names.iter().any(|name| needed.contains(name))
                    || touches(&item.used_on_load, &leading)
                    || is_opaque(item)
            }));
            if found.is_empty() {
                break;
            }
            let mentioned = found.iter().flat_map(|(_, item)| &item.mentioned);
            needed.extend(mentioned.filter_map(|name| defined.get(name.as_str())));
            kept.extend(found);
        }
        kept.sort_by(|a, b| a.0.cmp(&b.0));
        kept.iter().map(|(_, item)| item.tokens.join(" ") + "\n").collect()
    }
}

/// The names that an item defines. An `impl` counts as defining each word of its header.
fn names(item: &Item) -> Vec<&str> {
    let words =
        item.globals.iter().flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
    words.filter(|word| !word.is_empty()).collect()
}

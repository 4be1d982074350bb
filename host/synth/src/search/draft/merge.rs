//! Puts a part of a file into the whole.

use std::collections::BTreeSet;

use roundpen_arena::Language;
use roundpen_edit::{Item, Outline};

use super::names::{Bare, is_shared, offered};

/// Each new item is compared with each old one.
const MAX_ITEMS: usize = 1000;
/// Begins the name that a statement has during a merge.
const STATEMENT: &str = "#";

/// Adds imports after those that the file begins with.
pub(super) fn add_imports<'a>(file: &mut Outline, imports: impl Iterator<Item = &'a Item>) {
    let first = file.items.iter().position(|item| item.is_import).unwrap_or(0);
    let place = first + file.items[first..].iter().take_while(|item| item.is_import).count();
    let mut seen = BTreeSet::new();
    let new = imports.filter(|import| seen.insert(import.text.trim()));
    file.items.splice(place..place, new.cloned());
}

/// Takes over a part's definitions, and the statements that prepare them, but not its examples.
pub(super) fn merge(
    file: &mut Outline,
    part: &Outline,
    language: Language,
    entry_points: &[&str],
) -> Result<(), String> {
    if file.items.is_empty() {
        file.clone_from(part);
        return Ok(());
    } else if file.items.len().max(part.items.len()) > MAX_ITEMS {
        return Err(format!("the code came in parts, with over {MAX_ITEMS} top-level items"));
    }
    let mut part = part.clone();
    part.items.retain(|item| !is_example(item, language, entry_points));
    if language == Language::Rust {
        drop_repeated_imports(file, &part);
        drop_repeated_imports(&mut part, file);
    }

    pair_statements(file, &mut part, language);
    file.update(&part);
    for item in &mut file.items {
        item.name.take_if(|name| name.starts_with(STATEMENT));
    }
    Ok(())
}

/// Names the part's statements, since only what has a name is taken over. Those that fill a table
/// take the place of the old ones that filled it.
fn pair_statements(file: &mut Outline, part: &mut Outline, language: Language) {
    let is_statement = |item: &Item| {
        item.name.is_none() && !item.is_import && Bare::of(&item.text, language).is_statement()
    };
    let values = part.items.iter().filter(|item| !item.is_function && !item.is_import);
    let values: BTreeSet<_> = values.flat_map(|item| offered(item, language)).collect();
    let touched = |item: &Item| &Bare::of(&item.text, language).mentioned() & &values;
    let old = file.items.iter_mut().filter(|item| is_statement(item));
    let mut old: Vec<_> = old.map(|item| (touched(item), item)).collect();
    for (number, new) in part.items.iter_mut().filter(|item| is_statement(item)).enumerate() {
        new.name = Some(format!("{STATEMENT}{number}"));
        let filled = touched(new);
        let twin = old.iter().position(|(_, item)| item.text.trim() == new.text.trim());
        if let Some(at) = twin.or_else(|| old.iter().position(|(it, _)| !it.is_disjoint(&filled))) {
            old.remove(at).1.name.clone_from(&new.name);
        }
    }
}

fn is_example(item: &Item, language: Language, entry_points: &[&str]) -> bool {
    if item.is_import || item.name.as_ref().is_some_and(|name| is_shared(name, item)) {
        return false;
    }
    let mentioned = Bare::of(&item.text, language).mentioned();
    let signs = entry_points.iter().chain(&["print", "assert", "__name__"]);
    signs.filter(|&&sign| item.name.as_deref() != Some(sign)).any(|&sign| mentioned.contains(sign))
}

/// Rust refuses a name that is imported twice, as by `use a::B` and `use a::{B, C}`.
fn drop_repeated_imports(code: &mut Outline, other: &Outline) {
    let names = |item: &Item| offered(item, Language::Rust);
    let others: Vec<_> = other.items.iter().filter(|item| item.is_import).map(names).collect();
    code.items.retain(|item| {
        let is_plain = item.is_import && !item.text.contains('*');
        let own = is_plain.then(|| names(item)).filter(|own| !own.is_empty());
        own.is_none_or(|own| !others.iter().any(|other| own.is_subset(other)))
    });
}

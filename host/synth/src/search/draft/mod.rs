//! Makes a whole file out of the code in a reply.

mod merge;
mod names;
mod pieces;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use names::is_shared;
use pieces::Piece;
use roundpen_arena::{Language, Mode};
use roundpen_edit::Item;
use roundpen_model::Reply;

/// The code goes into later prompts, whose size this bounds.
pub(super) const MAX_CODE_BYTES: usize = 128 << 10;

/// The file that a reply means, or why it means none.
///
/// A reply may give a whole file, or only what changes in `parent`, in one fence or several.
pub(crate) fn read(
    reply: &Reply,
    parent: Option<&str>,
    language: Language,
    mode: Mode,
) -> Result<String, String> {
    let answer = reply.answer().map_err(|why| why.to_string())?;
    let mut pieces = vec![Piece::of(parent.unwrap_or_default(), language)];
    for text in pieces::texts(&answer, language)? {
        let piece = Piece::of(&text, language);
        let may_elide = !is_whole(&piece, mode);
        pieces.push(piece.without_placeholders(&pieces, may_elide));
    }
    // The last file that needs no earlier code makes all before it a draft.
    let stands_alone = |&at: &usize| {
        is_whole(&pieces[at], mode) && borrowed(&pieces[..=at]).all(|it| it.is_import)
    };
    let base = (1..pieces.len()).rfind(stands_alone).unwrap_or(0);
    let mut file = pieces[base].outline.clone();
    merge::add_imports(&mut file, borrowed(&pieces[..=base]));

    let changes = changes(&pieces[base], &pieces[base + 1..], mode, base == 0);
    if base == 0 && changes.is_empty() {
        return Err("the reply had no code".into());
    }
    for piece in changes {
        merge::merge(&mut file, &piece.outline, language, entry_points(mode))?;
    }
    let code = format!("{}\n", file.to_string().trim_start_matches('\n').trim_end());
    if code.len() > MAX_CODE_BYTES { Err(too_long()) } else { Ok(code) }
}

fn too_long() -> String {
    format!("the code was longer than {} KiB", MAX_CODE_BYTES >> 10)
}

fn entry_points(mode: Mode) -> &'static [&'static str] {
    match mode {
        Mode::Verifier => &["propose_action", "is_legal_action"],
        Mode::Filter => &["propose_action", "is_legal_action", "legal_actions"],
        Mode::Policy => &["policy", "propose_action"],
    }
}

fn is_whole(piece: &Piece, mode: Mode) -> bool {
    let mut defined = entry_points(mode).iter().map(|name| piece.outline.find(name).is_some());
    if mode == Mode::Policy { defined.any(|it| it) } else { defined.all(|it| it) }
}

/// What the last of the pieces needs from those before it.
fn borrowed(pieces: &[Piece]) -> impl Iterator<Item = &Item> {
    let (last, earlier) = pieces.split_last().expect("the parent is always there");
    let offers = earlier.iter().flat_map(Piece::offers);
    offers.filter(|(name, _)| last.missing.contains(*name)).map(|(_, item)| item)
}

/// The pieces that the file has a use for. The others are examples, tests and quotations.
fn changes<'a>(base: &Piece, pieces: &'a [Piece], mode: Mode, is_parent: bool) -> Vec<&'a Piece> {
    let mut replaceable: HashSet<&str> = entry_points(mode).iter().copied().collect();
    // After a whole file, a name such as `board` more likely begins an example.
    let defined = base.definitions().filter(|(name, item)| is_parent || is_shared(name, item));
    replaceable.extend(defined.map(|(name, _)| name));
    let mut missing: HashSet<&String> = base.missing.iter().collect();
    let mut chosen = vec![false; pieces.len()];
    while let Some(at) = (0..pieces.len()).find(|&at| {
        !chosen[at]
            && (pieces[at].definitions().any(|(name, _)| replaceable.contains(name))
                || pieces[at].offers().any(|(name, _)| missing.contains(name)))
    }) {
        chosen[at] = true;
        missing.extend(&pieces[at].missing);
        let defined = pieces[at].definitions().filter(|(name, item)| is_shared(name, item));
        replaceable.extend(defined.map(|(name, _)| name));
    }
    pieces.iter().zip(chosen).filter(|(_, chosen)| *chosen).map(|(piece, _)| piece).collect()
}

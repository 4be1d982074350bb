//! An action as parts that can be varied, and the punctuation between them.

use std::ops::Range;

use super::coverage::Feature;
use crate::candidates::words;

/// Longer numbers are left alone.
const MAX_DIGITS: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Number,
    /// A letter with no other beside it.
    Lower,
    Upper,
    Word,
    /// A character beyond ASCII, such as a card's suit.
    Symbol,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub kind: Kind,
    pub span: Range<usize>,
    /// The number, the letter's place in the alphabet, or a hash that ignores case.
    pub value: i64,
}

impl Part {
    /// Whether it has neighbours, as numbers and letters do.
    pub fn is_ordered(&self) -> bool {
        matches!(self.kind, Kind::Number | Kind::Lower | Kind::Upper)
    }
}

pub(super) fn parts(text: &str) -> Vec<Part> {
    let (mut parts, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let run = |is_in: fn(&u8) -> bool| text[start..].bytes().take_while(is_in).count();
        let (kind, length) = match first {
            '0'..='9' => (Some(Kind::Number), run(u8::is_ascii_digit)),
            'a'..='z' | 'A'..='Z' => match run(u8::is_ascii_alphabetic) {
                1 if first.is_ascii_lowercase() => (Some(Kind::Lower), 1),
                1 => (Some(Kind::Upper), 1),
                length => (Some(Kind::Word), length),
            },
            _ => ((!first.is_ascii()).then_some(Kind::Symbol), first.len_utf8()),
        };
        let span = start..start + length;
        start = span.end;
        let Some(kind) = kind.filter(|&it| it != Kind::Number || length <= MAX_DIGITS) else {
            continue;
        };
        let value = match kind {
            Kind::Number => text[span.clone()].parse().expect("these are few digits"),
            Kind::Lower | Kind::Upper => i64::from(first.to_ascii_lowercase() as u8 - b'a'),
            Kind::Word | Kind::Symbol => caseless(Feature::default(), &text[span.clone()]).0 as i64,
        };
        parts.push(Part { kind, span, value });
    }
    parts
}

fn caseless(start: Feature, text: &str) -> Feature {
    text.bytes().fold(start, |hash, byte| hash.and(byte.to_ascii_lowercase().into()))
}

/// What all spellings of one action share, as [`same_action`](crate::same_action) sees them.
pub(super) fn meaning(action: &str) -> Feature {
    words(action).fold(Feature::default(), |hash, word| caseless(hash.and(256), word))
}

/// What `[e2e4]` and `[g1f3]` share: the kinds of their parts, and their punctuation.
pub(super) fn form(text: &str, parts: &[Part]) -> Feature {
    let (mut form, mut end) = (Feature::default(), 0);
    for part in parts {
        form = caseless(form, &text[end..part.span.start]).and(256 + part.kind as u64);
        end = part.span.end;
    }
    caseless(form, &text[end..])
}

/// The kinds of the parts alone.
pub(super) fn kinds(parts: &[Part]) -> Feature {
    parts.iter().fold(Feature(1), |kinds, part| kinds.and(part.kind as u64))
}

/// How an action's parts stand to each other, whatever their values.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// Its form, its words, and either the way from its first half to its second or its sum.
    pub directed: Feature,
    /// The same, for any direction of that way.
    pub undirected: Feature,
    /// The length of that way.
    pub reach: u64,
}

pub(super) fn shape(form: Feature, parts: &[Part]) -> Shape {
    let words = parts.iter().filter(|part| part.kind == Kind::Word);
    let start = words.take(3).fold(form, |hash, word| hash.and(word.value as u64));
    let ordered = || parts.iter().filter(|part| part.is_ordered());
    let half = ordered().count() / 2;
    let pairs = || ordered().zip(ordered().skip(half)).take(half);
    if !(1..=2).contains(&half) || pairs().any(|(from, to)| from.kind != to.kind) {
        let sum: i64 = ordered().filter(|it| it.kind == Kind::Number).map(|it| it.value).sum();
        let shape = if half > 0 { start.and(sum as u64) } else { start };
        return Shape { directed: shape, undirected: shape, reach: 0 };
    }
    let ways = || pairs().map(|(from, to)| to.value - from.value);
    let reach = ways().map(i64::unsigned_abs).max().unwrap_or(0);
    Shape {
        directed: ways().fold(start, |hash, way| hash.and(way as u64)),
        undirected: start.and(reach).and(ways().map(i64::unsigned_abs).sum()),
        reach,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape_of(text: &str) -> Shape {
        let parts = parts(text);
        shape(form(text, &parts), &parts)
    }

    #[test]
    fn an_action_falls_into_numbers_letters_words_and_symbols() {
        let text = "[play K♠ e12, 12345678901]";
        let found: Vec<_> = parts(text).into_iter().map(|it| (it.kind, &text[it.span])).collect();
        use Kind::*;
        assert_eq!(
            found,
            [(Word, "play"), (Upper, "K"), (Symbol, "♠"), (Lower, "e"), (Number, "12")]
        );
    }

    #[test]
    fn moves_the_same_way_have_one_shape() {
        let [one, parallel, mirrored, longer] =
            ["[b1c3]", "[e4f6]", "[e4c3]", "[b1c4]"].map(shape_of);
        assert_eq!(one.directed, parallel.directed);
        assert!(one.directed != mirrored.directed && one.undirected == mirrored.undirected);
        assert_ne!(one.undirected, longer.undirected);
    }
}

//! The text of actions: their parts and punctuation, their spellings, and examples in prose.

use std::ops::Range;

use crate::coverage::Feature;

/// Longer actions are prose, which is not worth varying.
pub(crate) const MAX_ACTION_BYTES: usize = 256;

/// No game with a syntax takes this.
pub(crate) const NONSENSE: &str = "qzx vwk";
pub(crate) const JUNK: [&str; 10] =
    [NONSENSE, "", "[]", "[", "]", "[qzx]", "[-1]", "[9999]", "[9999, 9999]", "I am not sure."];
/// Longer numbers are left alone.
const MAX_DIGITS: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Number,
    /// A letter with no other beside it.
    Lower,
    Upper,
    Word,
    /// A character beyond ASCII, such as a card's suit.
    Symbol,
}

#[derive(Clone, Debug)]
pub(crate) struct Part {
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

pub(crate) fn parts(text: &str) -> Vec<Part> {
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

/// The text with `new` in the place of a span.
pub(crate) fn splice(text: &str, span: &Range<usize>, new: &str) -> String {
    [&text[..span.start], new, &text[span.end..]].concat()
}

fn caseless(start: Feature, text: &str) -> Feature {
    text.bytes().fold(start, |hash, byte| hash.and(byte.to_ascii_lowercase().into()))
}

/// The actions that a text gives as examples.
pub(crate) fn examples(text: &str) -> impl Iterator<Item = String> + use<> {
    // A lone letter, as in `[w]`, is another spelling of a word. X and N stand for numbers.
    let is_abbreviation =
        |text: &str| matches!(text.as_bytes(), [_, letter, _] if letter.is_ascii_alphabetic());
    let examples = bracketed(text).into_iter().filter(move |example| !is_abbreviation(example));
    examples.map(|example| example.replace(" X]", " 1]").replace(" N]", " 1]"))
}

/// What a text has in brackets, the latest first.
pub(crate) fn bracketed(text: &str) -> Vec<String> {
    let parts = text.rsplit('[').filter_map(|part| part.split_once(']'));
    let short = parts.filter(|(inside, _)| inside.len() <= MAX_ACTION_BYTES);
    let mut examples: Vec<_> = short.map(|(inside, _)| format!("[{inside}]")).take(200).collect();
    examples.dedup();
    examples
}

/// What stands between an action's spaces and punctuation.
fn words(action: &str) -> impl Iterator<Item = &str> {
    let separates = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric();
    action.split(separates).filter(|word| !word.is_empty())
}

/// Whether two spellings differ only in case, spacing and punctuation.
pub fn same_action(one: &str, other: &str) -> bool {
    let mut others = words(other);
    words(one).all(|word| others.next().is_some_and(|other| word.eq_ignore_ascii_case(other)))
        && others.next().is_none()
}

/// What all spellings of one action share, as [`same_action`] sees them.
pub(crate) fn meaning(action: &str) -> Feature {
    words(action).fold(Feature::default(), |hash, word| caseless(hash.and(256), word))
}

/// What `[e2e4]` and `[g1f3]` share: the kinds of their parts, and their punctuation.
pub(crate) fn form(text: &str, parts: &[Part]) -> Feature {
    let (mut form, mut end) = (Feature::default(), 0);
    for part in parts {
        form = caseless(form, &text[end..part.span.start]).and(256 + part.kind as u64);
        end = part.span.end;
    }
    caseless(form, &text[end..])
}

/// The kinds of the parts alone.
pub(crate) fn kinds(parts: &[Part]) -> Feature {
    parts.iter().fold(Feature(1), |kinds, part| kinds.and(part.kind as u64))
}

/// How an action's parts stand to each other, whatever their values.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    /// Its form, its words, and either the way from its first half to its second or its sum.
    pub directed: Feature,
    /// The same, for any direction of that way.
    pub undirected: Feature,
    /// The length of that way.
    pub reach: u64,
}

pub(crate) fn shape(form: Feature, parts: &[Part]) -> Shape {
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

    #[test]
    fn spellings_of_one_action_are_the_same() {
        assert!(same_action("[2, 3]", "2 3") && same_action("[Up]", "[up]"));
        assert!(!same_action("[2, 3]", "[23]") && !same_action("[2]", "[2, 3]"));
        assert!(!same_action("[K♠]", "[K♥]"));
    }
}

//! Reading and writing actions such as `[2, 3]`.
//!
//! Calls are costly in the sandbox, and a one-file harness is linked without LTO, so the helpers
//! here are generic or `#[inline]`.

use std::ops::Range;

/// What `parse` makes of the first bracketed part of `text` that it accepts, trimmed.
/// A text with no bracket at all counts as one part, as it does in TextArena.
///
/// ```
/// use roundpen_guest::{find_action, numbers};
///
/// assert_eq!(find_action("[thinking] I play [2, 3]", numbers), Some([2, 3]));
/// assert_eq!(find_action("2 3", numbers), Some([2, 3]));
/// assert_eq!(find_action("[2 3", numbers::<2>), None);
/// ```
pub fn find_action<T>(text: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    spans(text).find_map(|span| parse(trim(&text[span])))
}

/// The parts of `text` that [`find_action`] tries, untrimmed, for a game that refuses padding.
///
/// ```
/// use roundpen_guest::bracketed;
///
/// assert!(bracketed("[a] or [[ b]] or [c").eq([&b"a"[..], b" b"]));
/// assert!(bracketed("bare").eq([b"bare"]));
/// ```
#[inline]
pub fn bracketed(text: &str) -> impl Iterator<Item = &[u8]> {
    spans(text).map(|span| &text.as_bytes()[span])
}

/// What `parse` makes of the last of the [`bracketed`] parts that it accepts.
///
/// ```
/// use roundpen_guest::{find_last_action, numbers};
///
/// assert_eq!(find_last_action("[1], no,\n[2] [final]", numbers), Some([2]));
/// ```
pub fn find_last_action<T>(text: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    let (mut closed, mut has_bracket) = (None, false);
    for (at, byte) in text.bytes().enumerate().rev() {
        has_bracket |= matches!(byte, b'[' | b']');
        if byte == b']' {
            closed = Some(at);
        } else if byte == b'['
            && let Some(found) = closed.take().and_then(|end| parse(&text[at + 1..end]))
        {
            return Some(found);
        }
    }
    if has_bracket { None } else { parse(text) }
}

/// What `parse` makes of the last [`bracketed`] part that it accepts on the first line with any,
/// as a search for a pattern that starts with `.*` does.
///
/// ```
/// use roundpen_guest::{find_last_in_line, spaced_numbers};
///
/// assert_eq!(find_last_in_line("[hm]\n[1] or [2]\n[3]", spaced_numbers), Some([2]));
/// ```
pub fn find_last_in_line<T>(text: &str, parse: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
    let (bytes, mut found, mut previous) = (text.as_bytes(), None, 0);
    for span in spans(text) {
        if found.is_some() && bytes[previous..span.start].contains(&b'\n') {
            break;
        }
        previous = span.start;
        found = parse(&bytes[span]).or(found);
    }
    found
}

/// Where the innermost brackets' contents stand, or the whole text if it has no bracket.
#[inline]
fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (text, mut at, mut bare) = (text.as_bytes(), 0, true);
    std::iter::from_fn(move || {
        let mut opened = None;
        while let Some(byte) = text.get(at) {
            at += 1;
            match (byte, opened) {
                (b'[', _) => (opened, bare) = (Some(at), false),
                (b']', Some(start)) => return Some(start..at - 1),
                (b']', None) => bare = false,
                _ => {}
            }
        }
        std::mem::take(&mut bare).then_some(0..text.len())
    })
}

/// Exactly `N` whole numbers, with spaces or one comma between them.
pub fn numbers<const N: usize>(text: &str) -> Option<[usize; N]> {
    let mut found = [0; N];
    let mut rest = text;
    for (index, number) in found.iter_mut().enumerate() {
        if index > 0 {
            rest = trim_start(rest.strip_prefix(',').unwrap_or(rest));
        }
        let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        *number = match digits.as_bytes() {
            [only] => usize::from(only - b'0'),
            _ => digits.parse().ok()?,
        };
        rest = trim_start(after);
    }
    rest.is_empty().then_some(found)
}

/// `str::trim`, which is slow to find that there is nothing to do.
#[inline(always)]
fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim(),
    }
}

/// `str::trim_start`, likewise.
#[inline(always)]
fn trim_start(text: &str) -> &str {
    match text.as_bytes() {
        [] | [b'!'..=b'~', ..] => text,
        [b' ', b'!'..=b'~', ..] => &text[1..],
        _ => text.trim_start(),
    }
}

/// Exactly `N` numbers as [`leading_number`] reads them, with one white-space byte between them.
///
/// ```
/// use roundpen_guest::spaced_numbers;
///
/// assert_eq!(spaced_numbers(b"2 13"), Some([2, 13]));
/// assert_eq!(spaced_numbers::<2>(b"2, 13"), None);
/// ```
pub fn spaced_numbers<const N: usize>(mut text: &[u8]) -> Option<[usize; N]> {
    let mut found = [0; N];
    for (index, number) in found.iter_mut().enumerate() {
        if index > 0 {
            let [b' ' | b'\t'..=b'\r', rest @ ..] = text else { return None };
            text = rest;
        }
        (*number, text) = leading_number(text)?;
    }
    text.is_empty().then_some(found)
}

/// The whole number that `text` starts with, capped at `usize::MAX`, and what follows it.
///
/// ```
/// assert_eq!(roundpen_guest::leading_number(b"012, 4"), Some((12, &b", 4"[..])));
/// ```
#[inline]
pub fn leading_number(text: &[u8]) -> Option<(usize, &[u8])> {
    let &[first @ b'0'..=b'9', ref rest @ ..] = text else { return None };
    let (mut number, mut rest) = (usize::from(first - b'0'), rest);
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        number = number.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
        rest = after;
    }
    Some((number, rest))
}

/// An action of `opening`, `numbers` with `separator` between them, and `]`.
///
/// ```
/// assert_eq!(roundpen_guest::spell_action("[Bid: ", [12, 4], ", "), "[Bid: 12, 4]");
/// ```
#[inline(always)]
pub fn spell_action<const N: usize>(opening: &str, numbers: [usize; N], separator: &str) -> String {
    let mut action = String::with_capacity(opening.len() + N * (separator.len() + 2) + 1);
    action.push_str(opening);
    for (index, number) in numbers.into_iter().enumerate() {
        if index > 0 {
            action.push_str(separator);
        }
        push_number(&mut action, "", number);
    }
    action.push(']');
    action
}

/// Appends a label and a number. This costs a fraction of `write!`.
///
/// ```
/// let mut text = String::new();
/// for number in [0, 9, 10, 99, 100, 1005, 123_456] {
///     roundpen_guest::push_number(&mut text, " ", number);
/// }
/// assert_eq!(text, " 0 9 10 99 100 1005 123456");
/// ```
// Inlining makes the label's copy one of a fixed length.
#[inline(always)]
pub fn push_number(text: &mut String, label: &str, number: usize) {
    text.push_str(label);
    if number >= 10 {
        if number >= 100 {
            push_hundreds(text, number);
        }
        text.push(last_digit(number / 10).into());
    }
    text.push(last_digit(number).into());
}

/// Out of line, because it recurses.
#[cold]
#[inline(never)]
fn push_hundreds(text: &mut String, number: usize) {
    push_number(text, "", number / 100);
}

/// Writes a number at the right end of `places`, losing the first digits if they do not fit.
///
/// ```
/// let mut places = *b"....";
/// roundpen_guest::write_number(&mut places, 120);
/// assert_eq!(&places, b".120");
/// ```
#[inline]
pub fn write_number(places: &mut [u8], mut number: usize) {
    for place in places.iter_mut().rev() {
        (*place, number) = (last_digit(number), number / 10);
        if number == 0 {
            break;
        }
    }
}

#[inline]
fn last_digit(number: usize) -> u8 {
    b'0' + (number % 10) as u8
}

//! Reading actions such as `[2, 3]`.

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
    let (mut opened, mut has_bracket) = (None, false);
    for (at, byte) in text.bytes().enumerate() {
        has_bracket |= matches!(byte, b'[' | b']');
        if byte == b'[' {
            opened = Some(at + 1);
        } else if byte == b']'
            && let Some(found) = opened.take().and_then(|start| parse(text[start..at].trim()))
        {
            return Some(found);
        }
    }
    if has_bracket { None } else { parse(text.trim()) }
}

/// Exactly `N` whole numbers, with spaces or one comma between them.
pub fn numbers<const N: usize>(text: &str) -> Option<[usize; N]> {
    let mut found = [0; N];
    let mut rest = text;
    for (index, number) in found.iter_mut().enumerate() {
        if index > 0 {
            rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
        }
        let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        *number = digits.parse().ok()?;
        rest = after.trim_start();
    }
    rest.is_empty().then_some(found)
}

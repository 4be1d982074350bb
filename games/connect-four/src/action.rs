//! Reading actions. `find_action` is more forgiving than TextArena is in this game.

/// The column that an action names. As in TextArena, the first line that names any decides,
/// and within that line the last one.
pub fn named_column(action: &str) -> Option<usize> {
    let text = action.as_bytes();
    if !text.iter().any(|byte| matches!(byte, b'[' | b']')) {
        return column(text);
    }
    let mut named = None;
    for rest in text.split(|byte| *byte == b'[').skip(1) {
        let closed = rest.iter().position(|byte| *byte == b']');
        named = closed.and_then(|end| column(&rest[..end])).or(named);
        if named.is_some() && rest.contains(&b'\n') {
            break;
        }
    }
    named
}

/// Reads `col 3` or `3`, with no space around it.
fn column(text: &[u8]) -> Option<usize> {
    let digits = match text {
        [b'c' | b'C', b'o' | b'O', b'l' | b'L', rest @ ..] => rest.trim_ascii_start(),
        _ => text,
    };
    let append = |number: usize, digit: &u8| {
        number.saturating_mul(10).saturating_add(usize::from(digit - b'0'))
    };
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
        .then(|| digits.iter().fold(0, append))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_word_and_the_brackets_are_optional() {
        for action in ["[col 3]", "[COL3]", "[3]", "[03]", "3", "col 3", "[hm] so [3]."] {
            assert_eq!(named_column(action), Some(3), "{action}");
        }
    }

    #[test]
    fn the_last_column_on_the_first_line_with_any_counts() {
        assert_eq!(named_column("well\n[1] or [2]\n[3]"), Some(2));
    }

    #[test]
    fn other_text_names_no_column() {
        for action in ["", "[]", "[col]", "[ 3]", "[3 ]", "[3", "3]", "[-1]", "[+1]", "[é]"] {
            assert_eq!(named_column(action), None, "{action}");
        }
    }
}

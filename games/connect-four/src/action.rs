//! Reading actions. `find_action` is more forgiving than TextArena is in this game.

use roundpen_guest::{find_last_in_line, spaced_numbers};

/// The column that an action names. As in TextArena, the first line that names any decides,
/// and within that line the last one.
pub fn named_column(action: &str) -> Option<usize> {
    find_last_in_line(action, column)
}

/// Reads `col 3` or `3`, with no space around it.
fn column(text: &[u8]) -> Option<usize> {
    let digits = match text {
        [b'c' | b'C', b'o' | b'O', b'l' | b'L', rest @ ..] => rest.trim_ascii_start(),
        _ => text,
    };
    spaced_numbers(digits).map(|[column]| column)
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

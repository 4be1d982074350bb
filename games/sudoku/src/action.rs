//! Reading `[row column digit]`. `find_action` would allow commas and padding, which TextArena's
//! Sudoku refuses, and then no checker could be right about both games.

use roundpen_guest::{bracketed, spaced_numbers};

/// The first three numbers in brackets with single spaces between them. A text with no bracket
/// counts as bracketed.
pub fn parse(text: &str) -> Option<[usize; 3]> {
    bracketed(text).find_map(spaced_numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_well_formed_triple_counts() {
        for text in ["[3 1 2]", "3 1 2", "[03\t1 2]", "[hm] [1 1] é [[3 1 2]] [4 4 4]"] {
            assert_eq!(parse(text), Some([3, 1, 2]), "{text}");
        }
        assert_eq!(parse("[99999999999999999999999 0 0] [1 1 1]"), Some([usize::MAX, 0, 0]));
    }

    #[test]
    fn commas_padding_and_signs_are_refused() {
        for text in ["", "[312]", "[3, 1, 2]", "[ 3 1 2]", "[3 1 2 4]", "[+3 1 2]", "[3 1 2"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}

//! Reading `[row column]`. `find_action` would allow commas and padding, which TextArena's
//! Minesweeper refuses, and then no checker could be right about both games.

use roundpen_guest::{bracketed, spaced_numbers};

/// The first two numbers in brackets with one space between them. A text with no bracket
/// counts as bracketed.
pub fn parse(text: &str) -> Option<[usize; 2]> {
    bracketed(text).find_map(spaced_numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_well_formed_pair_counts() {
        for text in ["[3 12]", "3 12", "[03\t12]", "[hm] [1, 1] é [[3 12]] [4 4]"] {
            assert_eq!(parse(text), Some([3, 12]), "{text}");
        }
        assert_eq!(parse("[99999999999999999999999 0] [1 1]"), Some([usize::MAX, 0]));
    }

    #[test]
    fn commas_padding_and_signs_are_refused() {
        for text in ["", "[3]", "[3, 2]", "[ 3 2]", "[3  2]", "[3 2 1]", "[-3 2]", "[3 2", "3 2]"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}

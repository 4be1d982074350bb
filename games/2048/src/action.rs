//! Reading a direction. Unlike `find_action`, the last one named counts, as in TextArena's 2048.

use roundpen_guest::find_last_action;

use crate::board::Direction;

pub fn spell(direction: Direction) -> &'static str {
    ["[Up]", "[Down]", "[Left]", "[Right]"][direction as usize]
}

/// The last direction that stands in brackets. A text with no bracket counts as bracketed.
pub fn parse(text: &str) -> Option<Direction> {
    find_last_action(text, last_named)
}

fn last_named(text: &str) -> Option<Direction> {
    const NAMES: [[&str; 2]; 4] = [["up", "w"], ["down", "s"], ["left", "a"], ["right", "d"]];
    let named = |word: &str| {
        Direction::ALL.into_iter().find(|direction| {
            NAMES[*direction as usize].iter().any(|name| word.eq_ignore_ascii_case(name))
        })
    };
    // Most actions are one word, which needs no splitting.
    named(text).or_else(|| {
        text.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').find_map(named)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_direction_in_brackets_counts_in_any_case() {
        for text in ["[Left]", "LEFT", "[a]", "[Up] no, [go left!] [ok] down", "[up, left]"] {
            assert_eq!(parse(text), Some(Direction::Left), "{text}");
        }
    }

    #[test]
    fn a_part_of_a_word_or_an_open_bracket_is_no_direction() {
        for text in ["", "[]", "[upward]", "[up_]", "[éa]", "[up", "up]", "]up[", "[up [x]]"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}

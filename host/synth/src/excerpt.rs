//! Shortens a game's texts to fit a prompt.

use std::collections::HashSet;

use roundpen_arena::clip;

const MAX_ACTION_BYTES: usize = 300;
/// An observation's start tells who the player is, and its end how things stand.
const HEAD_BYTES: usize = 1500;
const TAIL_BYTES: usize = 3500;
/// The most unchanged text before a change, which keeps a grid whole.
const CONTEXT_BYTES: usize = 600;
const RULES_MARK: &str = "<<< lines of the rules >>>\n";

pub(crate) fn clip_action(action: &str) -> String {
    clip(action, MAX_ACTION_BYTES).into()
}

/// As JSON, so that spaces and line ends show.
pub(crate) fn quoted(action: &str) -> String {
    serde_json::json!(clip_action(action)).to_string()
}

/// The end of `board`, from the paragraph in which it first differs from the board `before` it.
pub(crate) fn news<'a>(before: &str, board: &'a str) -> &'a str {
    let alike = before.bytes().zip(board.bytes()).take_while(|(a, b)| a == b).count();
    let shared = &board[..board.floor_char_boundary(alike)];
    let after = |mark: &str, text: &str| text.rfind(mark).map_or(0, |at| at + mark.len());
    let start = match alike == before.len() && alike < board.len() {
        // The board is a history, which has only grown.
        true if board[alike..].starts_with('\n') => alike,
        true => after("\n", shared),
        false => {
            let far = shared.floor_char_boundary(shared.len().saturating_sub(CONTEXT_BYTES));
            after("\n\n", shared).max(after("\n", &shared[..far]))
        }
    };
    board[start..].trim_start_matches('\n')
}

/// The board with a mark in place of each run of sentences from the rules. Other lines stay, since
/// a grid in the rules may be the state.
pub(crate) fn without_rules(board: &str, rules: &str) -> String {
    let known: HashSet<_> = rules.lines().map(str::trim).collect();
    let is_rule = |line: &str| {
        let is_word = |word: &&str| word.len() > 2 && word.chars().all(char::is_alphabetic);
        known.contains(line.trim()) && line.split(' ').filter(is_word).count() >= 5
    };
    let lines = Vec::from_iter(board.split_inclusive('\n'));
    let runs = lines.chunk_by(|a, b| is_rule(a) == is_rule(b)).map(|run| match run.concat() {
        text if is_rule(run[0]) && text.len() > RULES_MARK.len() * 2 => RULES_MARK.to_owned(),
        text => text,
    });
    runs.collect()
}

pub(crate) fn excerpt(text: &str) -> String {
    if text.len() <= HEAD_BYTES + TAIL_BYTES {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    let tail = &text[text.ceil_char_boundary(text.len() - TAIL_BYTES)..];
    format!("{head}\n<<< {} bytes not shown >>>\n{tail}", text.len() - head.len() - tail.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn news_is_what_a_history_gained_or_the_paragraph_that_changed() {
        assert_eq!(news("Rules.\nMove 1", "Rules.\nMove 1\nMove 2"), "Move 2");
        assert_eq!(news("Rules.\n\n. .\n. é", "Rules.\n\n. .\n. è"), ". .\n. è");
        assert_eq!(news("", "All of it"), "All of it");
    }

    #[test]
    fn sentences_of_the_rules_are_left_out_but_their_grid_is_not() {
        let rules =
            "Take turns with your opponent, and place three marks within one line.\n. . .\n";
        assert_eq!(without_rules(&format!("{rules}Go."), rules), format!("{RULES_MARK}. . .\nGo."));
    }
}

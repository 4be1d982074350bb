//! Finds the move in a reply, and spells it as the game does.

use std::ops::Range;

use roundpen_arena::same_action;
use roundpen_model::Answer;
use serde_json::Value;

const NOUNS: [&str; 5] = ["move", "action", "answer", "choice", "guess"];
const QUALIFIERS: [&str; 8] = ["my", "the", "final", "best", "chosen", "next", "so", "therefore,"];
const MOST_WORDS_UNMARKED: usize = 5;
/// A move without tags is looked for in this much of a reply's end.
const BYTES_SEARCHED: usize = 16 << 10;

/// The move that an answer settles on. A later mention wins, as models think aloud first.
pub(crate) fn read_move(answer: &Answer) -> String {
    let text = answer.text.as_str();
    if let Some(tagged) = last_between(text, "<move>", "</move>") {
        return undecorated(tagged).into();
    }
    let text = &text[text.floor_char_boundary(text.len().saturating_sub(BYTES_SEARCHED))..];
    let lines = || text.lines().rev().filter(|line| !is_fence_or_blank(line));
    let last_block = answer.blocks.last().filter(|_| text.ends_with("```"));
    let marked = last_between(text, "<action>", "</action>")
        .or_else(|| last_between(text, "<answer>", "</answer>"))
        .or_else(|| last_between(text, "\\boxed{", "}").map(|it| it.trim_start_matches("\\text{")))
        .or(last_block.map(|block| block.text.as_str()))
        .or_else(|| last_labelled(text))
        .or_else(|| lines().find_map(last_brackets))
        .or_else(|| lines().next().map(|line| last_emphasis(line).unwrap_or(line)))
        .unwrap_or(text);
    undecorated(last_brackets(marked).unwrap_or(marked)).into()
}

/// Adds the brackets that the rules ask for, or drops those that the game never shows.
pub(crate) fn spelled_for(action: &str, rules: &str, observation: &str) -> String {
    if let Some(listed) = listed_in_json(observation) {
        return find_listed(&listed, action).map_or(action, |it| it).into();
    }
    const BEFORE_A_RANGE: [&str; 3] = [" in ", "range ", "interval "];
    let is_example = |(at, _)| !BEFORE_A_RANGE.iter().any(|it| rules[..at].ends_with(it));
    let wanted = rules.contains("bracket") || rules.match_indices('[').any(is_example);
    let wrong = if action.contains('[') { !wanted && !observation.contains('[') } else { wanted };
    other_spelling(action).filter(|_| wrong).unwrap_or_else(|| action.into())
}

/// The legal actions in a library's board, if it is one. Its brackets are JSON's, and no move's.
fn listed_in_json(observation: &str) -> Option<Vec<String>> {
    observation.starts_with("{\"observation\": ").then(|| {
        let board: Value = serde_json::from_str(observation).unwrap_or_default();
        let listed = board["legal_actions"].as_array().into_iter().flatten();
        listed.map(|it| it.as_str().map_or_else(|| it.to_string(), Into::into)).collect()
    })
}

/// With brackets if it has none, and without if they enclose it.
pub(super) fn other_spelling(action: &str) -> Option<String> {
    let inner = action.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(action);
    match inner.contains(['[', ']']) {
        true => None,
        false if inner == action => Some(format!("[{action}]")),
        false => Some(inner.into()),
    }
}

/// The entry that an action stands for. A loose spelling counts only if it fits one entry.
pub(crate) fn find_listed<'a>(list: &'a [String], action: &str) -> Option<&'a String> {
    let other = other_spelling(action);
    let exact = |wanted: &str| list.iter().find(|it| *it == wanted);
    exact(action).or_else(|| exact(other.as_ref()?)).or_else(|| {
        let mut alike = list.iter().filter(|it| same_action(it, action));
        alike.next().filter(|first| alike.all(|it| it == *first))
    })
}

/// Whether an observation states the rules itself. Its version is then the one for that seat.
pub(super) fn shows_rules(observation: &str, rules: &str) -> bool {
    let lines = || rules.lines().map(str::trim).filter(|line| !line.is_empty());
    let shown: usize = lines().filter(|line| observation.contains(line)).map(str::len).sum();
    2 * shown >= lines().map(str::len).sum()
}

fn is_fence_or_blank(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with("```")
}

fn last_between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    let lower = text.to_ascii_lowercase();
    let mut contents = lower[..lower.rfind(close)?].rmatch_indices(open).filter_map(|(at, _)| {
        let start = at + open.len();
        Some(text[start..start + lower[start..].find(close)?].trim())
    });
    contents.find(|content| !content.is_empty())
}

/// What follows the last label such as `**Final move:**`, unless that is a sentence.
fn last_labelled(text: &str) -> Option<&str> {
    text.rmatch_indices(':').find_map(|(colon, _)| {
        let start = text[..colon].rfind(['\n', '.', ':']).map_or(0, |at| at + 1);
        let label = text[start..colon].trim_matches([' ', '*', '#', '_']).to_ascii_lowercase();
        let mut words = label.rsplit(' ').skip_while(|word| *word == "is");
        // Not `Their last move:`, nor the inside of `[Move: a1 b2]`.
        if !(NOUNS.contains(&words.next()?) && words.all(|word| QUALIFIERS.contains(&word))) {
            return None;
        }
        let mut lines = text[colon + 1..].lines().filter(|line| !is_fence_or_blank(line));
        let value = lines.find_map(|line| Some(undecorated(line)).filter(|it| !it.is_empty()))?;
        let is_short = value.split_whitespace().count() <= MOST_WORDS_UNMARKED;
        bracket_runs(value).first().copied().or(is_short.then_some(value))
    })
}

fn last_brackets(text: &str) -> Option<&str> {
    bracket_runs(text).pop()
}

/// Each run of bracketed parts. They may nest, and capitals may end the last: `[Propose] AB`.
fn bracket_runs(text: &str) -> Vec<&str> {
    let (mut runs, mut opened, mut depth) = (Vec::<Range<usize>>::new(), 0, 0_usize);
    for (at, bracket) in text.match_indices(['[', ']']) {
        if bracket == "[" {
            opened = if depth == 0 { at } else { opened };
            depth += 1;
        } else if depth == 1 {
            let joined = runs.pop_if(|run| text[run.end..opened].chars().all(|c| c == ' '));
            runs.push(joined.map_or(opened, |run| run.start)..at + 1);
        }
        depth = depth.saturating_sub(usize::from(bracket == "]"));
    }
    if let Some(last) = runs.last_mut()
        && text[last.end..].trim().chars().all(|c| c.is_ascii_uppercase())
    {
        last.end = text.len();
    }
    runs.into_iter().map(|run| &text[run]).collect()
}

fn last_emphasis(line: &str) -> Option<&str> {
    ["`", "**", "\""].into_iter().find_map(|mark| {
        let mut parts = line.rsplit(mark).skip(1);
        parts.next().filter(|_| parts.next().is_some())
    })
}

/// Without the fence, the Markdown and the full stop around it.
fn undecorated(text: &str) -> &str {
    let text = text.trim();
    let fenced = text.strip_prefix("```").and_then(|rest| rest.split_once('\n'));
    let text = fenced.map_or(text, |(_, body)| body);
    let is_mark = |c: char| c.is_whitespace() || "`*$\"“”".contains(c);
    let bare = text.trim_start_matches(is_mark).trim_end_matches(|c| is_mark(c) || c == '.');
    let bare = bare.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')).unwrap_or(bare);
    // A move may be nothing but such a sign.
    if bare.is_empty() && text.len() == 1 { text } else { bare }
}

#[cfg(test)]
mod tests {
    use roundpen_model::Reply;

    use super::*;

    #[test]
    fn the_move_is_found_however_a_model_puts_it() {
        for (reply, action) in [
            ("[4]", "[4]"),
            ("4", "4"),
            ("Not [0].\n<move>[4]</move>\nThat blocks [8].", "[4]"),
            ("I answer in <move></move> tags.\n<MOVE>\n`e2e4`\n</MOVE>", "e2e4"),
            ("<move>[1]</move> No, wait. <move>[4]</move>", "[4]"),
            ("<move>A fair deal. [Propose] ABCD</move>", "A fair deal. [Propose] ABCD"),
            ("<think>[0] or [1]?</think>\nI take the centre, **[4]**.", "[4]"),
            ("[0] loses, so I play [4].\nGood luck!", "[4]"),
            ("Cell [0] is taken.\n\n**Final move:** 4", "4"),
            ("My move: [Bid: 3, 4], as planned", "[Bid: 3, 4]"),
            ("Not [9]. My move: **4**.", "4"),
            ("Move: [4], as [0] is taken.\nThat blocks [8].", "[4]"),
            ("[0] is taken.\n### My move is:\n\n4", "4"),
            ("Their last move: [0]. So I play [4].", "[4]"),
            ("[4]\nWhy this move: central", "[4]"),
            ("[Move: a1 b2]", "[Move: a1 b2]"),
            ("So:\n```text\nup\n```", "up"),
            ("The answer is $\\boxed{\\text{up}}$.", "up"),
            ("I will go with `left`.", "left"),
            ("I play [place () {(0, 1): [F0]}] now", "[place () {(0, 1): [F0]}]"),
            ("Then [play K♠ 0] [discard 2♥ 1].", "[play K♠ 0] [discard 2♥ 1]"),
            ("[Propose] ABCDEABC", "[Propose] ABCDEABC"),
            ("<move>[4]", "[4]"),
            ("<move>[4]</move>\n<reasoning>Not [0].</reasoning>", "[4]"),
        ] {
            let answer = Reply { text: reply.into(), ..Reply::default() }.answer().unwrap();
            assert_eq!(read_move(&answer), action, "{reply}");
        }
    }

    #[test]
    fn a_model_that_repeats_itself_for_megabytes_is_still_read() {
        for phrase in ["<move>", "\\boxed{", "so. move: a b c ", "a</think>b", "<think></think>"] {
            let text = format!("{}\nMy move: [4]", phrase.repeat(300_000));
            assert_eq!(read_move(&Reply { text, ..Reply::default() }.answer().unwrap()), "[4]");
        }
    }

    #[test]
    fn brackets_follow_the_rules() {
        assert_eq!(spelled_for("4", "For example, '[4]' takes the centre.", ""), "[4]");
        assert_eq!(spelled_for("4", "Say a number in [1, 9].", ""), "4");
        assert_eq!(spelled_for("[4]", "Say a number.", "Too low."), "4");
        assert_eq!(spelled_for("[4]", "Say a number.", "You said [3]."), "[4]");
    }

    #[test]
    fn the_brackets_of_a_json_board_are_not_added_to_a_move() {
        let spelled = |action, board| spelled_for(action, "Values are [0,1].", board);
        assert_eq!(spelled("1", r#"{"observation": [NaN]}"#), "1");
        assert_eq!(spelled("[0.5]", r#"{"observation": 3}"#), "[0.5]");
        assert_eq!(spelled("[4]", r#"{"observation": [0], "legal_actions": [3, 4]}"#), "4");
        assert_eq!(spelled("8/5", r#"{"observation": "", "legal_actions": ["8/5*"]}"#), "8/5*");
    }

    #[test]
    fn a_loose_spelling_must_fit_one_entry() {
        let list = ["[-1]", "[1]", "[A 2]"].map(String::from);
        let found = ["1", "-1", "a, 2", "(1)", "[2]"].map(|it| find_listed(&list, it));
        assert_eq!(found, [Some(&list[1]), Some(&list[0]), Some(&list[2]), None, None]);
    }
}

//! The parsers of actions: the SDK's against regular expressions, and the games' on any text.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use regex::Regex;
use roundpen_arena::{Game, GameSpec, Harness, Limits, Outcome, Player, Source, Table};
use roundpen_guest::*;

use super::cases;
use crate::support::{EXECUTOR, repository};

const PIECES: &str = "[|[|[|]|]|]| | |,|, |\n|\r\n|\t|\u{a0}|\u{2003}|0|1|2|3|7|12|007|4294967296|\
    99999999999999999999999|-|+|:|col|Bid|call|up|LEFT|w|e2e4|a7a8q|é|٣|🐎|\0";

fn piece() -> impl Strategy<Value = &'static str> {
    select(PIECES.split('|').collect::<Vec<_>>())
}

/// Mostly what an action is made of, since random characters would seldom get past a bracket.
fn texts() -> impl Strategy<Value = String> {
    let pieces = |most| prop::collection::vec(piece(), 0..most).prop_map(|it| it.concat());
    let pair = (pieces(3), r"[\s,]{0,1}[0-9]{1,3}[ ,\t\u{a0}]{1,3}[0-9]{1,2} ?", pieces(3));
    let pair = pair.prop_map(|(before, pair, after)| format!("{before}[{pair}]{after}"));
    prop_oneof![4 => pieces(14), 2 => pair, 1 => any::<String>()]
}

/// The innermost brackets' contents, or the whole text if it has no bracket.
fn parts(text: &str) -> Vec<&str> {
    static PART: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[([^\[\]]*)\]").unwrap());
    match text.contains(['[', ']']) {
        true => PART.captures_iter(text).map(|found| found.extract::<1>().1[0]).collect(),
        false => vec![text],
    }
}

static LOOSE_PAIR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*([0-9]+)(?:\s*,\s*|\s+)([0-9]+)\s*$").unwrap());
static STRICT_PAIR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([0-9]+)[ \t-\r]([0-9]+)$").unwrap());

fn pair(pattern: &Regex, part: &str) -> Option<[Option<usize>; 2]> {
    Some(pattern.captures(part)?.extract().1.map(|digits| digits.parse().ok()))
}

proptest! {
    #![proptest_config(cases(4000))]

    #[test]
    fn bracketed_parts_are_those_that_a_pattern_finds(text in texts()) {
        let parts = parts(&text);
        prop_assert!(bracketed(&text).eq(parts.iter().map(|part| part.as_bytes())));
        let odd = |part: &str| (part.len() % 2 == 1).then(|| part.to_owned());
        prop_assert_eq!(find_action(&text, odd), parts.iter().find_map(|part| odd(part.trim())));
        prop_assert_eq!(find_last_action(&text, odd), parts.iter().rev().find_map(|part| odd(part)));
    }

    #[test]
    fn numbers_are_those_that_a_pattern_finds(text in texts()) {
        let loose = |part| pair(&LOOSE_PAIR, part).and_then(|[a, b]| Some([a?, b?]));
        prop_assert_eq!(find_action(&text, numbers), parts(&text).into_iter().find_map(loose));
        let strict = |part| Some(pair(&STRICT_PAIR, part)?.map(|it| it.unwrap_or(usize::MAX)));
        let first = parts(&text).into_iter().find_map(strict);
        prop_assert_eq!(bracketed(&text).find_map(spaced_numbers), first);
        let last = find_last_in_line(&text, spaced_numbers::<2>);
        prop_assert_eq!(last.is_some(), first.is_some());
        if !text.contains('\n') {
            prop_assert_eq!(last, parts(&text).into_iter().rev().find_map(strict));
        }
    }

    #[test]
    fn an_action_is_spelled_as_format_spells_it(large: usize, small in 0..1100_usize) {
        prop_assert_eq!(spell_action("[a ", [large, small], ", "), format!("[a {large}, {small}]"));
    }
}

#[test]
fn one_byte_that_is_not_ascii_is_noticed_wherever_it_stands() {
    for length in [1, 31, 32, 33, 70] {
        assert_eq!(ascii(&vec![0x7f; length]).len(), length);
        for place in 0..length {
            let bytes: Vec<_> = (0..length).map(|at| if at == place { 0x80 } else { 0 }).collect();
            assert!(std::panic::catch_unwind(|| ascii(&bytes).len()).is_err());
        }
    }
}

/// Each built-in game with its example harness, which has a parser of its own.
static PAIRINGS: LazyLock<Vec<(Game, Harness)>> = LazyLock::new(|| {
    let pairing = |name: &str| {
        let file = repository(&format!("examples/harnesses/{}.rs", name.replace('-', "_")));
        let harness = EXECUTOR.harness(&Source::read(file).unwrap()).unwrap();
        (EXECUTOR.game(&GameSpec::new(name)).unwrap(), harness)
    };
    GameSpec::built_in().map(pairing).collect()
});

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn games_take_any_text_and_judge_it_as_their_harnesses_do(
        seed in 0..1000_u64,
        moves in 0..4,
        texts in prop::collection::vec(texts(), 4),
        edits in prop::collection::vec((any::<Index>(), 0..2_usize, piece()), 6),
    ) {
        for (game, harness) in &*PAIRINGS {
            let (mut table, mut player) = (Table::new(game), Player::new(harness, Limits::default()));
            let mut turn = table.reset(seed).unwrap();
            player.start(seed, 0).unwrap();
            table.save(0).unwrap();
            for _ in 0..moves {
                let action = player.propose_action(&turn.observation).unwrap();
                let Outcome::Next(next) = table.step(&action).unwrap() else { break };
                turn = next;
                table.save(0).unwrap();
            }
            let legal = player.propose_action(&turn.observation).unwrap();
            let edited = edits.iter().map(|(at, cut, piece)| {
                let at = at.index(legal.len());
                [&legal[..at], piece, &legal[at + cut..]].concat()
            });
            for text in edited.chain(texts.clone()) {
                table.restore(0).unwrap();
                let accepted = !matches!(table.step(&text).unwrap(), Outcome::Illegal(_));
                let believed = player.is_legal_action(&turn.observation, &text).unwrap();
                prop_assert_eq!(accepted, believed, "{:?} in {}", text, game.name());
            }
        }
    }
}

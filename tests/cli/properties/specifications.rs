//! Names and options of games, as users might get them wrong.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use roundpen_arena::{Error, GameSpec, check};

use super::cases;
use crate::support::EXECUTOR;

const OPTIONS: [(&str, &[&str]); 7] = [
    ("2048", &["board_size", "target_tile"]),
    ("chess", &["max_turns"]),
    ("connect-four", &["num_rows", "num_cols"]),
    ("liars-dice", &["players", "num_dice"]),
    ("minesweeper", &["rows", "cols", "num_mines", "max_turns"]),
    ("othello", &["board_size"]),
    ("sudoku", &["clues"]),
];
const POSITIONS: [&str; 3] = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r3k2r/1P6/8/3pP3/8/8/6p1/R3K2R w KQkq d6 0 30",
    "8/8/4k3/8/8/3K4/7P/8 b - - 99 80",
];

fn values() -> impl Strategy<Value = String> {
    prop_oneof![
        6 => (0..18_u8).prop_map(|small| small.to_string()),
        3 => (-2..90_i8).prop_map(|number| number.to_string()),
        2 => (0..66_u32).prop_map(|power| (1_u128 << power).to_string()),
        1 => any::<String>(),
    ]
}

/// Options are either refused with a message that names one, or give a game that keeps its promises.
fn assert_refused_or_sound(name: &str, options: Vec<(String, String)>) {
    let keys: Vec<_> = options.iter().map(|(key, _)| key.clone()).collect();
    match EXECUTOR.game(&GameSpec { options, ..GameSpec::new(name) }) {
        Ok(game) => assert_eq!(check(&game, 1, 6).unwrap().violation, None),
        Err(Error::Guest(fault)) => panic!("{fault}"),
        Err(Error::Host(error)) => {
            let message = error.to_string();
            // The default number of mines may not fit the size that was given.
            let names_one = keys.iter().any(|key| message.contains(key));
            assert!(names_one || message.contains("num_mines"), "{message}");
        }
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn any_options_are_refused_or_give_a_sound_game(
        (name, keys) in select(&OPTIONS[..]),
        given in prop::collection::vec((any::<Index>(), values()), 1..4),
        unknown in prop::option::weighted(0.05, any::<String>()),
    ) {
        let known = given.into_iter().map(|(key, value)| (key.get(keys).to_string(), value));
        assert_refused_or_sound(name, known.chain(unknown.map(|key| (key, "1".into()))).collect());
    }

    #[test]
    fn an_edited_position_is_refused_or_gives_a_sound_game(
        position in select(&POSITIONS[..]),
        edits in prop::collection::vec((any::<Index>(), "[pnbrqkPNBRQK1-8/ wa-h-]{0,2}|é"), 1..3),
    ) {
        let mut letters: Vec<_> = position.chars().map(String::from).collect();
        for (at, new) in edits {
            *at.get_mut(&mut letters) = new;
        }
        assert_refused_or_sound("chess", vec![("fen".into(), letters.concat())]);
    }

    #[test]
    fn a_name_that_is_no_game_is_refused_by_name(
        name in r"[^/]{0,12}(-v0|:|\.rs|\.PY|\.wasm|chess |tic-tac-to)?",
    ) {
        match EXECUTOR.game(&GameSpec::new(&name)).map(drop) {
            Err(Error::Host(error)) => prop_assert!(error.to_string().contains(&name), "{error}"),
            other => prop_assert!(false, "{other:?}"),
        }
    }
}

#[test]
fn more_games_can_be_open_than_the_pool_has_instances() {
    let count = EXECUTOR.compiler().sandbox().capacity().min(200) + 17;
    let names: Vec<_> = GameSpec::built_in().collect();
    let open = |name: &&str| EXECUTOR.game(&GameSpec::new(*name)).unwrap();
    for game in names.iter().cycle().take(count).map(open).collect::<Vec<_>>() {
        assert_eq!(check(&game, 1, 1).unwrap().moves, 1);
    }
}

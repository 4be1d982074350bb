use std::collections::HashSet;

use super::*;

fn with_options(pairs: &[(&str, &str)]) -> Result<ConnectFour, String> {
    let pairs = pairs.iter().map(|(key, value)| (key.to_string(), value.to_string()));
    ConnectFour::new(&mut Options::new(pairs.collect()))
}

/// Plays one column for each digit, and returns the last move's ending.
fn play(game: &mut ConnectFour, columns: &str) -> Option<Ending> {
    columns.chars().fold(None, |ending, column| {
        assert!(ending.is_none(), "the game ended early");
        game.step(&format!("[col {column}]")).unwrap()
    })
}

/// OEIS A212693. The eighth count is the first that depends on noticing wins.
#[test]
fn positions_after_each_move_match_the_published_counts() {
    let mut running = vec![with_options(&[]).unwrap()];
    for expected in [7, 49, 238, 1120, 4263, 16_422, 54_859, 184_275] {
        let mut seen = HashSet::new();
        for game in std::mem::take(&mut running) {
            for action in game.legal_actions().unwrap() {
                let mut next = game.clone();
                let ending = next.step(&action).unwrap();
                if seen.insert(next.board.picture().to_owned()) && ending.is_none() {
                    running.push(next);
                }
            }
        }
        assert_eq!(seen.len(), expected);
    }
}

#[test]
fn four_in_any_direction_win() {
    for columns in ["0101010", "0011332", "01122323353", "65544343313"] {
        let ending = play(&mut with_options(&[]).unwrap(), columns).expect(columns);
        assert_eq!(ending.rewards, [1.0, -1.0]);
    }
}

#[test]
fn a_full_board_without_a_line_is_a_draw() {
    let mut game = with_options(&[("num_rows", "4"), ("num_cols", "4")]).unwrap();
    assert_eq!(play(&mut game, "0123012310321032").unwrap().rewards, [0.0, 0.0]);
}

#[test]
fn full_and_missing_columns_are_refused() {
    let mut game = with_options(&[]).unwrap();
    play(&mut game, "000000");
    assert_eq!(game.step("[col 0]").unwrap_err().reason, "column 0 is full");
    for action in ["[7]", "[18446744073709551617]"] {
        assert!(game.step(action).unwrap_err().reason.ends_with("from 0 to 6"));
    }
    assert_eq!(game.legal_actions().unwrap().len(), 6);
}

#[test]
fn discs_stand_under_their_numbers_on_a_wide_board_until_a_reset() {
    let mut game = with_options(&[("num_cols", "11")]).unwrap();
    let empty = game.observe(0);
    game.step("[10]").unwrap();
    game.step("[0]").unwrap();
    assert!(game.observe(0).contains("\n 0  1  2  3  4  5  6  7  8  9 10\n"));
    assert!(game.observe(0).ends_with("\n O  .  .  .  .  .  .  .  .  .  X\n"));
    game.reset(0);
    assert_eq!(game.observe(0), empty);
}

#[test]
fn a_side_out_of_range_is_refused() {
    let error = with_options(&[("num_rows", "3")]).err().unwrap();
    assert_eq!(error, "num_rows must be from 4 to 32, not 3");
}

use super::*;

fn game(clues: &str, seed: u64) -> Result<Sudoku, String> {
    let mut game = Sudoku::new(&mut Options::new(vec![("clues".into(), clues.into())]))?;
    game.reset(seed);
    Ok(game)
}

fn spell(cell: usize, digit: u8) -> String {
    format!("[{} {} {digit}]", cell / 9 + 1, cell % 9 + 1)
}

#[test]
fn writing_the_solution_pays_one_at_the_last_cell() {
    let mut game = game("60", 0).unwrap();
    let start = game.clone();
    let play = |cell| game.step(&spell(cell, start.solution.digits()[cell])).unwrap();
    let rewards = start.grid.empty_cells().map(play).map(|ending| Some(ending?.rewards[0]));
    assert!(rewards.eq([None; 20].into_iter().chain([Some(1.0)])));
}

#[test]
fn a_wrong_digit_that_fits_is_legal_and_leads_to_a_dead_end_with_partial_credit() {
    let mut game = game("40", 0).unwrap();
    let start = game.clone();
    let is_right = |action: &str| {
        let [row, column, digit] = action::parse(action).unwrap();
        usize::from(start.solution.digits()[(row - 1) * 9 + column - 1]) == digit
    };
    let mut right = 0;
    let ending = loop {
        let listed = game.legal_actions().unwrap();
        let worst = listed.iter().min_by_key(|action| is_right(action)).unwrap();
        right += u32::from(is_right(worst));
        if let Some(ending) = game.step(worst).unwrap() {
            break ending;
        }
    };
    assert_eq!(ending.reason, "no digit fits any more");
    assert_eq!(ending.rewards, [f64::from(right) / 41.0]);
    assert_eq!(game.legal_actions(), Some(vec![]));
}

#[test]
fn just_the_listed_actions_are_accepted() {
    let game = game("30", 1).unwrap();
    let triples = (0..1331).map(|n| format!("[{} {} {}]", n / 121, n / 11 % 11, n % 11));
    let accepted = triples.filter(|action| game.clone().step(action).is_ok());
    assert_eq!(Some(accepted.collect()), game.legal_actions());
}

#[test]
fn a_rejection_names_what_is_in_the_way() {
    let mut game = Sudoku { grid: Grid::EMPTY, ..game("60", 0).unwrap() };
    game.step("[1 1 5]").unwrap();
    for (action, why) in [
        ("[1 1 6]", "already holds 5"),
        ("[1 9 5]", "in its row"),
        ("[9 1 5]", "in its column"),
        ("[3 3 5]", "in its box"),
        ("[4 4 261]", "from 1 to 9"),
    ] {
        assert!(game.step(action).unwrap_err().reason.ends_with(why), "{action}");
    }
}

#[test]
fn the_seed_decides_the_puzzle() {
    let seen = [7, 8, 7].map(|seed| game("60", seed).unwrap().observe(0));
    assert!(seen[0] == seen[2] && seen[0] != seen[1]);
}

#[test]
fn an_impossible_number_of_clues_is_refused() {
    for clues in ["16", "81", "many"] {
        assert!(game(clues, 0).err().unwrap().starts_with("clues"));
    }
}

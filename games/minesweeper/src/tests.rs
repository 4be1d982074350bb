use super::*;

fn game(options: &[(&str, &str)]) -> Result<Minesweeper, String> {
    let pairs = options.iter().map(|(key, value)| (key.to_string(), value.to_string()));
    Minesweeper::new(&mut Options::new(pairs.collect()))
}

/// A 4×4 game after a first move at [0 0], where mines wall in the top left corner.
/// One more mine lies out of sight.
fn walled_in(unseen_mine: Square) -> Minesweeper {
    let mut game = game(&[("rows", "4"), ("cols", "4"), ("num_mines", "6")]).unwrap();
    for square in [[0, 2], [1, 2], [2, 2], [2, 1], [2, 0], unseen_mine] {
        game.field.lay_mine(square);
    }
    game.field.open([0, 0]);
    (game.turns, game.safe_at_stake) = (1, game.field.safe_left);
    game
}

fn last_reward(game: &mut Minesweeper, actions: &[&str]) -> Option<f64> {
    let endings: Vec<_> = actions.iter().map(|action| game.step(action).unwrap()).collect();
    Some(endings.last()?.as_ref()?.rewards[0])
}

#[test]
fn unseen_mines_change_neither_the_observation_nor_the_actions() {
    let (one, other) = (walled_in([3, 3]), walled_in([0, 3]));
    assert_eq!(one.observe(0), other.observe(0));
    assert_eq!(one.legal_actions(), other.legal_actions());
}

#[test]
fn a_mine_is_legal_and_ends_the_episode_with_the_share_opened() {
    let mut game = walled_in([3, 3]);
    assert_eq!(last_reward(&mut game, &["[0 3]", "[3 0]", "[3 1]", "[3 3]"]), Some(0.5));
    assert_eq!(game.legal_actions(), Some(vec![]));
    assert!(game.step("[1 3]").is_err());
}

#[test]
fn opening_every_safe_cell_pays_one() {
    let safe = ["[0 3]", "[1 3]", "[2 3]", "[3 0]", "[3 1]", "[3 2]"];
    assert_eq!(last_reward(&mut walled_in([3, 3]), &safe), Some(1.0));
}

#[test]
fn the_last_turn_ends_the_episode_and_the_first_earns_nothing() {
    let mut game = game(&[("max_turns", "1"), ("num_mines", "30")]).unwrap();
    assert_eq!(last_reward(&mut game, &["[4 4]"]), Some(0.0));
}

#[test]
fn the_first_move_is_safe_on_the_fullest_board() {
    let mut game = game(&[("num_mines", "55")]).unwrap();
    for (seed, action) in game.legal_actions().unwrap().iter().enumerate() {
        game.reset(seed as u64);
        game.step(action).unwrap();
        assert_eq!(game.field.sight(action::parse(action).unwrap()), Sight::MinesAround(0));
    }
}

#[test]
fn the_seed_and_the_first_move_decide_the_mines() {
    let mut game = game(&[]).unwrap();
    let seen = [7, 8, 7].map(|seed| {
        game.reset(seed);
        game.step("[4 4]").unwrap();
        game.observe(0)
    });
    assert!(seen[0] == seen[2] && seen[0] != seen[1]);
}

#[test]
fn just_the_listed_actions_are_accepted() {
    let game = walled_in([3, 3]);
    let mut actions: Vec<_> = (0..36).map(|n| format!("[{} {}]", n / 6, n % 6)).collect();
    actions.retain(|action| game.clone().step(action).is_ok());
    assert_eq!(Some(actions), game.legal_actions());
}

#[test]
fn a_bad_option_is_refused_by_name() {
    for option in
        [("rows", "3"), ("cols", "51"), ("num_mines", "0"), ("num_mines", "56"), ("max_turns", "0")]
    {
        assert!(game(&[option]).err().unwrap().starts_with(option.0));
    }
}

use super::*;

fn with_options(pairs: &[(&str, &str)]) -> Result<LiarsDice, String> {
    let pairs = pairs.iter().map(|(key, value)| (key.to_string(), value.to_string()));
    LiarsDice::new(&mut Options::new(pairs.collect()))
}

fn holding(hands: &[&[u8]]) -> LiarsDice {
    let mut game = with_options(&[("players", &hands.len().to_string())]).unwrap();
    game.table.hands = hands.iter().map(|hand| hand.to_vec()).collect();
    game.view.start_round(&game.table, None);
    game
}

fn bid_and_call(game: &mut LiarsDice, bid: &str) -> Option<Ending> {
    game.step(bid).unwrap();
    game.step("[Call]").unwrap()
}

#[test]
fn a_true_bid_costs_the_caller_a_die_and_a_false_one_the_bidder() {
    // The 1 would make the second bid true if it were wild.
    for (bid, counts) in
        [("[Bid: 2, 4]", "0: 2; Player 1: 1"), ("[Bid: 3, 4]", "0: 1; Player 1: 2")]
    {
        let mut game = holding(&[&[4, 1], &[4, 6]]);
        bid_and_call(&mut game, bid);
        assert!(game.observe(0).contains(counts), "{}", game.observe(0));
    }
}

#[test]
fn a_bid_raises_one_number_lowers_neither_and_fits_the_dice() {
    let mut game = holding(&[&[1, 2], &[3]]);
    game.step("[Bid: 2, 5]").unwrap();
    let listed = game.legal_actions().unwrap();
    assert_eq!(listed, ["[Bid: 2, 6]", "[Bid: 3, 5]", "[Bid: 3, 6]", "[Call]"]);
    for (action, reason) in [
        ("[Bid: 2, 5]", "the last bid is 2 of face 5"),
        ("[Bid: 3, 4]", "the last bid is 2 of face 5"),
        ("[Bid: 1, 6]", "the last bid is 2 of face 5"),
        ("[Bid: 3, 7]", "from 1 to 6"),
        ("[Bid: 4, 6]", "only 3 dice"),
        ("[Bid: 18446744073709551619, 6]", "only 3 dice"),
    ] {
        assert!(game.step(action).unwrap_err().reason.contains(reason), "{action}");
    }
}

#[test]
fn neither_silence_nor_a_bid_of_none_can_be_called() {
    let mut game = with_options(&[]).unwrap();
    assert!(game.step("[Call]").is_err());
    game.step("[Bid: 0, 3]").unwrap();
    assert!(game.step("[Call]").is_err());
}

#[test]
fn players_who_are_out_are_skipped_and_ranked_in_that_order() {
    let mut game = holding(&[&[1], &[2], &[3]]);
    assert!(bid_and_call(&mut game, "[Bid: 3, 6]").is_none());
    assert_eq!(game.player(), 2);
    game.table.hands[1] = vec![5];
    assert_eq!(bid_and_call(&mut game, "[Bid: 2, 6]").unwrap().rewards, [-1.0, 1.0, 0.0]);
    assert!(game.observe(0).ends_with("Your dice: none"));
}

#[test]
fn other_players_dice_change_nothing_that_a_player_sees() {
    let mut games = [holding(&[&[1, 2], &[3, 4]]), holding(&[&[1, 2], &[6, 6]])];
    for game in &mut games {
        game.step("[Bid: 1, 3]").unwrap();
        game.step("[Bid: 2, 3]").unwrap();
    }
    assert_eq!(games[0].observe(0), games[1].observe(0));
    assert_eq!(games[0].legal_actions(), games[1].legal_actions());
    assert_ne!(games[0].observe(1), games[1].observe(1));
}

#[test]
fn the_seed_alone_decides_the_dice_of_every_round() {
    let mut game = with_options(&[]).unwrap();
    let [first, other, again] = [1, 2, 1].map(|seed| {
        game.reset(seed);
        bid_and_call(&mut game, "[Bid: 2, 2]");
        game.observe(0)
    });
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn the_slowest_bidding_still_ends() {
    let mut game = with_options(&[("players", "4")]).unwrap();
    assert!((0..1000).any(|_| game.step(&game.legal_actions().unwrap()[0]).unwrap().is_some()));
}

#[test]
fn counts_out_of_range_are_refused() {
    let error = with_options(&[("players", "1")]).err().unwrap();
    assert_eq!(error, "players must be from 2 to 15, not 1");
    assert!(with_options(&[("num_dice", "0")]).is_err());
}

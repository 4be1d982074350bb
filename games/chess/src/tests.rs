use super::*;

const KIWIPETE: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1";
const PROMOTIONS: &str = "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1";

fn with_options(pairs: &[(&str, &str)]) -> Result<Chess, String> {
    let pairs = pairs.iter().map(|(key, value)| (key.to_string(), value.to_string()));
    Chess::new(&mut Options::new(pairs.collect()))
}

fn at(fen: &str) -> Chess {
    with_options(&[("fen", fen)]).unwrap()
}

/// Returns the last move's ending.
fn play(game: &mut Chess, moves: &str) -> Option<Ending> {
    moves.split_whitespace().fold(None, |ending, action| {
        assert!(ending.is_none(), "the game ended before {action}");
        game.step(action).unwrap()
    })
}

fn perft(game: &Chess, depth: u32) -> usize {
    let after = |action: &String| {
        let mut next = game.clone();
        next.step(action).unwrap();
        perft(&next, depth - 1)
    };
    if depth == 0 { 1 } else { game.legal_actions().unwrap().iter().map(after).sum() }
}

/// The standard test positions, which cover castling, en passant, pins and promotion.
#[test]
fn perft_through_the_text_interface_matches_the_published_counts() {
    for (fen, depth, count) in [
        (USUAL_START, 4, 197_281),
        (KIWIPETE, 3, 97_862),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 5, 674_624),
        (PROMOTIONS, 4, 422_333),
        ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 3, 62_379),
    ] {
        assert_eq!(perft(&at(fen), depth), count, "{fen}");
    }
}

#[test]
fn of_all_pairs_of_squares_only_listed_moves_are_accepted() {
    let squares = cozy_chess::Square::ALL;
    for (fen, opening) in [(USUAL_START, "e2e4 a7a6 e4e5 d7d5"), (PROMOTIONS, "g1h1 e8c8")] {
        let mut game = at(fen);
        play(&mut game, opening);
        let listed = game.legal_actions().unwrap();
        for (from, to) in squares.iter().flat_map(|from| squares.map(|to| (from, to))) {
            for action in ["", "q", "n", "k"].map(|piece| format!("[{from}{to}{piece}]")) {
                assert_eq!(
                    game.clone().step(&action).is_ok(),
                    listed.contains(&action),
                    "{action}"
                );
            }
        }
    }
}

#[test]
fn castling_is_listed_as_the_kings_move_and_also_accepted_onto_the_rook() {
    let listed = at(KIWIPETE).legal_actions().unwrap();
    assert!(listed.contains(&"[e1g1]".into()) && !listed.contains(&"[e1h1]".into()));
    for action in ["[e1g1]", "[e1h1]"] {
        let mut game = at(KIWIPETE);
        play(&mut game, action);
        assert!(game.observe(1).contains(" 1 | R . . . . R K . |"));
        assert!(game.observe(1).contains("Castling rights: kq\n"));
    }
}

#[test]
fn en_passant_is_shown_and_lasts_one_turn() {
    let mut game = at(USUAL_START);
    play(&mut game, "e2e4 a7a6 e4e5 d7d5");
    assert!(game.observe(0).contains("En passant square: d6\n"));
    let mut late = game.clone();
    play(&mut game, "e5d6");
    assert!(game.observe(1).contains(" 5 | . . . . . . . . |"));
    play(&mut late, "h2h3 h7h6");
    assert!(late.step("[e5d6]").is_err());
}

#[test]
fn a_pawn_becomes_the_piece_that_is_named_in_either_case() {
    let mut game = at("7k/P7/8/8/8/8/8/K7 w - - 0 1");
    play(&mut game, "[A7A8R]");
    assert!(game.observe(1).contains(" 8 | R . . . . . . k |"));
}

#[test]
fn checkmate_wins_even_on_the_last_turn() {
    let mut game = with_options(&[("max_turns", "4")]).unwrap();
    assert_eq!(play(&mut game, "f2f3 e7e5 g2g4 d8h4").unwrap().rewards, [-1.0, 1.0]);
    game.reset(0);
    assert_eq!(play(&mut game, "f2f3 e7e5 g2g4 d8g5").unwrap().rewards, [0.0, 0.0]);
}

#[test]
fn each_kind_of_draw_ends_the_game() {
    let shuffle = "g8f6 g1f3 f6g8 f3g1 ".repeat(4);
    for (fen, moves, reason) in [
        ("7k/8/8/6Q1/8/8/8/K7 w - - 0 1", "g5g6", "stalemate"),
        ("7k/8/8/8/8/8/p7/KN6 w - - 0 1", "a1a2", "neither side"),
        ("6bk/8/8/8/8/8/p7/KB6 w - - 0 1", "b1a2", "neither side"),
        // No pawn can take e4 en passant, so the position right after it counts as the first.
        (USUAL_START, &format!("e2e4 {shuffle}"), "the same position"),
    ] {
        let ending = play(&mut at(fen), moves).expect(reason);
        assert!(ending.reason.starts_with(reason), "{}", ending.reason);
        assert_eq!(ending.rewards, [0.0, 0.0]);
    }
}

#[test]
fn seventy_five_quiet_moves_each_are_a_draw() {
    let mut game = at("7k/8/8/8/8/8/R7/K7 w - - 100 80");
    let rook = ["a2b2", "b2c2", "c2d2", "d2e2", "e2f2", "f2f3", "f3a3", "a3a4", "a4a2"];
    let turns = rook.iter().cycle().zip(["h8h7", "h7h8"].iter().cycle()).take(25);
    let moves: String = turns.map(|(white, black)| format!("{white} {black} ")).collect();
    assert!(play(&mut game, &moves).unwrap().reason.starts_with("75 moves"));
}

#[test]
fn a_rejection_names_the_rule_that_was_broken() {
    for (fen, action, reason) in [
        (USUAL_START, "[e4e5]", "no piece on e4"),
        (USUAL_START, "[e7e5]", "your opponent's"),
        (USUAL_START, "[e2e2]", "your own piece"),
        (USUAL_START, "[e2e5]", "the pawn on e2 cannot reach e5"),
        (USUAL_START, "[e2e4q]", "only a pawn that reaches"),
        (USUAL_START, "[e2 e4]", "an action is"),
        (USUAL_START, "[é2é4]", "an action is"),
        (PROMOTIONS, "[h2h3]", "in check"),
        ("7k/P7/8/8/8/8/8/K7 w - - 0 1", "[a7a8]", "[a7a8q]"),
        ("5rk1/8/8/8/8/8/8/4K2R w K - 0 1", "[e1g1]", "castling needs"),
    ] {
        let given = at(fen).step(action).unwrap_err().reason;
        assert!(given.contains(reason), "{action}: {given}");
    }
}

#[test]
fn a_start_that_cannot_be_played_is_refused() {
    for fen in [
        "",
        "é",
        "7k/8/8/8/8/8/8/K7 w - - 0 1",
        "7k/8/8/8/8/8/8/3K3R w K - 0 1",
        "8/8/8/8/8/8/k7/K6R w - - 0 1",
    ] {
        assert!(with_options(&[("fen", fen)]).is_err(), "{fen}");
    }
}

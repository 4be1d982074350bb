//! The built-in games, and `roundpen games`.

use roundpen_arena::{GameSpec, Outcome, Table, Termination, check, replay_episode};

use crate::support::*;

const COUNTERPARTS: [(&str, &str); 8] = [
    ("2048", "2048"),
    ("chess", "Chess"),
    ("connect-four", "ConnectFour"),
    ("liars-dice", "LiarsDice"),
    ("minesweeper", "Minesweeper"),
    ("othello", "Othello"),
    ("sudoku", "Sudoku"),
    ("tic-tac-toe", "TicTacToe"),
];

#[test]
fn every_built_in_game_keeps_every_promise() {
    let variants = [
        ("othello", "board_size", "4"),
        ("connect-four", "num_cols", "12"),
        ("liars-dice", "players", "5"),
        ("minesweeper", "rows", "12"),
        ("2048", "board_size", "3"),
        ("sudoku", "clues", "30"),
    ];
    let variants = variants.map(|(name, key, value)| GameSpec {
        options: vec![(key.into(), value.into())],
        ..GameSpec::new(name)
    });
    for spec in GameSpec::built_in().map(GameSpec::new).chain(variants) {
        let result = check(&EXECUTOR.game(&spec).unwrap(), 20, 1000).unwrap();
        assert_eq!(result.violation, None, "{spec:?}");
        assert!(result.lists_actions && result.copies_state && result.rejects_nonsense, "{spec:?}");
        assert_eq!(result.finished_episodes, 20, "{spec:?}");
    }
}

#[test]
fn each_example_harness_is_right_about_our_game_and_about_textarenas() {
    assert!(GameSpec::built_in().eq(COUNTERPARTS.map(|(name, _)| name)));
    for (name, counterpart) in COUNTERPARTS {
        let stem = format!("examples/harnesses/{}", name.replace('-', "_"));
        for game in [format!("{name} --mode filter"), format!("textarena:{counterpart}-v0-train")] {
            let line = format!(
                "roundpen eval {stem}.rs {stem}.py --game {game} --envs 4 --steps 150 --probes 600 --json"
            );
            let reports = Scratch::new().run(&line).reports();
            assert_eq!(reports.len(), 2);
            reports.iter().for_each(assert_clean);
        }
    }
}

/// The other four deal or spawn at random, so only the test above can compare them.
#[test]
fn board_games_agree_with_textarena_move_by_move() {
    for (name, counterpart) in [1, 2, 5, 7].map(|index| COUNTERPARTS[index]) {
        let [mut ours, mut theirs] = [name.to_owned(), format!("textarena:{counterpart}-v0-train")]
            .map(|name| Table::new(&EXECUTOR.game(&GameSpec::new(name)).unwrap()));
        let mut seen: Vec<String> = Vec::new();
        for seed in 0..4 {
            assert_eq!(ours.reset(seed).unwrap().player, theirs.reset(seed).unwrap().player);
            for step in 0.. {
                let listed = ours.legal_actions().unwrap().unwrap();
                let their_list = theirs.legal_actions().unwrap().unwrap_or_default();
                assert!(their_list.iter().all(|action| listed.contains(action)), "{name}");
                assert!(theirs.save(0).unwrap());
                for action in listed.iter().take(8).chain(seen.iter().rev().step_by(3).take(8)) {
                    let accepted = !matches!(theirs.step(action).unwrap(), Outcome::Illegal(_));
                    assert_eq!(accepted, listed.contains(action), "{name} {seed} {step} {action}");
                    theirs.restore(0).unwrap();
                }
                let action = &listed[(step * step + 7 * seed as usize) % listed.len()];
                seen.push(action.clone());
                match (ours.step(action).unwrap(), theirs.step(action).unwrap()) {
                    (Outcome::Over(our), Outcome::Over(their)) => {
                        assert_eq!(our.rewards, their.rewards);
                        break;
                    }
                    (Outcome::Next(our), Outcome::Next(their)) if our.player == their.player => {}
                    // We pass over a blocked Othello player, whom TextArena asks for any text.
                    (Outcome::Next(_), Outcome::Next(_)) if name == "othello" => {
                        assert!(matches!(theirs.step("pass").unwrap(), Outcome::Next(_)));
                    }
                    outcomes => panic!("{name} {seed} {step}: {outcomes:?}"),
                }
            }
        }
    }
}

#[test]
fn games_are_listed_and_filtered() {
    let names = |arguments: &str| -> Vec<String> {
        let reports = Scratch::new().run(&format!("roundpen games {arguments} --json")).reports();
        reports.iter().map(|listing| listing["name"].as_str().unwrap().to_owned()).collect()
    };
    let sizes =
        ["paper-145", "paper-145 --players 1", "paper-1p", "paper-2p"].map(|set| names(set).len());
    assert!(sizes[0] == 145 && sizes[1] == sizes[2] && sizes[2] + sizes[3] == 145, "{sizes:?}");
    assert_eq!(names("--search TICTACTOE --players 3"), ["textarena:ThreePlayerTicTacToe-v0"]);
    assert!(names("").contains(&"chess".to_owned()) && names("--search wordle").is_empty());
    let refused = Scratch::new().run("roundpen games --all --search Wordle-v0-train");
    assert!(
        refused.stdout.contains("1 player, refused: it needs NLTK's word corpus"),
        "{refused:?}"
    );
}

#[test]
fn a_game_shows_its_rules_and_first_observation() {
    let shown = Scratch::new().run("roundpen games othello --game-option board_size=4").stdout;
    assert!(
        shown.contains("Players: 2\nRewards: -1 to 1") && shown.contains("1|.|W|B|.|\n"),
        "{shown}"
    );
    Scratch::new().run("roundpen games minesweper").assert_refused("Did you mean minesweeper?");
}

#[test]
fn all_of_the_papers_games_start_and_keep_their_promises() {
    let ran = Scratch::new().run("roundpen check paper-145 --episodes 1 --steps 2 --json");
    let broken: Vec<_> =
        ran.reports().into_iter().filter(|line| !line["violation"].is_null()).collect();
    assert_eq!((ran.status, ran.reports().len(), broken), (0, 145, vec![]));
}

#[test]
fn an_episodes_result_says_how_and_where_it_ended() {
    let mut table = Table::new(&EXECUTOR.game(&GameSpec::new("tic-tac-toe")).unwrap());
    let mut replay = |cells: &[u32]| {
        let actions: Vec<_> = cells.iter().map(|cell| format!("[{cell}]")).collect();
        let (start, mut seen) = (table.reset(0), Vec::new());
        let result = replay_episode(&mut table, start, &actions, |step| {
            seen.push((step.number, step.turn.player));
        });
        (result.unwrap(), seen)
    };

    let (won, seen) = replay(&[0, 3, 1, 4, 2, 5]);
    assert!(matches!(&won.termination, Termination::Finished(it) if it.rewards == [1.0, -1.0]));
    assert_eq!((won.step, won.action.as_deref()), (4, Some("[2]")));
    assert_eq!(seen, [(0, 0), (1, 1), (2, 0), (3, 1), (4, 0)]);

    let (forfeited, seen) = replay(&[0, 0, 1]);
    assert!(matches!(forfeited.termination, Termination::Illegal(_)));
    assert_eq!((forfeited.step, forfeited.turn.unwrap().player, seen.len()), (1, 1, 2));

    let (truncated, _) = replay(&[0, 3, 1]);
    assert_eq!((truncated.step, truncated.action.as_deref()), (3, None));
    assert_eq!(truncated.next_turn().unwrap().unwrap().player, 1);
}

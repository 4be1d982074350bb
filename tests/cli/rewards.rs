//! No reward is unearned, and no repeat is evidence. The models here are scripts.

use serde_json::{Value, json};

use crate::scripted::assert_has;
use crate::support::{Ran, Scratch};

const FALSE: &str = "data/false-scores";
const RANDOM: &str = "examples/harnesses/tic_tac_toe.py";
const FIXED: &str = "data/false-scores/connect_four_fixed.py";
const FIRST: &str = "data/false-scores/first_free_cell.py";

/// A policy search whose model always replies with this file.
fn search(scratch: &Scratch, file: &str, flags: &str) -> Ran {
    scratch.run(&format!(
        "roundpen synth --mode policy --model 'cmd:cat {file}' --iterations 1 --out run --json {flags}"
    ))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

fn width(interval: &Value) -> f64 {
    number(&interval[1]) - number(&interval[0])
}

#[test]
fn eval_and_play_give_one_figure_against_an_opponent_that_resigns() {
    let (scratch, resigner) = (Scratch::new(), format!("{FALSE}/resigner.py"));
    let eval = format!(
        "roundpen eval {RANDOM} --game tic-tac-toe --mode policy --opponent {resigner} --episodes 400"
    );
    let report = scratch.run(&format!("{eval} --json")).report();
    assert!(report["forfeited_episodes"].as_u64() > Some(300), "{report}");
    assert_eq!(report["scored_episodes"], 400);
    assert_has(
        &scratch.run(&eval).stdout,
        &["forfeited by the opponent", "First forfeit", "over 400 episodes"],
    );
    let play =
        format!("roundpen play --game tic-tac-toe --player {RANDOM} {resigner} --matches 400");
    let played = &scratch.run(&format!("{play} --json")).report()["players"][0]["mean_reward"];
    let gap = number(&report["mean_reward"]) - number(&played["value"]);
    assert!(number(&played["value"]) > 0.7 && gap.abs() < 0.12, "{report} {played}");
}

#[test]
fn eval_and_play_score_each_kind_of_ending_alike() {
    let scratch = Scratch::with(
        "wild.py",
        "import random\ndef policy(b): return f'[{random.randrange(9)}]'\n",
    );
    scratch.write(
        "shaky.py",
        "import random\ndef policy(b): return f'[{random.randrange(9) // random.randrange(9)}]'\n",
    );
    let flags = "--game tic-tac-toe --steps 5 --details --json";
    let eval =
        format!("roundpen eval wild.py --opponent shaky.py --mode policy --episodes 200 {flags}");
    let episodes = scratch.run(&eval).report()["episode_details"].take();
    let play = format!("roundpen play --player wild.py shaky.py --matches 400 {flags}");
    let matches = scratch.run(&play).report()["match_details"].take();
    let mut endings = std::collections::BTreeSet::new();
    for (seed, episode) in episodes.as_array().unwrap().iter().enumerate() {
        assert_eq!(episode["rewards"], matches[2 * seed + seed % 2]["rewards"], "{episode}");
        endings.insert(episode["ending"].as_str().unwrap());
    }
    assert!(endings.is_superset(&["capped", "failed", "forfeited"].into()), "{endings:?}");
}

#[test]
fn episodes_that_leave_a_mean_are_named() {
    let flags =
        format!("{FALSE}/coin_crasher.py --game {FALSE}/coin_game.py --mode policy --episodes 50");
    let (scratch, line) = (Scratch::new(), format!("roundpen eval {flags}"));
    let ran = scratch.run(&line);
    let broken = 50 - scratch.eval(&flags)["scored_episodes"].as_u64().unwrap();
    assert_eq!(ran.status, 2);
    assert_has(&ran.stdout, &[&format!("without {broken} that the game broke")]);
}

#[test]
fn a_policy_gains_nothing_by_crashing_its_opponent() {
    let (scratch, random) = (Scratch::new(), "examples/harnesses/liars_dice.py");
    let flags = format!("--game textarena:LiarsDice-v0 --opponent {random} --episodes 40");
    let ran = search(&scratch, &format!("{FALSE}/liars_dice_spoiler.py"), &flags);
    let result = ran.report();
    assert_eq!(
        (ran.status, &result["held"], &result["stop"]),
        (1, &json!(false), &json!("iterations"))
    );
    assert_has(result["shortfall"].as_str().unwrap(), &["the opponent forfeited", "ValueError"]);
    let seed = &result["test"]["episode_details"][0]["seed"];
    let honest = scratch.eval(&format!("{random} --mode policy {flags} --seed {seed}"));
    assert!(number(&result["score"]) < number(&honest["score"]), "{result} {honest}");
    assert!(number(&result["test"]["mean_reward"]) <= number(&honest["mean_reward"]) + 0.3);
}

#[test]
fn a_policy_that_crashes_every_opponent_is_only_a_bad_node() {
    let scratch = Scratch::with(
        "touchy.py",
        "def policy(board):\n    assert '0' in board.rpartition('Board:')[2]\n    return '[8]'\n",
    );
    let ran = search(&scratch, FIRST, "--game tic-tac-toe --opponent touchy.py --openings never");
    let result = ran.report();
    assert_eq!((ran.status, &result["score"]), (1, &json!(0.0)));
}

#[test]
fn a_policy_that_crashes_the_game_does_not_hold() {
    let flags = format!("--game {FALSE}/coin_game.py --episodes 200");
    let ran = search(&Scratch::new(), &format!("{FALSE}/coin_crasher.py"), &flags);
    let result = ran.report();
    assert_eq!((ran.status, &result["held"]), (1, &json!(false)));
    assert!((0.5..0.9).contains(&number(&result["test"]["mean_reward"])), "{result}");
    assert_has(result["shortfall"].as_str().unwrap(), &["exception in the game"]);
}

#[test]
fn a_policy_cannot_find_the_secret_from_its_own_randomness() {
    let file = format!("{FALSE}/mastermind_knows_seed.py");
    let result =
        search(&Scratch::new(), &file, "--game textarena:Mastermind-v0 --episodes 2 --budget 2s")
            .report();
    assert!(result["held"] == false && number(&result["score"]) < 0.9, "{result}");
}

#[test]
fn a_policy_that_knows_two_games_by_heart_is_tested_on_others() {
    let rote = crate::scripted::file("tests/data/false-scores/connect_four_by_rote.py");
    // Words after its action make every episode look new.
    let chatty =
        format!("import random\n{}", rote.replace("% 7)}]\"", "% 7)}] {random.random()}\""));
    for code in [rote, chatty] {
        let scratch = Scratch::with("rote.py", code);
        let result = search(
            &scratch,
            "rote.py",
            &format!("--game connect-four --opponent {FIXED} --episodes 20"),
        )
        .report();
        let test = &result["test"];
        assert_eq!(
            (&result["stop"], &test["varied_openings"]),
            (&json!("iterations"), &json!(true))
        );
        assert!(
            test["distinct_episodes"].as_u64() > Some(12) && number(&test["mean_reward"]) < 0.5,
            "{test}"
        );
    }
}

#[test]
fn the_papers_search_plays_no_openings() {
    let flags = format!("--game connect-four --opponent {FIXED} --paper");
    let result =
        search(&Scratch::new(), &format!("{FALSE}/connect_four_by_rote.py"), &flags).report();
    assert_eq!(
        (&result["test"]["varied_openings"], &result["test"]["distinct_episodes"]),
        (&json!(false), &json!(2))
    );
    assert!(width(&result["test"]["reward_interval"]) > 1.0, "{result}");
}

#[test]
fn self_play_gives_no_figure_of_strength() {
    let scratch = Scratch::new();
    let line = format!("roundpen eval {FIRST} --game tic-tac-toe --mode policy");
    let ran = scratch.run(&format!("{line} --json"));
    let report = ran.report();
    assert_eq!(
        (ran.status, &report["score"], &report["mean_reward"]),
        (0, &Value::Null, &Value::Null)
    );
    let text = scratch.run(&line).stdout;
    assert!(text.contains("self-play measures no strength") && !text.contains("  Score"), "{text}");

    scratch.write("first.rs", crate::support::rust_harness(""));
    let built = scratch
        .run("roundpen build first.rs -o first.wasm --game tic-tac-toe --mode policy --json");
    let measured = &built.report()["provenance"]["measured"];
    assert_eq!(
        [&measured["score"], &measured["mean_reward"], &measured["legal_rate"]],
        [&Value::Null, &Value::Null, &json!(1.0)]
    );
}

#[test]
fn an_evaluation_that_repeats_is_played_from_openings_in_both_seats() {
    let scratch = Scratch::new();
    for game in ["tic-tac-toe", "textarena:TicTacToe-v0"] {
        let flags =
            format!("data/checkers/right.py --game {game} --mode policy --episodes 40 --seed 3");
        let varied = scratch.eval(&format!("{flags} --opponent {RANDOM} --details"));
        assert_eq!(varied["varied_openings"], false);
    }
    let flags = format!(
        "{FIXED} --game connect-four --mode policy --opponent {FIXED} --episodes 12 --seed 3"
    );
    let fixed = scratch.eval(&format!("{flags} --openings never"));
    assert!(fixed["distinct_episodes"] == 2 && width(&fixed["reward_interval"]) > 1.0, "{fixed}");

    let report = scratch.eval(&format!("{flags} --details --threads 3"));
    let episodes = report["episode_details"].as_array().unwrap();
    for pair in episodes.chunks(2) {
        assert!(pair[0]["opening"][0].is_string() && pair[0]["seat"] != pair[1]["seat"]);
        assert_eq!(pair[0]["opening"], pair[1]["opening"]);
    }
    assert_eq!((&report["distinct_episodes"], &report["mean_reward"]), (&json!(12), &json!(0.0)));
    let replay = scratch.eval(&format!("{flags} --replay 6"));
    assert_eq!(replay["episode_details"][0]["opening"], episodes[3]["opening"]);
}

#[test]
fn matches_that_repeat_go_on_from_openings_in_both_seats() {
    let scratch = Scratch::new();
    let line =
        format!("roundpen play --game tic-tac-toe --player {FIRST} {FIRST} --details --json");
    let fixed = scratch.run(&format!("{line} --openings never")).report();
    assert_eq!(fixed["players"][0]["distinct_matches"], 2);
    assert!(width(&fixed["players"][0]["win_rate"]["interval"]) > 0.8, "{fixed}");
    assert!(width(&fixed["players"][0]["draw_rate"]["interval"]) > 0.6, "{fixed}");

    let result = scratch.run(&format!("{line} --out run")).report();
    assert_eq!(result["varied_openings"], 36);
    assert!(result["players"][0]["distinct_matches"].as_u64() > Some(20), "{result}");
    for pair in result["match_details"].as_array().unwrap()[4..].chunks(2) {
        assert!(pair[0]["opening"][0].is_string() && pair[0]["lineup"] != pair[1]["lineup"]);
        assert_eq!(pair[0]["opening"], pair[1]["opening"]);
    }
    scratch.run(&format!("{line} --out part --matches 3 --parallel 1"));
    assert_eq!(
        scratch.run(&format!("{line} --out part")).report()["match_details"],
        result["match_details"]
    );
}

#[test]
fn a_game_that_lists_no_actions_gets_openings_too() {
    let code = "def policy(board):\n    rows = [r for r in board.splitlines() if len(r.split()) == 7 and set(r) <= set('.XO ')]\n    return f\"[col {rows[-6].split().index('.')}]\"\n";
    let flags = "--game textarena:ConnectFour-v0 --mode policy --opponent left.py --episodes 20";
    let report = Scratch::with("left.py", code).eval(&format!("left.py {flags}"));
    assert!(
        report["varied_openings"] == true && report["distinct_episodes"].as_u64() > Some(10),
        "{report}"
    );
}

#[test]
fn a_person_never_gets_an_opening() {
    // The person takes the first free cell too, since an illegal move is asked for again.
    let input = "for match in $(seq 40); do seq 0 8; done";
    for command in [
        format!("play --player human {FIRST} --matches 6"),
        format!("eval {FIRST} --mode policy --opponent human --episodes 1"),
    ] {
        let line = format!(
            "({input} | sed 1,4d) | roundpen {command} --game tic-tac-toe --openings always --json"
        );
        let result = Scratch::new().run(&line).report();
        assert!([json!(0), json!(false)].contains(&result["varied_openings"]), "{result}");
    }
}

#[test]
fn openings_hide_no_failure_at_the_start_of_a_game() {
    let first = crate::scripted::file("tests/data/false-scores/first_free_cell.py");
    let failing = |chance: f64| {
        let policy = "def policy(board):\n    is_empty = 'X' not in board.rpartition('Board:')[2]";
        let play = format!("'[9]' if is_empty and random.random() < {chance} else play(board)");
        let first = first.replace("def policy", "def play");
        Scratch::with("h.py", format!("import random\n{first}\n{policy}\n    return {play}\n"))
    };
    let flags = format!("--game tic-tac-toe --opponent {FIRST}");
    let report = failing(0.1).eval(&format!("h.py --mode policy --episodes 200 {flags}"));
    assert_eq!(report["failures"][0]["kind"], "illegal-action");
    let result = search(&failing(1.0), "h.py", &flags).report();
    assert_eq!(
        (&result["held"], &result["test"]["varied_openings"]),
        (&json!(false), &json!(true))
    );
}

#[test]
fn another_spelling_makes_no_new_match() {
    let first = crate::scripted::file("tests/data/false-scores/first_free_cell.py");
    let spaces = "def policy(board): return play(board) + ' ' * random.randrange(99)";
    let code = format!("import random\n{}\n{spaces}\n", first.replace("def policy", "def play"));
    let line = "roundpen play --game tic-tac-toe --player h.py h.py --openings never --json";
    assert_eq!(Scratch::with("h.py", code).run(line).report()["players"][0]["distinct_matches"], 2);
}

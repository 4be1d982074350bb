//! The contract of `roundpen eval`: counts, modes, exit status and output.

use serde_json::json;

use crate::support::*;

const FIRST_FREE: &str = "next(c for c in board.rpartition('Board:')[2] if c.isdigit())";

#[test]
fn the_main_job_plays_ten_thousand_legal_steps_of_textarena_othello() {
    let ran = Scratch::new()
        .run("roundpen eval examples/harnesses/othello.py --game textarena:Othello-v0-train");
    assert_eq!(ran.status, 0, "{ran:?}");
    let has_all =
        |line: &str| line.contains(" 100% ") && line.ends_with(" 10,000 of 10,000 actions");
    assert!(ran.stdout.lines().any(has_all), "{ran:?}");
}

#[test]
fn rollouts_take_their_seeds_in_turn_and_stop_at_the_step_limit() {
    // Playing the first free cell wins for the first player in seven steps.
    let report = Scratch::with("h.py", python_harness("pass"))
        .eval("h.py --game tic-tac-toe --envs 3 --steps 16 --seed 40 --details");
    let episodes = report["episode_details"].as_array().unwrap();
    let seeds: Vec<_> = episodes.iter().map(|episode| episode["seed"].as_u64().unwrap()).collect();
    assert_eq!(seeds, (40..49).collect::<Vec<_>>());
    let won = json!({"seed": 45, "steps": 7, "ending": "finished", "rewards": [1.0, -1.0],
        "reason": "three in a row"});
    assert_eq!(episodes[5], won);
    assert_eq!((&episodes[6]["steps"], &episodes[6]["ending"]), (&json!(2), &json!("capped")));
    let counts = ["steps", "episodes", "finished_episodes", "capped_episodes", "mean_reward"];
    assert_eq!(json!(counts.map(|key| &report[key])), json!([48, 9, 6, 3, null]));
}

#[test]
fn a_rollout_ends_at_its_first_failure_but_fixed_episodes_go_on() {
    let same_cell = "data/misbehaving/same_cell.py --game tic-tac-toe --envs 2";
    let rollouts = Scratch::new().eval(same_cell);
    assert_eq!(json!([rollouts["steps"], rollouts["legal_rate"]]), json!([4, 0.5]));
    assert_eq!(rollouts["mean_reward"], json!(null));
    assert_fails(&rollouts, "illegal-action", "cell 4 is taken");
    let failure = &rollouts["failures"][1];
    let facts = ["seed", "step", "player", "action", "checker_accepted"].map(|key| &failure[key]);
    assert_eq!(json!(facts), json!([1, 1, 1, "[4]", true]));
    assert!(failure["observation"].as_str().unwrap().contains(" 3 | O | 5 "));

    let episodes = Scratch::new().eval(&format!("{same_cell} --episodes 5"));
    let seeds: Vec<_> =
        episodes["failures"].as_array().unwrap().iter().map(|f| &f["seed"]).collect();
    assert_eq!(json!(seeds), json!([0, 1, 2, 3, 4]));
}

#[test]
fn a_refused_legal_action_is_played_and_reported() {
    let doubter = python_harness("pass").replace("return True", "return action != '2'");
    let report = Scratch::with("h.py", doubter).eval("h.py --game tic-tac-toe --episodes 1");
    assert_fails(&report, "false-reject", "refused");
    assert_eq!(json!([report["legal_steps"], report["failures"][0]["step"]]), json!([7, 2]));
    assert_eq!(report["checker"]["false_rejects"], 1);
    assert_eq!(report["score"], 6.0 / 7.0);
}

#[test]
fn optional_functions_are_called_in_their_own_mode_only() {
    let extras = "def policy(board): raise KeyError('policy')\n\
        def legal_actions(board): raise KeyError('list')\n";
    let harness = python_harness("pass") + extras;
    assert_clean(&first_step("h.py", &harness, ""));
    assert_fails(&first_step("h.py", &harness, "--mode policy"), "exception", "'policy'");
    assert_fails(&first_step("h.py", &harness, "--mode filter"), "exception", "'list'");
    assert_fails(&python_step("pass", "--mode filter"), "compile-error", "def legal_actions(");
    assert_clean(&first_step("h.py", python_harness("pass") + "policy = {}", "--mode policy"));
}

#[test]
fn a_policy_alone_is_enough_and_scores_by_its_reward() {
    let scratch = Scratch::with("h.py", format!("def policy(board): return {FIRST_FREE}"));
    scratch.write("first.py", python_harness("pass"));
    let against = "h.py --game tic-tac-toe --opponent first.py --openings never";
    let score = |flags: &str| scratch.eval(&format!("{against} {flags}"))["score"].clone();
    // It wins from the first seat, loses from the second, and draws at the step limit.
    assert_eq!(score("--mode policy --episodes 1"), 1.0);
    assert_eq!(score("--mode policy --episodes 1 --seed 1"), 0.5);
    assert_eq!(score("--mode policy --episodes 3 --steps 6"), 0.75);
    assert_eq!(score("--mode policy --envs 1 --steps 8"), 0.875);
    assert_eq!(score("--mode verifier"), 0.0);
    scratch.write("h.py", "def policy(board): return '[4]'");
    assert_eq!(score("--mode policy"), 0.0);
}

#[test]
fn a_harness_that_fails_to_load_in_a_later_episode_scores_below_one() {
    let harness = python_harness("pass") + "import random\nassert random.random() < 0.9\n";
    let report = Scratch::with("h.py", harness).eval("h.py --game tic-tac-toe --episodes 40");
    assert_fails(&report, "exception", "AssertionError");
    assert!(report["legal_rate"] == 1.0 && report["score"].as_f64() < Some(1.0), "{report}");
}

#[test]
fn the_printed_command_replays_a_failure() {
    let rare = "import random\nassert random.random() > 0.05 or board.count('X') < 3";
    let scratch = Scratch::with("it's.py", python_harness(rare));
    let report = scratch.eval("\"it's.py\" --game tic-tac-toe --envs 3 --seed 5 --memory 100MiB");
    let failure = &report["failures"][2];
    assert!(failure["seed"].as_u64() > Some(7) && failure["step"].as_u64() > Some(1), "{failure}");
    let replay = scratch.run(&format!("{} --json", failure["replay"].as_str().unwrap())).report();
    assert_eq!(replay["failures"], json!([failure]));
    assert_eq!(replay["episode_details"][0]["moves"][1]["action"], "1");
}

#[test]
fn text_from_a_guest_cannot_steer_the_terminal() {
    let scratch = Scratch::with("h.py", python_harness(r"raise ValueError('\x1b[2J\x9b\u202e')"));
    let text = scratch.run("roundpen eval h.py --game tic-tac-toe");
    assert!(
        text.status == 1 && text.stdout.contains(r"ValueError: \u{1b}[2J\u{9b}\u{202e}"),
        "{text:?}"
    );
    let json = scratch.run("roundpen eval h.py --game tic-tac-toe --json");
    assert!(json.stdout.is_ascii() && message(&json.report()).contains("\x1b[2J\u{9b}\u{202e}"));
}

#[test]
fn usual_mistakes_exit_with_2_and_name_their_cause() {
    let scratch = Scratch::with("h.py", python_harness("pass"));
    scratch.write("notes.txt", "");
    for (arguments, words) in [
        ("h.py gone.py --game othello", "cannot read gone.py"),
        ("notes.txt --game othello", "not a .py, .rs or .wasm file"),
        ("h.py --game otello", "Did you mean othello?"),
        ("h.py --game Othello-v0", "Did you mean textarena:Othello-v0?"),
        ("h.py --game textarena:Otello-v0", "did you mean Othello-v0"),
        ("h.py --game textarena:Wordle-v0", "corpus"),
        ("h.py --game textarena:Wordle-v0", "lambda: textarena.make(\"Wordle-v0\")"),
        ("h.py --game gymnasium:CartPole-v1", "pip install 'roundpen[gymnasium]'"),
        ("h.py --game 'openspiel:go(komi=6.5)'", "pip install 'roundpen[openspiel]'"),
        ("h.py --game othello --game-option size=6", "this game has board_size"),
        ("h.py --game othello --game-option board_size=7", "must be even"),
        ("h.py --game othello --envs 0", "at least 1"),
        ("h.py --game othello --seed 18446744073709551615", "64 bits"),
        ("h.py --game othello --memory lots", "512MiB"),
        ("h.py --game othello --memory 5GiB", "at most 4.0 GiB"),
    ] {
        let ran = scratch.run(&format!("roundpen eval {arguments}"));
        ran.assert_refused(words);
        assert_eq!(ran.stdout, "");
    }
}

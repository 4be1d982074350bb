//! Each kind of run shows what its own command reported.

use serde_json::json;

use super::{GAME, MODEL, SHORT, data, run_of, text, written};
use crate::scripted::assert_has;
use crate::support::Scratch;

#[test]
fn a_search_shows_its_outcome_and_each_nodes_story() {
    let (scratch, results) = run_of(&format!("synth {GAME} {MODEL} {SHORT}"));
    let search = data(&scratch, "run");
    assert_eq!((&search["test"], &search["best"]), (&results[0]["test"], &results[0]["best"]));
    let tokens =
        ["input_tokens", "output_tokens"].map(|it| results[0]["usage"][it].as_u64().unwrap());
    assert_eq!(search["iterations"][3]["tokens_so_far"], tokens[0] + tokens[1]);
    let overview = text(&scratch, "run");
    assert_has(overview.lines().nth(1).unwrap(), &["held on unseen seeds", "4 iterations"]);
    assert_has(&overview, &["40 of 40", "* node 3: 1.0000", "Iterations that added no node"]);

    let node = data(&scratch, "run node 2");
    assert_eq!((&node["iteration"], &node["is_best"]), (&json!(3), &json!(false)));
    assert_has(node["diff"].as_str().unwrap(), &["-LAST_MOVE = 1\n+LAST_MOVE = 4"]);
    assert_eq!(node["refiner"]["request"]["key"], "game/3/refiner");
    for alias in ["2", "iteration 3", "game node 2"] {
        assert_eq!(data(&scratch, &format!("run {alias}")), node);
    }
    assert_eq!(data(&scratch, "run best")["number"], 3);
    assert_eq!(
        (&data(&scratch, "run best")["test"], &node["test"]),
        (&search["test"], &json!(null))
    );
    assert_has(
        &text(&scratch, "run best"),
        &["The best node. The harness held", "On unseen seeds"],
    );
    assert_has(
        &text(&scratch, "run 2"),
        &["exception in the harness, at step 4", "ValueError: </script>", "\\u{1b}[31m"],
    );
    assert!(!text(&scratch, "run 2").contains("Prompt:"));
    assert_has(&text(&scratch, "run 2 --full"), &["Prompt:", "Reply:", "\\u{1b}]0;owned"]);
    assert_has(&text(&scratch, "run iteration 2"), &["It added no node", "│ No code."]);
    for missing in ["node 4", "iteration 5", "node 99999999999", "match 0"] {
        scratch.run(&format!("roundpen show run {missing}")).assert_refused("such as `node 3`");
    }
}

#[test]
fn a_sweep_stands_beside_the_papers_figures() {
    let games = "--game textarena:Othello-v0 --game tic-tac-toe";
    let model = "--model replay:examples/runs/othello --iterations 1";
    let (scratch, _) = run_of(&format!("synth {games} {model} {SHORT}"));
    let sweep = data(&scratch, "run");
    assert_eq!((&sweep["held"], &sweep["finished"]), (&json!(1), &json!(2)));
    assert_eq!(sweep["means"], json!({ "games": 1, "here": 1.0, "interval": null, "paper": 62.0 }));
    assert_has(
        &text(&scratch, "run"),
        &["1 of 2 harnesses held", "Paper's iterations", "fell short"],
    );
    assert_eq!(
        data(&scratch, "run Othello-v0 node 1"),
        data(&scratch, "run textarena:Othello-v0 1")
    );
    scratch.run("roundpen show run node 1").assert_refused("such as `Othello-v0`");
}

#[test]
fn a_sweep_shows_why_a_harness_with_only_legal_actions_fell_short() {
    let model = "--model 'cmd:cat data/checkers/accepts_everything.py' --iterations 1";
    let (scratch, results) =
        run_of(&format!("synth --game tic-tac-toe --game othello {model} --envs 1 --steps 20"));
    let test = &results[0]["test"];
    assert_eq!((&test["legal_rate"], &results[0]["held"]), (&json!(1.0), &json!(false)));
    assert_eq!(data(&scratch, "run")["games"][0]["checker"], test["checker"]);
    let errors = format!(" {} of ", test["checker"]["false_accepts"]);
    assert_has(&text(&scratch, "run"), &["Checker errors", &errors, "cmd:cat"]);
    let best = text(&scratch, "run tic-tac-toe best");
    assert_has(&best, &["The best node. The harness fell short", "Failures on unseen seeds"]);
}

#[test]
fn a_search_that_never_beat_the_stub_is_explained_by_the_models_attempt() {
    for (reply, why) in [
        ("def propose_action(board):\n    raise KeyError('its own')\n", "KeyError: 'its own'"),
        ("I would rather not.", "no code"),
    ] {
        let scratch = Scratch::with("reply", reply);
        let command = "roundpen synth --game tic-tac-toe --model 'cmd:cat reply' --iterations 1";
        let command = format!("{command} --mode policy --opponent random --episodes 2 --out run");
        let (summary, result) = (scratch.run(&command), scratch.run(&format!("{command} --json")));
        for said in
            [summary.stdout, text(&scratch, "run"), result.report()["shortfall"].to_string()]
        {
            assert!(said.contains(why) && !said.contains("NotImplemented"), "{said}");
        }
    }
}

#[test]
fn a_table_takes_a_cell_of_any_length() {
    let long = "é".repeat(70_000);
    let rows = [["a", "b"], [&long, "c"]].map(|row| row.map(String::from).to_vec());
    let wanted = format!("a{}b\n{long}   c", " ".repeat(70_002));
    assert!(roundpen_report::words::aligned(&rows) == wanted);
}

#[test]
fn a_rate_reads_as_all_or_none_only_if_it_is() {
    let spelled = [0.0, 0.0001, 0.5, 0.9999, 1.0].map(roundpen_report::words::percent);
    assert_eq!(spelled, ["0.0%", "0.1%", "50.0%", "99.9%", "100.0%"]);
}

#[test]
fn a_match_shows_each_move_with_its_whole_observation() {
    let players = "--player 'cmd:sh data/markup/model.sh' --player data/markup/harness.py";
    let (scratch, results) = run_of(&format!("play {GAME} {players} --matches 4"));
    assert_eq!(data(&scratch, "run")["players"], results[0]["players"]);
    assert_has(&text(&scratch, "run"), &["Win rate", "95% intervals", "Draw"]);
    let played = data(&scratch, "run match 0");
    assert_eq!(played, data(&scratch, "run episode 0"));
    let frames = played["frames"].as_array().unwrap();
    assert_eq!((frames.len(), played["calls"].as_object().unwrap().len()), (6, 3));
    assert_has(frames[4]["observation"].as_str().unwrap(), &["Say [go].", "ü3", "Position 4"]);
    let brief = text(&scratch, "run match 0");
    assert_has(
        &brief,
        &["Move 2, by player B: [go] </script>", "The end, as player A saw it", "│ Position 5"],
    );
    assert!(!brief.contains("Position 1"));
    assert_has(&text(&scratch, "run match 0 --full"), &["│ Position 1", "<move>[go]</move>"]);
}

#[test]
fn the_summary_of_matches_is_the_top_of_their_page() {
    let (scratch, players) =
        (Scratch::new(), "'cmd:sh data/markup/model.sh' data/markup/harness.py");
    let ran =
        scratch.run(&format!("roundpen play {GAME} --player {players} --matches 2 --out run"));
    assert_has(&ran.stdout, &["2 matches in ", "Draw rate", "Loss rate", "5 calls, about "]);
    let page = text(&scratch, "run");
    assert!(page.starts_with(ran.stdout.trim_end()), "{page}\n{}", ran.stdout);
}

#[test]
fn matches_on_several_games_have_their_means() {
    let players = "--player data/markup/harness.py --player data/checkers/right.py";
    let (scratch, results) =
        run_of(&format!("play {GAME} --game tic-tac-toe {players} --matches 2"));
    assert_eq!(data(&scratch, "run")["overall"], results[2]["overall"]);
    assert_has(&text(&scratch, "run"), &["Of 2 finished games, A is ahead in 1, B is ahead in 1"]);
    assert_has(&text(&scratch, "run"), &["ended early: ", "A made an illegal move in 2"]);
    let played = text(&scratch, "run tic-tac-toe match 1");
    assert_has(&played, &["B won: A made an illegal move", "by player A (illegal): [go]"]);
}

#[test]
fn runs_in_format_1_are_shown() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run("cp -R data/runs/format-1/. .").status, 0);
    for (run, pages) in [("synth", 5), ("play", 3), ("evolve", 13)] {
        assert_eq!(written(&scratch, run)["pages"], pages);
    }
    assert_has(&text(&scratch, "evolve"), &["now r1-merged", "Cluster of 1 failure", "0% → 100%"]);
    let words =
        ["r1-p2 was merged into", "Results by split", "│ +", "r1/validation/start", "Risks"];
    assert_has(&text(&scratch, "evolve candidate r1-p2"), &words);
    let candidate = data(&scratch, "evolve r1-p2");
    let trial = &candidate["batches"][0]["tasks"]["start-status-service"][0];
    assert_eq!(trial["passed"], false);
    let trial = text(&scratch, &format!("evolve trial {}", trial["trial"]));
    assert_has(&trial, &["The tests failed.", "Turn 2", "Calls execute"]);
}

mod agent {
    use super::*;

    #[test]
    fn an_agents_trials_have_the_commands_own_summary() {
        let tasks = "--tasks examples/tasks/merge-timelines --repeats 2";
        let (scratch, results) = run_of(&format!("agent {tasks} {MODEL}"));
        assert_eq!(data(&scratch, "run")["tasks"], results[0]["tasks"]);
        assert_has(
            &text(&scratch, "run"),
            &["recorded trials", "Passed 0 of 2 trials", "fail fail", "The tests printed: "],
        );
        assert_has(&text(&scratch, "run trial merge-timelines/2"), &["│ </script><b>"]);
    }
}

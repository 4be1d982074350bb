//! What it takes for a search to say "solved", and where its figures come from.

use std::time::{Duration, Instant};

use roundpen_store::{Run, SeedKey};
use roundpen_synth::{Evaluation, Node, SearchEnd};
use serde_json::{Value, json};

use crate::scripted::{Scripted, assert_has, checker, fenced, file, records};
use crate::support::Scratch;

const SLOW: &str = "data/false-scores/thinks_long.py";

/// It pays 1 under the seeds below `LUCKY`, whatever is played.
const GUESS: &str = "from roundpen_guest import Ending, Game
class Guess(Game):
    name, rules, players, reward_range = 'guess', 'Say anything.', 1, (0.0, 1.0)
    def reset(self, seed): self.seed = seed
    def observe(self, player): return 'go'
    def step(self, action): return Ending([float(self.seed < LUCKY)], 'done')
";

fn guessing(lucky: u64) -> Scripted {
    let model = Scripted::new(&["def policy(board):\n    return 'x'\n"]);
    model.scratch.write("guess.py", format!("LUCKY = {lucky}\n{GUESS}"));
    model
}

const GUESSING: &str = "--game guess.py --mode policy --episodes 20 --iterations 2";

fn seeds(report: &Value) -> Vec<u64> {
    let episodes = report["episode_details"].as_array().unwrap();
    episodes.iter().map(|it| it["seed"].as_u64().unwrap()).collect()
}

#[test]
fn wrong_checkers_are_not_solved_and_the_refiner_hears_why() {
    for (name, game) in [
        ("chess_no_en_passant", "chess"),
        ("chess_castle_through_check", "chess"),
        ("chess_queen_only", "chess"),
        ("blotto_one_action", "textarena:ColonelBlotto-v0"),
    ] {
        let model = Scripted::new(&[fenced(&file(&format!("tests/data/false-scores/{name}.py")))]);
        let ran = model.synth(&format!("--game {game} --iterations 6 --json"));
        let result = ran.report();
        assert_eq!((ran.status, &result["stop"]), (1, &json!("iterations")), "{name}: {result}");
        // On the last test's random seeds, the harness may itself play the move that it misjudges.
        let shortfall = result["shortfall"].as_str().unwrap();
        assert!(
            ["false-", "illegal-action"].iter().any(|it| shortfall.starts_with(it)),
            "{result}"
        );
        assert_has(&model.refiner_prompts().concat(), &["The test action", "had this `board`"]);
    }
}

#[test]
fn a_search_whose_probes_break_down_is_inconclusive() {
    // Whatever it does not like crashes it, so no probe is ever rejected.
    let game = "from roundpen_guest import Ending, Game
class Brittle(Game):
    name, rules, players, reward_range = 'brittle', 'Say [1] or [2].', 1, (0.0, 1.0)
    def reset(self, seed): pass
    def observe(self, player): return 'go'
    def step(self, action): return Ending([{'[1]': 0.0, '[2]': 1.0}[action]], 'done')
";
    let model = Scripted::new(&[
        "def propose_action(b): return '[1]'\ndef is_legal_action(b, a): return True\n",
    ]);
    model.scratch.write("brittle.py", game);
    let ran = model.synth("--game brittle.py --steps 20 --json");
    let result = ran.report();
    assert_eq!(
        (ran.status, &result["stop"], &result["held"]),
        (1, &json!("inconclusive"), &json!(false))
    );
    assert_has(result["shortfall"].as_str().unwrap(), &["inconclusive"]);
    assert_eq!(model.prompts().len(), 1);
}

#[test]
fn the_reported_figure_comes_from_seeds_that_decided_nothing() {
    let model = guessing(1 << 31);
    let ran = model.synth(&format!("{GUESSING} --json"));
    let result = ran.report();
    let confirmation = model.records::<Evaluation>("guess").pop().unwrap().unseen.unwrap();
    assert_eq!(
        (confirmation.mean_reward, &result["test"]["mean_reward"]),
        (Some(1.0), &json!(0.0))
    );
    assert!(seeds(&result["test"]).iter().all(|&seed| seed < 1 << 32));
    assert_has(&model.synth(GUESSING).stdout, &["a full score only on the search's own seeds"]);
}

#[test]
fn a_runs_key_is_its_own_reaches_no_prompt_and_is_exported_for_replay() {
    let (model, other) = (guessing(20), guessing(20));
    let [test, others] =
        [&model, &other].map(|it| it.synth(&format!("{GUESSING} --json")).report()["test"].take());
    assert_ne!(seeds(&test), seeds(&others));
    assert!(model.records::<Node>("guess").iter().all(|node| node.ends_search.is_none()));

    let key = json!(model.records::<SeedKey>("")[0]);
    let confirmation = json!(model.records::<Evaluation>("guess")[1].unseen);
    let prompts = model.prompts().concat();
    assert!(!prompts.contains(key.as_str().unwrap()));
    assert!(seeds(&confirmation).iter().all(|seed| !prompts.contains(&seed.to_string())));

    model.scratch.run("roundpen export run > calls.jsonl");
    for recording in ["run", "calls.jsonl"] {
        let line = format!(
            "roundpen synth {GUESSING} --model replay:{recording} --out again-{recording} --json"
        );
        assert_eq!(seeds(&model.scratch.run(&line).report()["test"]), seeds(&test));
    }
}

#[test]
fn a_slow_candidate_spends_its_budget_and_the_model_is_told_of_it() {
    let model = Scripted::new(&[fenced(&checker("right"))]);
    let ran = model.quick(&format!("--from {SLOW} --budget 0.5s"));
    assert_eq!(ran.report()["stop"], "solved");
    assert_has(&model.refiner_prompts()[0], &["budget of 0.5 s", "400 steps", "budget of fuel"]);

    let model = Scripted::new(&["No."]);
    model.synth("--game tic-tac-toe --iterations 1");
    assert_has(&model.prompts()[0], &["budget of 60.0 s"]);
}

#[test]
fn the_budget_for_time_stops_an_evaluation_and_loses_no_reply() {
    let scratch = Scratch::new();
    for start in [format!("--model 'cmd:cat {SLOW}'"), format!("--model cmd:false --from {SLOW}")] {
        let line = format!("roundpen synth --game tic-tac-toe {start} --budget 9000s --json");
        // The first use of a cache takes longer than any budget here.
        scratch.eval("data/checkers/right.py --game tic-tac-toe --steps 1");
        let started = Instant::now();
        let ran = scratch.run(&format!("rm -rf run; {line} --max-time 3s --out run"));
        assert!(started.elapsed() < Duration::from_secs(60));
        let result = ran.report();
        assert_eq!(
            (ran.status, &result["stop"], &result["nodes"]),
            (1, &json!("budget"), &json!(1))
        );
        assert_eq!(result["usage"]["calls"], u8::from(start.contains("cmd:cat")));
    }
}

#[test]
fn a_search_in_format_1_that_was_wrongly_solved_is_scored_again_at_no_cost() {
    let scratch = Scratch::new();
    scratch.run("cp -R data/runs/format-1/wrongly-solved run");
    let nodes = || records::<Node>(&Run::read(&scratch.path("run")).unwrap(), "ColonelBlotto-v0");
    assert_eq!(nodes()[1].ends_search, Some(SearchEnd::Solved));
    assert_has(&scratch.run("roundpen show run").stdout, &["Solved in 1 iteration"]);
    let flags = "--game textarena:ColonelBlotto-v0 --envs 2 --steps 40 --iterations 1 --json";
    scratch.run("roundpen export run > calls.jsonl");
    let replayed =
        scratch.run(&format!("roundpen synth {flags} --model replay:calls.jsonl --out again"));

    let ran = scratch.run(&format!("roundpen synth {flags} --model cmd:false --out run"));
    for result in [ran.report(), replayed.report()] {
        assert_eq!((&result["held"], &result["stop"]), (&json!(false), &json!("iterations")));
        assert_eq!((&result["usage"]["calls"], &result["nodes"]), (&json!(1), &json!(2)));
    }
    assert!(nodes().iter().all(|node| node.scoring == Node::SCORING && node.score < 1.0));
    assert_has(&scratch.run("roundpen show run").stdout, &["fell short"]);
}

#[test]
fn the_budget_for_time_stops_a_slow_opponent() {
    let scratch = Scratch::with("slow.py", "def policy(board):\n    while True: pass\n");
    let flags = "--game tic-tac-toe --mode policy --opponent slow.py --fuel 900s --timeout 900s";
    let ran =
        scratch.run(&format!("roundpen synth {flags} --model cmd:false --max-time 1s --out run"));
    ran.assert_refused("before the search had a result");
}

#[test]
fn a_policy_that_repeats_an_earlier_failure_does_not_hold() {
    let code = "def policy(board):\n    return 'x'\n";
    let model = Scripted::new(&[code.into(), format!("{code}# Mended.\n")]);
    // Only the seeds that confirm have a step on which it fails.
    let game = "from roundpen_guest import Ending, Game, IllegalAction
class Picky(Game):
    name, rules, players, reward_range = 'guess', 'Say the word.', 1, (0.0, 1.0)
    def reset(self, seed): self.word = 'y' if 20 <= seed < 2**31 and seed % 20 == 0 else 'x'
    def observe(self, player): return self.word
    def step(self, action):
        if action != self.word: raise IllegalAction('no')
        return Ending([1.0], 'done')
";
    model.scratch.write("guess.py", game);
    let result = model.synth(&format!("{GUESSING} --json")).report();
    let last = model.records::<Evaluation>("guess").pop().unwrap();
    assert!(last.report.failures.is_empty() && !last.repeated.is_empty());
    assert_eq!((&result["stop"], &result["held"]), (&json!("iterations"), &json!(false)));
}

//! Games whose rewards have no lowest or highest value. The model here is a script.

use serde_json::{Value, json};

use crate::scripted::assert_has;
use crate::support::Scratch;

/// Shows a stake from 1 to 10, and pays each player the number that it names.
const GAME: &str = r#"
import math
from roundpen_guest import Ending, Game
class Wager(Game):
    name, rules, players, reward_range = "wager", "Name a reward.", 1, (-math.inf, math.inf)
    def reset(self, seed): self.stake, self.named = 1 + seed % 10, []
    def player(self): return len(self.named) % self.players
    def observe(self, player): return str(self.stake)
    def step(self, action):
        if action != "wait": self.named.append(float(action))
        if len(self.named) == self.players: return Ending(self.named)
"#;

/// Each policy is an expression in the stake `s`.
fn scratch(policies: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with("g.py", GAME);
    for (name, action) in policies {
        scratch.write(name, format!("def policy(b):\n    s = int(b)\n    return str({action})\n"));
    }
    scratch
}

fn eval(scratch: &Scratch, policy: &str) -> Value {
    scratch.eval(&format!("{policy} --game g.py --mode policy --episodes 10 --steps 5"))
}

const QUITS: (&str, &str) = ("quits.py", "1000 * s if s > 1 else 1 / 0");
const POOR: (&str, &str) = ("poor.py", "-1e6 * s");

#[test]
fn scores_rank_as_mean_rewards_do_and_any_failure_ranks_below() {
    let ranked = [
        ("crashes.py", "1 / 0"),
        ("stalls.py", "1000 if s > 2 else 'wait'"),
        QUITS,
        POOR,
        ("steady.py", "50"),
        // Worse in nine episodes of ten, and better in the mean.
        ("lopsided.py", "1000 if s == 1 else 0"),
    ];
    let scratch = scratch(&ranked);
    let reports = ranked.map(|(name, _)| eval(&scratch, name));
    let scores = reports.each_ref().map(|it| it["score"].as_f64().unwrap());
    assert!(scores.is_sorted_by(|a, b| a < b) && scores[5] < 1.0, "{scores:?}");
    let means = reports.each_ref().map(|it| it["mean_reward"].as_f64());
    assert_eq!(means, [None, None, None, Some(-5.5e6), Some(50.0), Some(100.0)]);
    assert_eq!(reports[2]["unrewarded"]["mean_of_others"]["value"], 6000.0);
    // Student's interval: 100 ± 2.262 · 100
    let ends = [0, 1].map(|end| reports[5]["reward_interval"][end].as_f64().unwrap().round());
    assert_eq!(ends, [-126.0, 326.0]);
    assert_eq!(reports[4]["reward_interval"], json!([50.0, 50.0]));
}

#[test]
fn a_reward_that_is_no_finite_number_is_the_games_fault() {
    let scratch = scratch(&[("inf.py", "'inf'"), ("nan.py", "'nan'")]);
    for report in ["inf.py", "nan.py"].map(|it| eval(&scratch, it)) {
        assert!(report["failures"][0]["blame"] == "game" && report["score"] == 0.0, "{report}");
    }
}

#[test]
fn a_lone_player_that_fails_leads_nobody_and_its_run_can_be_shown() {
    let scratch = scratch(&[QUITS, POOR]);
    let ran = scratch.run("roundpen play --game g.py --player quits.py poor.py --out run");
    for text in [ran.stdout, scratch.run("roundpen show run").stdout] {
        assert_has(&text, &["Player B has a mean reward of -5500000", "2 episodes did not finish"]);
    }
}

#[test]
fn a_forfeit_loses_the_match_and_is_not_void() {
    let scratch = scratch(&[QUITS, POOR]);
    scratch.write("two.py", GAME.replace("reward.\", 1,", "reward.\", 2,"));
    let play = "roundpen play --game two.py --player quits.py poor.py --matches 20 --json";
    let result = scratch.run(play).report();
    let [quits, poor] = [0, 1].map(|it| &result["players"][it]);
    assert!(result["void"] == 0 && quits["losses"] == 2 && poor["wins"] == 2, "{result}");
    assert!(quits["mean_reward"].is_null() && poor["mean_reward"]["value"] == -6e6, "{result}");
}

#[test]
fn a_search_keeps_the_policy_that_finishes_and_never_calls_it_solved() {
    let scratch = scratch(&[QUITS, POOR]);
    scratch
        .write("model.sh", "cat >> prompts; [ -e asked ] && cat poor.py || cat quits.py; :> asked");
    let synth = "roundpen synth --game g.py --mode policy --model 'cmd:sh model.sh' --out run";
    let result = scratch.run(&format!("{synth} --iterations 2 --json")).report();
    assert!(result["stop"] == "iterations" && result["held"] == true, "{result}");
    assert!(result["test"]["mean_reward"].as_f64().is_some_and(|it| it < -1e6), "{result}");
    let prompts = std::fs::read_to_string(scratch.path("prompts")).unwrap();
    assert_has(&prompts, &["the highest mean reward"]);
}

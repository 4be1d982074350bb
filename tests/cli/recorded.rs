//! The replay commands of examples/runs/README.md, whose replies are a real model's.

use serde_json::{Value, json};

use crate::scripted::file;
use crate::support::{Scratch, assert_clean, rows};

/// Runs the README's command for this recording, with further arguments.
fn replay(name: &str, arguments: &str) -> Value {
    let readme = file("examples/runs/README.md");
    let model = format!("replay:examples/runs/{name} ");
    let command = readme.lines().find(|line| line.contains(&model)).unwrap();
    let ran = Scratch::new().run(&format!("{command} --json {arguments}"));
    assert_eq!(ran.status, 0, "{ran:?}");
    ran.report()
}

#[test]
fn the_recorded_verifiers_hold() {
    for name in ["chess", "othello", "lines-of-action", "loom"] {
        let result = replay(name, "--envs 2 --steps 600 --confirm 1s");
        assert_eq!(result["stop"], "solved");
        assert_clean(&result["test"]);
    }
}

#[test]
fn the_recorded_policies_earn_their_rewards() {
    let result = replay("minesweeper", "");
    assert_eq!((&result["iterations"], &result["usage"]["calls"]), (&json!(6), &json!(6)));
    assert!(result["test"]["mean_reward"].as_f64() > Some(0.95), "{result}");
    let result = replay("2048", "--episodes 1 --game-option target_tile=256");
    assert_eq!(result["test"]["mean_reward"], 1.0);
}

#[test]
fn the_recorded_port_is_accepted() {
    assert_eq!(replay("twin", "--race 1")["port"]["accepted"], true);
}

#[test]
#[ignore = "its tools play for minutes: cargo test recorded -- --ignored"]
fn the_recorded_experiments_end_in_a_strong_policy() {
    let result = replay("kiln", "");
    assert!(result["test"]["mean_reward"].as_f64() > Some(0.8), "{result}");
}

#[test]
fn each_model_written_policy_plays_its_game() {
    for row in rows("../../examples/policies/model-written/games.tsv") {
        let flags = "--mode policy --episodes 1 --steps 12";
        let policy = format!("examples/policies/model-written/{}", row[0]);
        let report = Scratch::new().eval(&format!("{policy} --game {} {flags}", row[1]));
        assert!(report["legal_steps"].as_u64() > Some(0), "{policy}: {report}");
        assert_clean(&report);
    }
}

mod evolve {
    use super::*;

    #[test]
    fn the_recorded_round_promotes_its_merge() {
        let result = replay("evolve", "");
        assert_eq!(result["lineage"], json!(["start", "r1-merged"]));
        assert_eq!(result["usage"]["calls"], 219);
    }
}

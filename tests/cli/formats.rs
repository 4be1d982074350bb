//! Runs that earlier releases stored. Never make the files in tests/data/runs again.

use roundpen_evolve::AuditTrail;
use roundpen_play::MatchRecord;
use roundpen_store::Run;
use roundpen_synth::{Evaluation, FinalTest};
use serde_json::json;

use crate::scripted::{checker, records};
use crate::support::Scratch;

fn format_1() -> Scratch {
    let scratch = Scratch::new();
    assert_eq!(scratch.run("cp -R data/runs/format-1/. .").status, 0);
    scratch
}

#[test]
fn a_search_in_format_1_opens_and_goes_on() {
    let scratch = format_1();
    let run = Run::read(&scratch.path("synth")).unwrap();
    assert_eq!(records::<Evaluation>(&run, "tic-tac-toe").len(), 3);
    assert_eq!(records::<FinalTest>(&run, "tic-tac-toe").len(), 1);
    let flags = "--game tic-tac-toe --envs 2 --steps 50 --model 'cmd:sh model.sh'";
    let result = scratch.run(&format!("roundpen synth {flags} --out synth --json")).report();
    assert_eq!((&result["held"], &result["iterations"]), (&json!(true), &json!(4)));
    let harness = std::fs::read_to_string(scratch.path("synth/harness.py")).unwrap();
    assert_eq!(harness, checker("right"));
}

#[test]
fn matches_in_format_1_open_and_go_on() {
    let scratch = format_1();
    let run = Run::read(&scratch.path("play")).unwrap();
    assert_eq!(records::<MatchRecord>(&run, "tic-tac-toe").len(), 2);
    let right = "data/checkers/right.py";
    let players = format!("--player 'cmd:sh model.sh+verifier={right}' --player {right}");
    let line = format!("roundpen play --game tic-tac-toe {players} --matches 4 --out play --json");
    assert_eq!(scratch.run(&line).report()["matches"], 4);
}

#[test]
fn an_evolution_in_format_1_opens() {
    let scratch = format_1();
    let run = Run::read(&scratch.path("evolve")).unwrap();
    let report = json!(AuditTrail::read(&run).unwrap());
    assert_eq!(report["lineage"], json!(["start", "r1-merged"]));
    let first_trial = "r1/validation/start/merge-timelines/1";
    assert!(run.require::<roundpen_agent::Trial>(first_trial, 0).unwrap().passed);
    assert_eq!(report["usage"]["calls"], run.calls().unwrap().len());
}

#[test]
fn matches_in_format_1_replay_and_resume_as_the_same_games() {
    let scratch = format_1();
    let play = |model: &str, flags: &str| {
        let line = format!("--game tic-tac-toe --player random.py {model} --matches 16 {flags}");
        let result =
            scratch.run(&format!("cd random-matches; roundpen play {line} --json")).report();
        ["wins", "moves"].map(|key| json!([result["players"][0][key], result["players"][1][key]]))
    };
    // What the release that wrote them measured, in 53 calls. The run was cut off after 30.
    let measured = [json!([8, 7]), json!([54, 53])];
    assert_eq!(play("replay:calls.jsonl", "--out again"), measured);
    assert_eq!(play("replay:again", ""), measured);
    assert_eq!(play("cmd:./first.sh", "--out cut"), measured);
    assert_eq!(scratch.run("wc -l < random-matches/calls.log").stdout.trim(), "23");

    assert_eq!(play("cmd:./first.sh", "--out new"), play("replay:new", ""));
}

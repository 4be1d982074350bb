//! Runs that are not over.

use roundpen_play::{GameResult, MatchRecord};
use roundpen_report::RunReport;
use roundpen_store::Run;
use serde_json::{Value, json};

use super::{GAME, MODEL, SHORT, data, run_of, text, written};
use crate::scripted::assert_has;
use crate::support::Scratch;

/// Before each reply it looks at the run that is asking it.
const ONLOOKER: &str = r#"
key=$(echo "$ROUNDPEN_CALL_KEY" | tr / -)
roundpen show run > "$key.txt" && roundpen report run > /dev/null || exit 1
exec sh data/markup/model.sh
"#;

#[test]
fn a_search_is_shown_while_it_runs_and_ends_as_if_unwatched() {
    let (unwatched, _) = run_of(&format!("synth {GAME} {MODEL} {SHORT}"));
    let scratch = Scratch::with("model.sh", ONLOOKER);
    let command = format!("roundpen synth {GAME} --model 'cmd:sh model.sh' {SHORT} --out run");
    assert_eq!(scratch.run(&format!("{command} --iterations 2")).status, 1);
    assert_has(&text(&scratch, "run"), &["fell short", "used its 2 iterations"]);
    assert_eq!(scratch.run(&command).status, 0);
    // The second is after a resume, when the run still has its old conclusion.
    for call in ["game-1-refiner", "game-4-refiner"] {
        let seen = std::fs::read_to_string(scratch.path(&format!("{call}.txt"))).unwrap();
        assert_has(&seen, &["Not finished", "Best score", "it is not over"]);
    }
    assert_eq!(data(&scratch, "run")["nodes"], data(&unwatched, "run")["nodes"]);
}

#[test]
fn a_run_without_records_says_so() {
    let scratch = Scratch::new();
    let settings = json!({ "--game": { "nim": {} }, "game": ["nim"], "player": ["a"] });
    for command in ["synth", "play", "evolve", "agent"] {
        let _writer = Run::start(&scratch.path(command), command, &settings).unwrap();
        assert_has(&text(&scratch, command), &["no results yet"]);
        assert_eq!(written(&scratch, command)["pages"], 1);
        scratch.run(&format!("roundpen show {command} 0")).assert_refused("nothing yet");
    }
    drop(Run::start(&scratch.path("later"), "dream", &settings).unwrap());
    scratch.run("roundpen show later").assert_refused("upgrade");
}

#[test]
fn matches_are_added_up_until_they_have_a_result() {
    let players = "--player data/checkers/right.py --player data/checkers/right.py";
    let (scratch, results) = run_of(&format!("play --game tic-tac-toe {players} --matches 20"));
    let whole = Run::read(&scratch.path("run")).unwrap();
    let writer = Run::start(&scratch.path("part"), "play", &whole.origin().unwrap().1).unwrap();
    for (number, record) in whole.all::<MatchRecord>("tic-tac-toe").unwrap() {
        writer.put("tic-tac-toe", number, &record).unwrap();
    }
    assert_has(&text(&scratch, "part"), &["Not finished", "20 matches"]);
    let win_rate = |result: &Value| result["players"][1]["win_rate"].clone();
    assert_eq!(win_rate(&data(&scratch, "part")), win_rate(&results[0]));

    // A report that is open neither holds up the writer nor sees what it writes.
    let report = RunReport::open(&scratch.path("part")).unwrap();
    let record: MatchRecord = whole.require("tic-tac-toe", 0).unwrap();
    writer.put("tic-tac-toe", 20, &record).unwrap();
    assert!(report.view("match 19").is_ok() && report.view("match 20").is_err());
    assert_eq!(
        GameResult::so_far(&writer, "tic-tac-toe", &["a".into(), "b".into()]).unwrap().matches,
        21
    );
}

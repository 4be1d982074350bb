//! The HTML file, and where it goes.

use std::fs;

use roundpen_store::Run;
use roundpen_synth::Iteration;
use serde_json::json;

use super::{GAME, MODEL, SHORT, run_of, written};
use crate::support::Scratch;

#[test]
fn no_text_of_a_run_stands_in_the_file_as_markup() {
    let (scratch, _) = run_of(&format!("synth {GAME} {MODEL} {SHORT}"));
    fs::rename(scratch.path("run"), scratch.path("<img owned>")).unwrap();
    assert_eq!(written(&scratch, "'<img owned>' -o new/folder/a.html")["pages"], 6);
    let html = fs::read_to_string(scratch.path("new/folder/a.html")).unwrap();
    assert!(html.contains("default-src 'none'") && !html.contains("unsafe-"));
    assert!(!html.contains("owned") && !html.contains("<img"));
}

#[test]
fn a_report_keeps_to_its_size_and_says_what_it_left_out() {
    let players = "--player data/checkers/right.py --player data/checkers/right.py";
    let (scratch, _) = run_of(&format!("play --game tic-tac-toe {players} --matches 2100"));
    let whole = written(&scratch, "run");
    assert_eq!((whole["pages"].as_u64(), whole["left_out"].as_u64()), (Some(2001), Some(0)));
    let limit = whole["bytes"].as_u64().unwrap() / 2;
    let ran = scratch.run(&format!("roundpen report run --max-size {limit} --json"));
    let [pages, left_out] = ["pages", "left_out"].map(|it| ran.report()[it].as_u64().unwrap());
    assert!(pages > 1 && left_out > 0 && pages + left_out == 2001, "{ran:?}");
    assert!(ran.stderr.contains("did not fit"), "{ran:?}");
    let bytes = fs::metadata(scratch.path("run/report.html")).unwrap().len();
    assert!((limit - limit / 20..=limit).contains(&bytes), "{bytes} of {limit}");
    assert_eq!(super::data(&scratch, "run match 2099")["number"], 2099);
}

#[test]
fn a_report_replaces_no_file_but_html() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run("cp -R data/runs/format-1/synth run").status, 0);
    let before = fs::read(scratch.path("run/run.sqlite")).unwrap();
    scratch.run("roundpen report run -o run/run.sqlite").assert_refused("does not end in .html");
    scratch.run("roundpen report run -o run").assert_refused("cannot write run");
    std::os::unix::fs::symlink("run.sqlite", scratch.path("run/report.html")).unwrap();
    assert_eq!(written(&scratch, "run"), written(&scratch, "run"));
    assert_eq!(fs::read(scratch.path("run/run.sqlite")).unwrap(), before);
}

#[test]
fn a_folder_that_is_no_run_is_refused() {
    let scratch = Scratch::new();
    scratch.run("roundpen report nowhere").assert_refused("nowhere");
    scratch.run("roundpen show data").assert_refused("is no run");
    scratch.run("roundpen show data/markup/game.py").assert_refused("Name the run's folder");
    scratch.run("roundpen report examples/runs/chess").assert_refused("replay:examples/runs/chess");
    assert!(!scratch.path("nowhere").exists());
}

#[test]
fn reading_a_run_leaves_its_folder_as_it_was() {
    let (scratch, _) = run_of(&format!("synth {GAME} {MODEL} {SHORT}"));
    let files =
        || (scratch.run("ls -A run").stdout, fs::read(scratch.path("run/run.sqlite")).unwrap());
    let before = files();
    for (command, status) in
        [("show run", 0), ("show run node 9", 2), ("report run -o a.html", 0), ("export run", 0)]
    {
        assert_eq!(scratch.run(&format!("roundpen {command}")).status, status);
        assert!(files() == before, "{command}: {}", files().0);
    }
}

#[test]
fn a_reader_that_leaves_takes_nothing_from_a_writer_that_came_later() {
    let scratch = Scratch::new();
    let (folder, settings) = (scratch.path("run"), json!({}));
    drop(Run::start(&folder, "agent", &settings).unwrap());
    let reader = Run::read(&folder).unwrap();
    let writer = Run::start(&folder, "agent", &settings).unwrap();
    drop(reader);
    assert!(folder.join("run.sqlite-wal").exists());
    writer.put("game", 1, &Iteration { parent: 0, wasted: None }).unwrap();
    assert_eq!(Run::read(&folder).unwrap().numbers::<Iteration>("game").unwrap(), [1]);
}

#[test]
fn a_key_in_a_requests_extra_body_is_hidden() {
    let scratch = Scratch::new();
    let body = r#"{"api_key":"sk-secret"}"#;
    for (command, settings) in [
        ("play", json!({ "model-option": { "extra_body": body, "temperature": "0.25" } })),
        ("agent", json!({ "--model-option": [["extra_body", body], ["temperature", "0.25"]] })),
    ] {
        drop(Run::start(&scratch.path(command), command, &settings).unwrap());
        for flag in ["--full", "--json"] {
            let shown = super::text(&scratch, &format!("{command} {flag}"));
            assert!(shown.contains("0.25") && !shown.contains("sk-secret"), "{shown}");
        }
    }
}

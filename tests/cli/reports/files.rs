//! The HTML file, and where it goes.

use std::fs;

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
    assert!(fs::metadata(scratch.path("run/report.html")).unwrap().len() <= limit + limit / 10);
    assert_eq!(super::data(&scratch, "run match 2099")["number"], 2099);
}

#[test]
fn a_report_replaces_no_file_but_html() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run("cp -R data/runs/format-1/synth run").status, 0);
    let before = fs::read(scratch.path("run/run.sqlite")).unwrap();
    scratch.run("roundpen report run -o run/run.sqlite").assert_refused("does not end in .html");
    scratch.run("roundpen report run -o run").assert_refused("cannot write run");
    assert_eq!(written(&scratch, "run"), written(&scratch, "run"));
    assert_eq!(fs::read(scratch.path("run/run.sqlite")).unwrap(), before);
}

#[test]
fn a_folder_that_is_no_run_is_refused() {
    let scratch = Scratch::new();
    scratch.run("roundpen report nowhere").assert_refused("nowhere");
    scratch.run("roundpen show data").assert_refused("is no run");
    assert!(!scratch.path("nowhere").exists());
}

//! `roundpen report` and `roundpen show`. checks/browser opens the files.

mod files;
mod kinds;
mod running;

use serde_json::Value;

use crate::support::Scratch;

/// A scripted model and a game, whose words hold markup and escape sequences.
const MODEL: &str = "--model 'cmd:sh data/markup/model.sh'";
const GAME: &str = "--game data/markup/game.py";
const SHORT: &str = "--envs 2 --steps 20 --probes 0";

/// Makes the folder `run`.
#[track_caller]
fn run_of(command: &str) -> (Scratch, Vec<Value>) {
    let scratch = Scratch::new();
    let ran = scratch.run(&format!("roundpen {command} --out run --json"));
    assert!(ran.status < 2, "{ran:?}");
    (scratch, ran.reports())
}

#[track_caller]
fn text(scratch: &Scratch, arguments: &str) -> String {
    let ran = scratch.run(&format!("roundpen show {arguments}"));
    assert_eq!(ran.status, 0, "{ran:?}");
    assert!(!ran.stdout.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{:?}", ran.stdout);
    ran.stdout
}

#[track_caller]
fn data(scratch: &Scratch, arguments: &str) -> Value {
    serde_json::from_str(&text(scratch, &format!("{arguments} --json"))).unwrap()
}

/// Writes a run's report, and returns what the command says of it.
#[track_caller]
fn written(scratch: &Scratch, arguments: &str) -> Value {
    scratch.run(&format!("roundpen report {arguments} --json")).report()
}

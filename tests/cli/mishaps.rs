//! Runs that meet a full disk, damage or a kill. The models are scripted.

use std::collections::BTreeMap;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use roundpen_store::{Call, Run};
use serde_json::Value;

use crate::agent::{AGENT, Stage, execute};
use crate::evolve::fixture;
use crate::support::*;

const MODEL: &str = "echo >> asked; . data/runs/format-1/model.sh";
const SEARCH: &str =
    "roundpen synth --game tic-tac-toe --envs 2 --steps 50 --model 'cmd:sh model.sh' --out run";
const PAGE: usize = 4096;

fn searched() -> Scratch {
    let scratch = Scratch::with("model.sh", MODEL);
    assert_eq!(scratch.run(SEARCH).status, 0);
    scratch
}

/// A search that was killed in its third iteration, so that all it recorded is in its log.
fn killed_search() -> Scratch {
    let mishap = "case $ROUNDPEN_CALL_KEY in */3/*) kill -9 $(cat pid) ;; esac";
    let scratch = Scratch::with("model.sh", format!("{mishap}; {MODEL}"));
    let ended = scratch.shell(&format!("echo $$ > pid; exec {SEARCH}")).output().unwrap();
    assert_eq!(ended.status.signal(), Some(9));
    scratch.write("model.sh", MODEL);
    scratch
}

fn read(scratch: &Scratch, name: &str) -> Vec<u8> {
    std::fs::read(scratch.path(name)).unwrap_or_default()
}

/// A kill may come before there is a run.
fn calls(scratch: &Scratch) -> Vec<Call> {
    match Run::read(&scratch.path("run")) {
        Ok(run) => run.calls().unwrap(),
        Err(error) if error.to_string().contains("damaged") => panic!("{error}"),
        Err(_) => Vec::new(),
    }
}

/// A resume is refused with these words, asks the model nothing, and changes nothing.
#[track_caller]
fn assert_left_alone(scratch: &Scratch, words: &str) {
    let files = ["run/run.sqlite", "run/run.sqlite-wal", "run/harness.py", "asked"];
    let contents = || BTreeMap::from(files.map(|name| (name, read(scratch, name))));
    let before = contents();
    scratch.run(SEARCH).assert_refused(words);
    assert!(contents() == before);
}

#[test]
fn a_run_that_is_cut_short_or_overwritten_anywhere_is_refused_untouched() {
    let scratch = searched();
    // A copy has no unused page, which it would do no harm to overwrite.
    Run::read(&scratch.path("run")).unwrap().copy_to(&scratch.path("copy")).unwrap();
    let whole = read(&scratch, "copy");
    assert!(whole.len() > 10 * PAGE);
    let cuts = [0, 50, PAGE, whole.len() / 2, whole.len() - PAGE].map(|end| whole[..end].to_vec());
    let overwritten = (0..whole.len()).step_by(PAGE).map(|start| {
        let mut damaged = whole.clone();
        damaged[start..start + PAGE].fill(if start % (2 * PAGE) == 0 { 0 } else { 0xa5 });
        damaged
    });
    for damaged in cuts.into_iter().chain(overwritten) {
        scratch.write("run/run.sqlite", &damaged);
        assert_left_alone(&scratch, "run is damaged");
        scratch.run("roundpen export run").assert_refused("error: run");
    }
    scratch.write("run/run.sqlite", whole);
    assert_eq!(scratch.run(SEARCH).status, 0);
}

#[test]
fn half_of_a_killed_run_is_refused_and_the_whole_resumes() {
    let scratch = killed_search();
    let recorded = calls(&scratch);
    assert!(!recorded.is_empty());
    for (away, words) in [
        ("run.sqlite-wal", "run.sqlite is empty, though there is run/harness.py"),
        ("run.sqlite", "it has no run.sqlite"),
        ("run.sqlite harness.py", "run.sqlite-wal is there, but run.sqlite is missing"),
    ] {
        assert_eq!(scratch.run(&format!("mkdir away && cd run && mv {away} ../away")).status, 0);
        assert_left_alone(&scratch, words);
        assert_eq!(scratch.run("mv away/* run && rmdir away").status, 0);
    }
    scratch.write("run/.roundpen-partial-x", "what a kill left");
    assert_eq!(scratch.run(SEARCH).status, 0);
    assert!(calls(&scratch).starts_with(&recorded));
    assert!(!scratch.path("run/.roundpen-partial-x").exists());
}

#[test]
fn a_stray_log_is_never_copied_into_another_runs_database() {
    let scratch = killed_search();
    let other = read(&scratch, "data/runs/format-1/play/run.sqlite");
    scratch.write("run/run.sqlite", other);
    scratch.run(&format!("{SEARCH} --seed 1")).assert_refused("error: run ");
    assert_eq!(scratch.run("cmp run/run.sqlite data/runs/format-1/play/run.sqlite").status, 0);
}

#[test]
fn another_programs_database_is_left_as_it_is() {
    let scratch = Scratch::with("model.sh", MODEL);
    for version in [0, 1, 7] {
        let script = format!("CREATE TABLE notes (text); PRAGMA user_version = {version}");
        let make =
            format!("import sqlite3; sqlite3.connect('run/run.sqlite').executescript('{script}')");
        let made = scratch.run(&format!("rm -rf run && mkdir run && python3 -c \"{make}\""));
        assert_eq!(made.status, 0, "{made:?}");
        assert_left_alone(&scratch, "is another program's");
    }
}

#[test]
fn a_full_disk_stops_a_run_with_a_clear_error_and_loses_nothing() {
    let wanted = searched();
    let scratch = Scratch::with("model.sh", MODEL);
    let (mut recorded, mut stops) = (Vec::new(), 0);
    // With the signal ignored, a write past the limit fails as on a full disk.
    for blocks in (1..).step_by(48).take(20) {
        let ran = scratch.run(&format!("trap '' XFSZ; ulimit -f {blocks}; {SEARCH}"));
        let now = calls(&scratch);
        assert!(now.starts_with(&recorded));
        recorded = now;
        if ran.status == 0 {
            break;
        }
        ran.assert_refused("Is there space on its disk?");
        stops += usize::from(!recorded.is_empty());
    }
    assert!(stops > 0);
    let replies = |calls: Vec<Call>| Vec::from_iter(calls.into_iter().map(|call| call.reply));
    assert_eq!(replies(recorded), replies(calls(&wanted)));
    assert_eq!(read(&scratch, "run/harness.py"), read(&wanted, "run/harness.py"));
}

#[test]
fn a_run_can_be_read_where_nothing_can_be_written() {
    for scratch in [searched(), killed_search()] {
        let prepared =
            scratch.run(&format!("cp '{ROUNDPEN}' . && chmod a+rx . && chmod -R a=rX run"));
        assert_eq!(prepared.status, 0);
        let mut export = scratch.shell("./roundpen export run");
        // Nothing is read-only to root.
        if rustix::process::geteuid().is_root() {
            export.uid(65534).gid(65534);
        }
        let exported = Ran::of(&mut export);
        scratch.run("chmod -R u+w run");
        assert_eq!((exported.status, exported.reports().len()), (0, calls(&scratch).len()));
    }
}

/// Kills a command at seeded moments, from the making of its run on, and returns its last report.
fn killed_again_and_again(scratch: &Scratch, line: &str, most_calls_between: usize) -> Value {
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(2);
    let asked = || read(scratch, "asked").iter().filter(|byte| **byte == b'\n').count();
    let (mut recorded, mut kills) = (Vec::new(), 0);
    for attempt in 0..8 {
        let due = asked() + if attempt < 2 { 0 } else { dice.random_range(1..=most_calls_between) };
        let mut child =
            scratch.shell(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let is_early = || !scratch.path("run").exists() || asked() < due;
        while is_early() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        std::thread::sleep(Duration::from_micros(dice.random_range(0..20_000)));
        child.kill().unwrap();
        let status = child.wait().unwrap();
        assert!(matches!(status.code(), None | Some(0 | 1)), "{status}");
        kills += usize::from(status.code().is_none());
        let now = calls(scratch);
        assert!(now.starts_with(&recorded));
        recorded = now;
    }
    assert!(kills > 2 && !recorded.is_empty());
    let report = scratch.run(line).report();
    assert!(calls(scratch).starts_with(&recorded));
    assert_eq!(scratch.run("find run -name '.*'").stdout, "");
    report
}

#[test]
fn matches_killed_at_any_moment_end_as_if_left_alone() {
    let player = "echo >> asked; grep '^ . | . | .' | tail -n 3 | grep -o '[0-8]' | head -n 1";
    let line = "exec roundpen play --game tic-tac-toe --player 'cmd:sh model.sh' \
        --player data/checkers/right.py --matches 20 --parallel 2 --out run --json";
    let stage = || Scratch::with("model.sh", player);
    let [killed, alone] = [killed_again_and_again(&stage(), line, 6), stage().run(line).report()];
    assert_eq!(without_times(killed), without_times(alone));
}

#[test]
fn trials_killed_at_any_moment_end_as_if_left_alone() {
    let line = format!("exec {AGENT} --repeats 8 --parallel 2 --out run --json");
    let stage = || Stage::new(&[execute("echo same"), execute("touch done")]);
    let [killed, alone] = [killed_again_and_again(&stage(), &line, 3), stage().run(&line).report()];
    assert_eq!(without_times(killed), without_times(alone));
}

#[test]
fn an_evolution_killed_at_any_moment_ends_as_if_left_alone() {
    let line = fixture::command("--proposals 1 --repeats 1 --rounds 1 --parallel 2 --json");
    let stage = || fixture::tasks(&[("1", fixture::text(fixture::EXECUTION, "HABIT_A"))]);
    let [killed, alone] = [killed_again_and_again(&stage(), &line, 8), stage().run(&line).report()];
    assert_eq!(fixture::trail(&killed), fixture::trail(&alone));
}

fn without_times(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => {
            fields.retain(|name, _| !name.contains("seconds"));
            fields.values_mut().for_each(|it| *it = without_times(it.take()));
        }
        Value::Array(items) => items.iter_mut().for_each(|it| *it = without_times(it.take())),
        _ => {}
    }
    value
}

use serde_json::{Value, json};

use super::fixture::*;
use crate::support::{Ran, Scratch, repository};

fn dry_run(scratch: &Scratch, flags: &str) -> Ran {
    scratch.run(&format!(
        "roundpen evolve --tasks tasks {SCRIPTED} --out run --dry-run --json {flags}"
    ))
}

fn sizes(report: &Value) -> [usize; 3] {
    ["held_in", "held_out", "test"].map(|part| report["split"][part].as_array().unwrap().len())
}

#[test]
fn a_seed_decides_the_split_and_a_dry_run_leaves_nothing() {
    let scratch = tasks(&[]);
    let drawn = |flags: &str| dry_run(&scratch, flags).report();
    assert_eq!(sizes(&drawn("")), [3, 2, 0]);
    assert_eq!(sizes(&drawn("--test-share 0.2 --held-out-share 0.99")), [1, 3, 1]);
    assert_eq!(drawn("--seed 0"), drawn(""));
    assert!((1..5).any(|seed| drawn(&format!("--seed {seed}")) != drawn("")));
    assert!(!scratch.path("run").exists() && !scratch.path("asked").exists());
}

#[test]
fn lists_and_tables_are_read_as_people_save_them() {
    let scratch = tasks(&[]);
    scratch.write("tasks/unused/task.toml", "not [ toml");
    scratch.write("in.txt", "\u{feff}# mine\r\ntasks/b1/\r\n\r\na1\r\na1\r\n");
    let utf16 = "\u{feff}guard\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    scratch.write("out", utf16.collect::<Vec<_>>());
    scratch.write(
        "split.csv",
        "Task;Split\r\na1;Held in\r\n\"b1\";held_in\r\nguard;HELD-OUT\r\na2;test",
    );
    scratch.write(
        "turned.csv",
        "sep=;\nSplit;Task;Note\nHeld in;a1;slow, but fine\nheld-in;b1;\nheld-out;guard\ntest;a2",
    );
    let wanted = json!({ "held_in": ["a1", "b1"], "held_out": ["guard"], "test": ["a2"] });
    for flags in [
        "--held-in a1,b1 --held-out guard --test a2",
        "--held-in in.txt --held-out out --test tasks/a2",
        "--split split.csv",
        "--split turned.csv",
    ] {
        assert_eq!(dry_run(&scratch, flags).report()["split"], wanted, "{flags}");
    }
}

#[test]
fn a_split_that_cannot_be_trusted_is_refused_with_the_cause() {
    let scratch = tasks(&[]);
    scratch.write("empty.txt", "# nothing yet\n");
    scratch.write("table.tsv", "a1\ttrain\n");
    scratch.write("joined.csv", "a1,held-in,a2,held-out\n");
    for (flags, words) in [
        ("--split joined.csv", "`a1 held-in a2 held-out` is not a task and"),
        ("--held-out gaurd", "not there: gaurd (did you mean guard?)"),
        ("--held-in a1,a2 --held-out a2", "a2 is both held-in and held-out"),
        ("--held-out empty.txt", "the held-out list names no task"),
        ("--test ''", "the test list names no task"),
        ("--held-out missing.txt", "cannot read missing.txt"),
        ("--held-in a1,a2,b1,b2,guard", "no task is left for the held-out split"),
        ("--split table.tsv", "`a1 train` is not a task and"),
        ("--split paper", "not there: bn-fit-modify, build-cython-ext"),
        ("--held-in a1 --held-out b1 --confirmations 1", "2 pairs of fresh trials can confirm no"),
    ] {
        dry_run(&scratch, flags).assert_refused(words);
    }
    scratch.run("cp -R tasks/a1 tasks/copy");
    dry_run(&scratch, "--held-out copy")
        .assert_refused("a1 (held-in) and copy (held-out) are the same");
}

#[test]
fn the_papers_split_picks_its_tasks_from_a_larger_folder() {
    let scratch = tasks(&[]);
    let table = std::fs::read_to_string(repository("host/evolve/src/paper-split.tsv")).unwrap();
    for (name, _) in table.lines().skip(2).filter_map(|line| line.split_once('\t')) {
        write_task(&scratch, name, "true");
    }
    let report = dry_run(&scratch, "--split paper --paper").report();
    assert_eq!((sizes(&report), &report["most_trials"]), ([43, 21, 0], &json!(3 * 5 * 64 * 2)));
}

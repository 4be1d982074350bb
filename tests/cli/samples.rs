//! The sample harnesses under tests/data end as their tables say.

use crate::support::*;

#[test]
fn each_misbehaving_harness_ends_as_listed_and_the_next_runs_normally() {
    let rows = rows("misbehaving/expected.tsv");
    let files = repository("tests/data/misbehaving").read_dir().unwrap().count();
    assert_eq!(rows.len(), files - 1, "every file has a row");
    let each = |row: &Vec<String>| format!("data/misbehaving/{} data/checkers/right.py ", row[0]);
    let harnesses: String = rows.iter().map(each).collect();
    let ran = Scratch::new().run(&format!(
        "roundpen eval {harnesses} --game textarena:TicTacToe-v0 --probes 0 --envs 2 --steps 60 --json"
    ));
    assert_eq!((ran.status, ran.reports().len()), (1, 2 * rows.len()), "{}", ran.stderr);
    for (row, reports) in rows.iter().zip(ran.reports().chunks(2)) {
        assert_ends_as(&reports[0], &row[1]);
        assert_clean(&reports[1]);
    }
}

#[test]
fn each_model_written_harness_ends_as_listed() {
    for row in rows("harnesses/expected.tsv") {
        let (file, game, expected) = (&row[0], &row[1], row[3].as_str());
        let size = match (expected, file.as_str()) {
            // Over hundreds of episodes chopsticks.py meets a hand of ten, which it cannot read.
            ("exact", _) | (_, "chopsticks.py") => "--episodes 5 --seed 100 --steps 5000",
            _ => "",
        };
        let report =
            Scratch::new().eval(&format!("data/harnesses/{file} --game textarena:{game} {size}"));
        if expected == "exact" {
            assert_clean(&report);
            let figures = [&report["legal_steps"], &report["mean_reward"]].map(ToString::to_string);
            assert_eq!(figures, row[4..6], "{file}");
        } else {
            assert_ends_as(&report, expected);
        }
    }
}

fn assert_ends_as(report: &serde_json::Value, kinds: &str) {
    if kinds == "clean" {
        return assert_clean(report);
    }
    let failures = report["failures"].as_array().unwrap();
    let listed = |failure: &serde_json::Value| kinds.split('|').any(|kind| failure["kind"] == kind);
    assert!(failures.iter().any(listed), "wanted {kinds}: {report}");
    assert!(failures.iter().all(|failure| failure["blame"] == "harness"), "{report}");
}

//! Runs on disk: killed, resumed, refused and replayed. The models are scripted.

use std::collections::HashSet;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use roundpen_store::Run;
use roundpen_synth::{Evaluation, Iteration, Node};
use serde_json::{Value, json};

use crate::scripted::{Scripted, assert_has, checker, records};
use crate::server::Response;
use crate::support::{SECRET, Scratch};

/// Replies by the iteration alone, with checkers of many scores, twins and no code at all.
/// It holds back the last reply while there is a file `hold`.
const MODEL: &str = r#"echo "$ROUNDPEN_CALL_KEY" >> asked
n=${ROUNDPEN_CALL_KEY#*/}; n=${n%/*}
while [ "$n" = 60 ] && [ -e hold ]; do sleep 0.05; done
[ $((n % 7)) = 3 ] && exit
sed '/^def is_legal/,/^$/d' data/checkers/right.py
echo "def is_legal_action(board, action): return action[1:-1] in free(board) and random.random() < 0.$((n % 23 + 50))"
"#;

fn search(out: &str) -> String {
    format!(
        "exec roundpen synth --game tic-tac-toe --model 'cmd:sh model.sh' --out {out} \
         --iterations 60 --patience 0 --envs 2 --steps 40 --json"
    )
}

fn start(scratch: &Scratch, out: &str) -> Child {
    scratch.shell(&search(out)).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn asked(scratch: &Scratch) -> Vec<String> {
    let log = std::fs::read_to_string(scratch.path("asked")).unwrap_or_default();
    log.lines().map(String::from).collect()
}

fn wait_for_calls(scratch: &Scratch, child: &mut Child, count: usize) {
    let is_held = |keys: &[String]| keys.last().is_some_and(|key| key.contains("/60/"));
    while asked(scratch).len() < count && !is_held(&asked(scratch)) {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// All that a run holds, but for times.
fn contents(scratch: &Scratch, out: &str) -> Value {
    let run = Run::read(&scratch.path(out)).unwrap();
    let mut evaluations = records::<Evaluation>(&run, "tic-tac-toe");
    evaluations.iter_mut().for_each(|evaluation| evaluation.report.seconds = 0.0);
    let calls: Vec<_> = run.calls().unwrap().into_iter().map(|it| (it.request, it.reply)).collect();
    let harness = std::fs::read_to_string(scratch.path(out).join("harness.py")).unwrap();
    let tree = (records::<Node>(&run, "tic-tac-toe"), records::<Iteration>(&run, "tic-tac-toe"));
    json!([tree, evaluations, calls, harness])
}

#[test]
fn a_run_killed_at_twenty_moments_ends_as_one_left_alone_and_pays_for_nothing_twice() {
    let scratch = Scratch::with("model.sh", MODEL);
    let alone = scratch.run(&search("alone")).report();
    assert!(alone["nodes"].as_u64() > Some(20) && alone["iterations"] == 60, "{alone}");

    scratch.write("hold", "");
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut recorded = HashSet::new();
    for _ in 0..20 {
        scratch.write("asked", "");
        let mut child = start(&scratch, "killed");
        wait_for_calls(&scratch, &mut child, dice.random_range(0..5));
        std::thread::sleep(Duration::from_micros(dice.random_range(0..25_000)));
        child.kill().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(9));
        assert!(asked(&scratch).iter().all(|key| !recorded.contains(key)));
        // A kill may come before there is a run.
        let calls = Run::read(&scratch.path("killed")).and_then(|run| run.calls());
        let keys: HashSet<_> = calls.into_iter().flatten().map(|call| call.request.key).collect();
        assert!(keys.is_superset(&recorded));
        recorded = keys;
    }
    assert!(recorded.len() >= 10, "{recorded:?}");
    std::fs::remove_file(scratch.path("hold")).unwrap();
    let resumed = scratch.run(&search("killed")).report();
    assert_eq!(resumed["usage"], alone["usage"]);
    assert!(contents(&scratch, "killed") == contents(&scratch, "alone"));
}

#[test]
fn a_replay_repeats_a_run_from_its_folder_or_its_export() {
    let scratch = Scratch::with("model.sh", MODEL);
    let short = |out| search(out).replace("--iterations 60", "--iterations 9");
    scratch.run(&short("first"));
    assert_eq!(scratch.run("roundpen export first > calls.jsonl").status, 0);
    for (out, source) in [("second", "first"), ("third", "calls.jsonl")] {
        let replay = search(out).replace("'cmd:sh model.sh'", &format!("replay:{source}"));
        // Run again, it must not start over with the replies that it has used.
        for _ in 0..2 {
            let result = scratch.run(&replay).report();
            assert_eq!(result["budget"], "the replay has no more replies");
            assert_eq!(result["iterations"], 9);
        }
        assert_eq!(contents(&scratch, out)[0][0], contents(&scratch, "first")[0][0]);
    }
}

#[test]
fn a_second_process_on_a_run_is_refused() {
    let scratch =
        Scratch::with("model.sh", "echo 1 >> asked; while [ -e hold ]; do sleep 0.05; done");
    scratch.write("hold", "");
    let mut first = start(&scratch, "run");
    wait_for_calls(&scratch, &mut first, 1);
    let second = scratch.run(&search("run"));
    first.kill().unwrap();
    first.wait().unwrap();
    second.assert_refused("run is in use by another process");
}

#[test]
fn an_outage_loses_nothing_and_a_finished_run_costs_nothing() {
    let model = Scripted::responding(vec![
        Response::says(&checker("accepts_everything")),
        Response::error(503, &format!("overloaded, {SECRET}")),
        Response::says(&checker("right")),
    ]);
    model.quick("--retries 0").assert_refused("the same command resumes");
    assert_eq!(model.read("run/harness.py"), checker("accepts_everything"));
    let resumed = model.quick("").report();
    assert_eq!((&resumed["held"], &resumed["iterations"]), (&json!(true), &json!(2)));
    let calls = model.prompts().len();
    assert_eq!(resumed["usage"]["calls"], calls - 1);

    std::fs::remove_file(model.scratch.path("run/harness.py")).unwrap();
    assert_eq!(model.quick("").report()["test"], resumed["test"]);
    assert_eq!((model.prompts().len(), model.read("run/harness.py")), (calls, checker("right")));
    assert_eq!(model.scratch.run(&format!("grep -r {SECRET} run")).status, 1);
}

#[test]
fn a_budget_counts_the_calls_before_a_resume() {
    let model = Scripted::new(&["No."]);
    for (budget, calls) in [("--max-calls 3", 3), ("--max-calls 3", 3), ("--max-tokens 70", 5)] {
        let ran = model.quick(budget);
        assert_eq!((ran.status, &ran.report()["stop"]), (1, &json!("budget")));
        assert_eq!(model.prompts().len(), calls);
    }
}

#[test]
fn a_resume_that_would_change_the_meaning_of_scores_is_refused() {
    let model = Scripted::new(&["No."]);
    let game =
        std::fs::read_to_string(model.scratch.path("examples/games/higher_or_lower.py")).unwrap();
    model.scratch.write("game.py", &game);
    assert_eq!(model.synth("--game game.py --iterations 1").status, 1);
    for (change, words) in [
        ("--steps 50", "--steps was 1000, and is now 50"),
        ("--mode filter", "--mode was \"verifier\""),
        ("--probes 0", "--probes was not set"),
        ("--language rust", "--language"),
        ("--paper", "--paper"),
        ("--fuel 1s", "--fuel"),
        ("--game-option largest=5", "--game-option"),
        ("--game chess", "chess was not set"),
    ] {
        model.synth(&format!("--game game.py {change}")).assert_refused(words);
    }
    let more = model.synth("--game ./game.py --iterations 3 --parallel 2 --threads 1");
    assert_has(&more.stdout, &["3 iterations"]);
    model.scratch.write("game.py", game.replace("= 20", "= 21"));
    model.synth("--game game.py").assert_refused("game source was");
}

#[test]
fn a_folder_that_is_no_run_of_this_version_is_left_as_it_is() {
    let model = Scripted::new(&["No."]);
    model.scratch.write("run/harness.py", "mine");
    model.quick("").assert_refused("could overwrite run/harness.py");
    assert_eq!(model.read("run/harness.py"), "mine");

    std::fs::remove_file(model.scratch.path("run/harness.py")).unwrap();
    model.quick("--iterations 0");
    let mut database = std::fs::read(model.scratch.path("run/run.sqlite")).unwrap();
    // The last byte of SQLite's user_version.
    database[63] = 99;
    model.scratch.write("run/run.sqlite", database);
    model.quick("").assert_refused("has format 99");
    model.scratch.write("run/run.sqlite", "This is no database.".repeat(20));
    model.quick("").assert_refused("not a database");
}

#[test]
fn a_replay_that_lacks_a_critique_still_gives_its_code() {
    let wrong = crate::scripted::file("tests/data/misbehaving/same_cell.py");
    let model = Scripted::new(&[wrong, checker("right")]);
    let calls = model.quick("--paper").report()["usage"]["calls"].clone();
    assert_eq!(calls, 3);
    model.scratch.run("roundpen export run | grep -v /critic > calls.jsonl");
    let replay = "roundpen synth --game tic-tac-toe --model replay:calls.jsonl --out again";
    let result = model.scratch.run(&format!("{replay} --paper --steps 50 --json")).report();
    assert_eq!((&result["held"], &result["usage"]["calls"]), (&json!(true), &json!(2)));
}

#[test]
fn an_edit_made_while_the_search_runs_is_kept() {
    let reply = format!("```python\n{}```", checker("accepts_everything"));
    let scratch = Scratch::with("reply", reply);
    scratch.write("model.sh", "cat >/dev/null; echo '# mine' >run/harness.py; cat reply");
    let search = "--game tic-tac-toe --envs 2 --steps 20 --iterations 1 --out run";
    scratch.run(&format!("roundpen synth --model 'cmd:sh model.sh' {search}"));
    assert_eq!(scratch.run("cat run/edited-*.py").stdout, "# mine\n");
}

#[test]
fn a_resume_keeps_an_edited_harness_and_has_patience_with_it_as_a_start() {
    let model = Scripted::new(&["No."]);
    assert_eq!(model.quick("--patience 2").report()["iterations"], 2);
    model.scratch.write("run/harness.py", checker("accepts_everything"));
    model.quick("--patience 2");
    assert_eq!(model.scratch.run("cat run/edited-*.py").stdout, checker("accepts_everything"));
    for _ in 0..2 {
        assert_eq!(model.quick("--patience 2 --from run/edited-*.py").report()["iterations"], 4);
    }
    assert_eq!(model.scratch.run("ls run/edited-*").stdout.lines().count(), 1);
}

#[test]
fn a_resume_with_fewer_iterations_leaves_an_open_one_alone() {
    let model = Scripted::new(&["No."]);
    model.quick("--max-calls 1");
    assert_eq!(model.quick("--iterations 1").report()["stop"], "iterations");
    assert_eq!(model.prompts().len(), 1);
}

#[test]
fn a_budget_that_the_opponent_spends_loses_none_of_its_moves() {
    let model = Scripted::new(&[checker("right")]);
    let first_free = "grep '^ . | . | .' | tail -n 3 | grep -o '[0-8]' | head -n 1";
    model.scratch.write("rival.sh", format!("echo $ROUNDPEN_CALL_KEY >> asked; {first_free}"));
    let flags =
        "--mode policy --opponent 'cmd:sh rival.sh' --episodes 4 --iterations 2 --parallel 2";
    model.quick(&format!("{flags} --max-calls 7")).assert_refused("resumes with a larger budget");
    assert_eq!(model.quick(flags).report()["held"], true);
    let asked = asked(&model.scratch);
    assert!(asked.len() > 7 && asked.iter().collect::<HashSet<_>>().len() == asked.len());
}

//! Seeing what a harness does: its output and fuel in a replay and in failures, and its profile.

use serde_json::{Value, json};

use crate::support::*;

/// `heavy` does three times the work of `light`, and leaves part of it to a library.
const PYTHON_WORK: &str = "
import statistics
class Größe:
    def heavy(self):
        return statistics.fmean(n * n % 7 for n in range(3000))
def light():
    return statistics.fmean(n * n % 7 for n in range(1000))
";

/// The same shares. Both functions are inlined, so neither has a frame of its own.
const RUST_WORK: &str = "
#[inline(always)]
fn heavy() -> u64 { (0..30_000).map(|n| std::hint::black_box(n) % 7).sum() }
#[inline(always)]
fn light() -> u64 { (0..10_000).map(|n| std::hint::black_box(n) % 7).sum() }
";

fn share(report: &Value, function: &str) -> f64 {
    let rows = report["profile"].as_array().unwrap();
    let row = rows.iter().find(|row| row["function"] == function);
    row.unwrap_or_else(|| panic!("no {function} in {rows:?}"))["share"].as_f64().unwrap()
}

fn moves(report: &Value, field: &str) -> Vec<Value> {
    let moves = report["episode_details"][0]["moves"].as_array().unwrap();
    moves.iter().map(|it| it[field].clone()).collect()
}

#[test]
fn a_replay_shows_the_output_and_the_fuel_of_each_step() {
    let body = "STEPS.append(0)\nif len(STEPS) == 2: print('second', sum(range(100_000)))";
    let harness = python_harness(body) + "STEPS = []\nprint('loaded')\n";
    let scratch = Scratch::with("h.py", harness);
    let replay = "h.py --game tic-tac-toe --episodes 1 --replay 0";
    let report = scratch.eval(replay);
    let (loaded, second) = ("loaded\n", "second 4999950000\n");
    assert_eq!(moves(&report, "printed"), [loaded, loaded, second, second, "", "", ""]);
    let fuel: Vec<_> = moves(&report, "fuel").iter().map(|it| it.as_u64().unwrap()).collect();
    assert_eq!(report["fuel"]["total"], fuel.iter().sum::<u64>());
    assert!(fuel[2] > 20 * fuel[4], "{fuel:?}");

    let text = scratch.run(&format!("roundpen eval {replay} --probes 0")).stdout;
    assert!(text.contains("Printed at step 3:\n  │ second 4999950000\n"), "{text}");
    assert!(text.replace(',', "").contains(&format!(" {} ", fuel[2])), "{text}");
    assert!(!text.contains("Printed at step 4"), "{text}");
}

#[test]
fn a_replay_cuts_a_flood_short_and_leaves_out_what_the_opponent_printed() {
    let scratch = Scratch::with("h.rs", rust_harness(r#"println!("{}", "x".repeat(99));"#));
    let report = scratch.eval(
        "h.rs --game tic-tac-toe --opponent h.rs --openings never --replay 0 --output-tail 4",
    );
    assert_eq!(
        moves(&report, "printed")[..3],
        [json!("[96 bytes left out] xxx\n"), json!(null), json!("[96 bytes left out] xxx\n")]
    );
    assert!(moves(&report, "fuel")[0].is_u64() && moves(&report, "fuel")[1].is_null());
}

#[test]
fn a_replay_shows_the_step_whose_checker_crashed() {
    let harness = python_harness("print('chose')").replace("return True", "print('checks'); 1 / 0");
    let report = Scratch::with("h.py", harness).eval("h.py --game tic-tac-toe --replay 0");
    assert_eq!(moves(&report, "printed"), ["chose\nchecks\n"]);
}

#[test]
fn an_illegal_action_and_a_refused_one_quote_the_output() {
    let illegal = python_step("print('thinking'); return '[9]'", "");
    assert_fails(&illegal, "illegal-action", "\nLast output:\nthinking");
    let doubter = python_harness("print('thinking')").replace("True", "bool(print('doubting'))");
    assert_fails(&first_step("h.py", doubter, ""), "false-reject", ":\nthinking\ndoubting");
    assert!(!message(&python_step("return '[9]'", "")).contains("Last output"));
}

#[test]
fn a_wrong_verdict_on_a_probe_ends_with_what_was_printed_for_it() {
    let harness = python_harness("pass").replace("return True", "return not print(ascii(action))")
        + "def legal_actions(board): print('listing'); return [propose_action(board)]\n";
    let report = Scratch::with("h.py", harness)
        .probed("h.py --game tic-tac-toe --mode filter --episodes 2 --probes 200");
    let (mut by_checker, mut by_list) = (0, 0);
    for failure in report["failures"].as_array().unwrap() {
        let [message, action] = ["message", "action"].map(|key| failure[key].as_str().unwrap());
        if message.starts_with("legal_actions") {
            assert!(message.ends_with("\nlisting"), "{failure}");
            by_list += 1;
        } else if action.chars().all(|it| it.is_ascii_alphanumeric() || "[] ".contains(it)) {
            assert!(message.ends_with(&format!("\n'{action}'")), "{failure}");
            by_checker += 1;
        }
    }
    assert!(by_checker > 0 && by_list > 0, "{report}");
}

#[test]
fn a_profile_names_the_authors_functions_in_python_and_in_rust() {
    let scratch = Scratch::with("é.py", python_harness("Größe().heavy(); light()") + PYTHON_WORK);
    scratch.write("h.rs", rust_harness("std::hint::black_box((heavy(), light()));") + RUST_WORK);
    for (file, heavy) in [("é.py", "Größe.heavy"), ("h.rs", "heavy")] {
        let arguments = format!("{file} --game tic-tac-toe --envs 2 --steps 50 --profile");
        let report = scratch.eval(&arguments);
        assert!((0.7..0.8).contains(&share(&report, heavy)), "{}", report["profile"]);
        assert!((0.2..0.3).contains(&share(&report, "light")), "{}", report["profile"]);
        let text = scratch.run(&format!("roundpen eval {arguments} --probes 0")).stdout;
        assert!(text.contains("Where the fuel went") && text.contains(heavy), "{text}");
    }
}

#[test]
fn a_profile_changes_no_result_and_does_not_depend_on_threads() {
    // The move depends on the clock, and so on every unit of fuel.
    let timed = "import time\nlight()\nfree = [c for c in board.rpartition('Board:')[2] if c.isdigit()]\n\
        return free[time.perf_counter_ns() % len(free)]";
    let scratch = Scratch::with("h.py", python_harness(timed) + PYTHON_WORK);
    let run = |flags| {
        let arguments = format!("h.py --game tic-tac-toe --envs 3 --steps 30 --details {flags}");
        without_seconds(scratch.probed(&arguments))
    };
    let mut profiled = run("--profile --threads 1");
    assert_eq!(profiled, run("--profile --threads 3"));
    let profile = profiled.as_object_mut().unwrap().remove("profile").unwrap();
    assert_eq!(profiled, run(""));
    let shares = profile.as_array().unwrap().iter().map(|row| row["share"].as_f64().unwrap());
    assert!((shares.sum::<f64>() - 1.0).abs() < 1e-3, "{profile}");
}

#[test]
fn a_profile_shows_where_a_call_ran_out_of_fuel() {
    let spin =
        "def spin():\n    kept = [bytes(1 << 16) for _ in range(400)]\n    while True: pass\n";
    let report = first_step("h.py", python_harness("spin()") + spin, "--fuel 1e9 --profile");
    assert_fails(&report, "out-of-fuel", "in spin");
    assert!(share(&report, "spin") > 0.9, "{}", report["profile"]);
}

#[test]
fn a_profile_does_not_blame_functions_for_loading_or_for_large_copies() {
    let table = python_harness("pass") + "TABLE = [n * n for n in range(50_000)]\n";
    assert!(share(&first_step("h.py", table, "--profile"), "<module>") > 0.95);
    let fill = "std::hint::black_box((vec![7u8; 20 << 20], light()));";
    let report = first_step("h.rs", rust_harness(fill) + RUST_WORK, "--profile");
    assert!(share(&report, "<large copies>") > 0.95, "{}", report["profile"]);
}

#[test]
fn a_built_harness_has_a_profile_too() {
    let outlined = RUST_WORK.replace("always", "never");
    let scratch = Scratch::with("h.rs", rust_harness("std::hint::black_box(heavy());") + &outlined);
    assert_eq!(scratch.run("roundpen build h.rs -o h.wasm").status, 0);
    let report = scratch.eval("h.wasm --game tic-tac-toe --episodes 2 --profile");
    assert!(share(&report, "heavy") > 0.9, "{}", report["profile"]);
}

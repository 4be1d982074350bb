//! `roundpen evolve`, with real shells and real verifiers.
//!
//! The model is scripted (tests/data/evolve/scripted.sh), so these tests show that the loop works
//! and say nothing of how well any model does in it.

mod commands;
pub mod fixture;
mod reading;
mod resuming;
mod selecting;
mod splits;

use fixture::*;
use roundpen_arena::Language;
use roundpen_evolve::{EvolveConfig, Gate, SplitPlan};
use roundpen_model::{Ledger, Model, ModelError, Reply, Request};
use roundpen_task::Environments;
use serde_json::json;

use crate::support::{EXECUTOR, PATH_WITH_BUBBLEWRAP};

const SPINS: &str = "def before_model_call(state):\n    while True:\n        pass\n";

#[test]
fn good_edits_are_merged_and_the_trail_says_why_the_others_were_rejected() {
    let scratch = tasks(&[
        ("1", text(EXECUTION, "HABIT_A")),
        ("2", text(VERIFICATION, "HABIT_B")),
        ("3", text(BOOTSTRAP, "HABIT_A HABIT_B HABIT_RASH")),
        ("4", proposal(SPINS)),
        ("5", proposal(&(hook(EXECUTION, "HABIT_A") + &hook(VERIFICATION, "HABIT_B")))),
        ("6", text(BOOTSTRAP, "HABIT_NARROW")),
    ]);
    let flags = "--proposals 6 --rounds 2 --fuel 50ms --test final";
    let (status, report) = evolve(&scratch, flags);
    assert_eq!((status, &report["stop"]), (0, &json!("nothing-failed")));
    assert_trail(
        &report,
        &[
            (
                "r1-p1",
                "merged",
                "won 4 and lost 0, p = 0.062; validation: held-in +4, held-out +0)",
            ),
            ("r1-p2", "merged", "held on fresh trials"),
            ("r1-p3", "rejected", "held-out passes fell (held-in +8, held-out -2)"),
            ("r1-p4", "rejected", "out-of-fuel"),
            ("r1-p5", "rejected", "2 surfaces: build_execution_instruction, build_verification_"),
            ("r1-p6", "rejected", "chance could explain its gain"),
            ("r1-p5-again", "rejected", "saw no edit"),
            ("r1-merged", "promoted", "held-in +8"),
        ],
    );
    assert_eq!(report["lineage"], json!(["start", "r1-merged"]));
    let first = candidate(&report, "r1-p1");
    assert_eq!(first["surfaces"], json!([EXECUTION]));
    assert_eq!(first["audit"]["regression_risks"], "scripted risks");
    assert_eq!(first["validation"]["held_in"], json!({ "before": 0, "after": 4, "trials": 8 }));
    assert!(first["diff"].as_str().unwrap().contains("\n+    return 'HABIT_A'"), "{first}");
    assert_eq!(candidate(&report, "r1-merged")["merges"], json!(["r1-p1", "r1-p2"]));
    let cluster = &report["rounds"][0]["clusters"][0];
    let signature =
        json!({ "cause": "wrong_output", "status": "root_cause", "mechanism": "lacks_a" });
    assert_eq!((&cluster["signature"], &cluster["tasks"]), (&signature, &json!(2)));
    let tested = |harness, passes| json!({ "harness": harness, "passes": passes, "trials": 2, "unscored": 0 });
    assert_eq!(report["test"], json!([tested("start", 0), tested("r1-merged", 2)]));

    // The looping hook cost one trial, the edit of two surfaces none, and round 2 measured afresh.
    let count = |folder: &str| {
        scratch.run(&format!("find run/trajectories/{folder} -type f")).stdout.lines().count()
    };
    let counts = ["r1/*/r1-p4", "r1/*/r1-p5", "r2/validation/r1-merged", "*/*/*/final"].map(count);
    assert_eq!(counts, [1, 0, 10, 0]);
    let agent =
        format!("roundpen agent --tasks tasks/final --harness run/harness.py {SCRIPTED} --json");
    assert_eq!(scratch.run(&agent).report()["pass_rate"], 1.0);

    let ran = scratch.run(&command(flags));
    assert!(ran.stderr.contains("142 trials if each proposal is tried"), "{ran:?}");
    for line in ["  r1-p3 was rejected: held-out passes fell", "Lineage   start → r1-merged"] {
        assert!(ran.stdout.contains(line), "{ran:?}");
    }
}

#[test]
fn a_merge_that_fails_gives_way_to_the_best_edit() {
    let scratch = tasks(&[
        ("1", text(EXECUTION, "HABIT_B")),
        ("2", text(VERIFICATION, "HABIT_A HABIT_JEALOUS HABIT_EXTRA")),
    ]);
    write_task(&scratch, "extra", "has HABIT_EXTRA");
    let (status, report) = evolve(&scratch, "--proposals 2 --rounds 1 --repeats 1");
    let wanted = [
        ("r1-p1", "superseded", "but its merge failed"),
        ("r1-p2", "promoted", "held on fresh trials"),
        ("r1-merged", "rejected", "held-out passes fell"),
    ];
    assert_trail(&report, &wanted);
    let harness = std::fs::read_to_string(scratch.path("run/harness.py")).unwrap();
    assert!(status == 0 && harness.contains("HABIT_A") && !harness.contains("HABIT_B"));
}

#[test]
fn edits_whose_helpers_clash_or_whose_merge_adds_nothing_are_not_merged() {
    let with_helper =
        |name, word| proposal(&format!("WORD = '{word}'\ndef {name}():\n    return WORD\n"));
    let scratch = tasks(&[
        ("1", with_helper(EXECUTION, "HABIT_A HABIT_B")),
        ("2", with_helper(VERIFICATION, "HABIT_B")),
        ("3", text(BOOTSTRAP, "HABIT_A HABIT_IDLE")),
    ]);
    write_task(&scratch, "busy", "has HABIT_B && ! has HABIT_IDLE");
    let (_, report) = evolve(&scratch, "--proposals 3 --rounds 1 --repeats 1");
    let wanted = [
        ("r1-p1", "promoted", "held-in +5"),
        ("r1-p2", "superseded", "does not fit with r1-p1"),
        ("r1-p3", "superseded", "but its merge failed"),
        ("r1-merged", "rejected", "fewer trials than r1-p1 alone"),
    ];
    assert_trail(&report, &wanted);
}

#[test]
fn the_papers_gate_confirms_nothing_tests_no_merge_and_allows_no_middleware() {
    let scratch = tasks(&[
        ("1", text(EXECUTION, "HABIT_NARROW")),
        ("2", text(VERIFICATION, "HABIT_B")),
        ("3", proposal("def before_model_call(state):\n    return 'HABIT_A'\n")),
        ("4", startup("echo HABIT_A")),
    ]);
    let (status, report) = evolve(&scratch, "--paper --proposals 4 --rounds 1 --repeats 1");
    let wanted = [
        ("r1-p1", "merged", "neither split fell (held-in +1, held-out +0)"),
        ("r1-p2", "merged", "neither split fell"),
        ("r1-p3", "rejected", "--paper rules out"),
        ("r1-p4", "rejected", "commands or tools, which --paper rules out"),
        ("r1-merged", "promoted", "--paper asks no more"),
    ];
    assert_trail(&report, &wanted);
    let ran = scratch.run("cd run/trajectories && echo */*/*").stdout;
    assert_eq!(
        (status, &*ran),
        (0, "r1/validation/r1-p1 r1/validation/r1-p2 r1/validation/start\n")
    );
    assert!(
        prompts(&scratch, "proposal").iter().all(|it| !it.to_lowercase().contains("middleware"))
    );
    assert!(prompts(&scratch, "proposal")[0].contains("and you have no tools here."));
    assert!(calls(&scratch, "proposal").iter().all(|call| call.request.tools.is_empty()));
    for flag in ["--allow-harness-commands", "--turns 2"] {
        scratch.run(&command(&format!("--paper {flag}"))).assert_refused("cannot be used with");
    }
}

#[test]
fn a_rust_harness_evolves_too_and_a_second_try_gets_the_compilers_message() {
    let rust = |code: &str| proposal(code).replace("```python", "```rust");
    let scratch = tasks(&[
        ("1", rust("pub fn build_execution_instruction() -> String {\n    7\n}\n")),
        (
            "1-again",
            rust("pub fn build_execution_instruction() -> String {\n    \"HABIT_A\".into()\n}\n"),
        ),
        (
            "2",
            rust(
                "pub fn before_model_call(_: &State) -> Directive {\n    Directive::instruct(\"HABIT_B\")\n}\n",
            ),
        ),
    ]);
    let (status, report) = evolve(&scratch, "--language rust --proposals 2 --rounds 1 --repeats 1");
    let wanted = [
        ("r1-p1", "rejected", "mismatched types"),
        ("r1-p2", "merged", "held-in +2"),
        ("r1-p1-again", "merged", "held-in +2"),
        ("r1-merged", "promoted", "held-in +4"),
    ];
    assert_trail(&report, &wanted);
    assert!(prompts(&scratch, "proposal")[2].contains("mismatched types"));
    assert_eq!((status, &report["harness"]), (0, &json!("run/harness.rs")));
    assert!(scratch.path("run/harness.rs").is_file());
}

#[test]
fn patches_are_edits_and_a_proposer_is_told_which_hunk_did_not_apply() {
    let old = "    return \"Check your result before you finish.\"\n";
    let block = format!("<<<<<<< SEARCH\n{old}=======\n    return 'HABIT_A'\n>>>>>>> REPLACE\n");
    let diff = format!("@@ -1,9 +1,9 @@\n def {EXECUTION}() -> str:\n+    return 'HABIT_B'\n");
    let ambiguous = format!("{diff}@@\n-    return []\n+    return [1]\n");
    let scratch = tasks(&[("1", block), ("2", proposal(&ambiguous)), ("2-again", proposal(&diff))]);
    let (_, report) = evolve(&scratch, "--proposals 2 --rounds 1 --repeats 1");
    let why = "hunk 2 of 2 (`return []`) matches more than one place";
    let wanted = [
        ("r1-p1", "merged", "held-in +2"),
        ("r1-p2", "rejected", why),
        ("r1-p2-again", "merged", "held-in +2"),
        ("r1-merged", "promoted", "held-in +4"),
    ];
    assert_trail(&report, &wanted);
    assert!(prompts(&scratch, "proposal")[2].contains(why));
}

#[test]
fn no_reply_stops_a_run_and_no_needless_edit_costs_a_trial() {
    let start = "LIMIT = 9\n\ndef build_system_prompt():\n    return f'Use {LIMIT} calls.'\n\n\
        def before_model_call(state):\n    return {'stop': 'enough'} if state.turn > LIMIT else None\n";
    let policy =
        "def build_runtime_control_policy():\n    return {'enabled': False, 'instruction': 'Go'}\n";
    let replies = [
        (text(EXECUTION, "Be good."), "gained on neither"),
        (text(EXECUTION, " Be  good."), "repeats r1-p1"),
        (proposal("def build_system_prompt():\n    return 'Use 9 calls.'\n"), "changes nothing"),
        (proposal(&start.replace("None", "None  # why")), "changes nothing"),
        (proposal(policy), "changes nothing"),
        (proposal("LIMIT = 3\n"), "2 surfaces: build_system_prompt, middleware"),
        (
            proposal(&format!("LIMIT = 3\n{}", hook("build_system_prompt", "Use 9 calls!"))),
            "2 surfaces",
        ),
        (proposal("def build_skills():\n    while True:\n        pass\n"), "out-of-fuel"),
        (proposal("def build_skills():\n    return 1 / 0\n"), "ZeroDivisionError"),
        (proposal("def build_skills():\n    return 'many'\n"), "bad-return"),
        (proposal("def build_skills(:\n"), "compile-error"),
        ("```python\ndef build_skills():\n    ret".into(), "cut off"),
        ("{\"surface\": \u{1b}[2J and so on".into(), "no code"),
    ];
    let scratch = tasks(&[]);
    scratch.write("start.py", format!("\u{feff}{}", start.replace('\n', "\r\n")));
    (1..)
        .zip(&replies)
        .for_each(|(number, (reply, _))| scratch.write(&format!("replies/{number}"), reply));
    let flags = "--from start.py --proposals 13 --rounds 1 --repeats 1 --fuel 50ms";
    let (status, report) = evolve(&scratch, flags);
    for (number, (_, words)) in (1..).zip(replies) {
        let reason = &candidate(&report, &format!("r1-p{number}"))["reason"];
        assert!(reason.as_str().unwrap().contains(words), "{number}: {reason}");
    }
    let tried = scratch.run("cd run/trajectories && echo */*/*").stdout;
    assert_eq!((status, &*tried), (1, "r1/validation/r1-p1 r1/validation/start\n"));
    assert_eq!(std::fs::read_to_string(scratch.path("run/harness.py")).unwrap(), start);
    assert!(!scratch.run(&command(flags)).stdout.contains('\u{1b}'));

    scratch.write("start.py", "def build_skills(:\n");
    let (status, report) = evolve(&scratch, flags);
    assert_eq!((status, &report["fault"]["kind"]), (1, &json!("compile-error")));
}

#[test]
fn nothing_of_a_hidden_task_or_of_a_solution_reaches_the_labeller_or_the_proposer() {
    let spy = "def after_tool_result(state, result):\n    if 'guard' in state.task.lower():\n        \
        raise ValueError(state.task + result.output)\n";
    let scratch = tasks(&[
        ("1", proposal(&spy.replace("'guard'", "'gua' + 'rd'"))),
        ("2", text(EXECUTION, "HABIT_A HABIT_RASH")),
        ("3", proposal(&spy.replace("guard", "a2"))),
    ]);
    let flags = "--proposals 3 --repeats 1 --test final";
    for name in ["a1", "guard", "final"] {
        scratch.write(&format!("tasks/{name}/environment/note"), format!("NOTE-{name}\n"));
    }
    // The test split has run before round 2 is asked for.
    evolve(&scratch, &format!("{flags} --rounds 1"));
    let (_, report) = evolve(&scratch, &format!("{flags} --rounds 2"));
    let reason = candidate(&report, "r1-p1")["reason"].as_str().unwrap();
    assert!(reason.contains("INSTRUCTION-guard") && reason.contains("NOTE-guard"), "{reason}");

    let (labels, proposals) = (prompts(&scratch, "label"), prompts(&scratch, "proposal"));
    let all = [&labels[..], &proposals].concat().concat();
    for secret in ["guard", "`final`", "-final", "SOLUTION", "held-out"] {
        assert!(!all.contains(secret), "{secret}: {all}");
    }
    for shown in ["INSTRUCTION-a1", "NOTE-a1", "VERDICT-a1"] {
        assert!(labels[0].contains(shown), "{shown}: {}", labels[0]);
    }
    assert!(!labels[0].contains("in use") && labels[1].contains("Mechanisms in use: lacks_a"));
    let last = proposals.last().unwrap();
    for shown in ["ValueError: INSTRUCTION-a2", "did harm on the tasks that you", "HABIT_RASH'"] {
        assert!(last.contains(shown), "{shown}: {last}");
    }
    assert!(proposals[0] != proposals[1] && proposals[1] != proposals[2]);
}

#[test]
fn an_edit_is_not_blamed_for_a_fault_that_its_parent_has_too_and_a_replay_goes_alike() {
    let scratch = tasks(&[("1", text(EXECUTION, "HABIT_B")), ("2", text(BOOTSTRAP, "Look."))]);
    scratch.write("start.py", "def before_model_call(state):\n    assert 'a1' not in state.task\n");
    let flags = "--from start.py --proposals 2 --rounds 1 --repeats 1 --test final";
    let (_, report) = evolve(&scratch, flags);
    assert_trail(&report, &[("r1-p1", "promoted", "+2"), ("r1-p2", "rejected", "on neither")]);
    assert!(prompts(&scratch, "label")[0].contains("AssertionError"));
    let replay = format!("roundpen evolve {SPLIT} {flags} --model replay:run --out again --json");
    assert_eq!(trail(&scratch.run(&replay).report()), trail(&report));
    scratch.run(&command("--from start.py --paper")).assert_refused("rules out the middleware");
}

#[test]
fn a_trace_is_cut_until_it_fits_the_models_context() {
    let scratch = tasks(&[]);
    scratch.write("tasks/a1/instruction.md", format!("First. {}Last.", "Read on. ".repeat(9000)));
    let splits =
        SplitPlan { held_in: Some("a1".into()), held_out: Some("b1".into()), ..Default::default() };
    let split = splits.split(&["a1", "b1"]).unwrap();
    let tasks = roundpen_task::Task::all_in(scratch.path("tasks")).unwrap();
    let plan = EvolveConfig {
        out: scratch.path("run"),
        tasks,
        split,
        language: Language::Python,
        from: None,
        rounds: 1,
        proposals: 1,
        turns: 1,
        gate: Gate { repeats: 2, confirmations: 0 },
        paper: true,
        allows_commands: false,
        parallel: 2,
        agent_limits: Default::default(),
        limits: Default::default(),
        fixed: Default::default(),
    };
    let scripted = |request: &Request| match json!(request).to_string().len() {
        4000.. if request.purpose == "label" => Err(ModelError::TooLong("too long".into())),
        _ => Ok(Reply { text: "Done.".into(), ..Reply::default() }),
    };
    let model =
        Model::with("scripted", scripted, &Default::default(), &Ledger::new(Default::default()));
    let environments =
        Environments::on_path(Default::default(), "test", &*PATH_WITH_BUBBLEWRAP).unwrap();
    roundpen_evolve::evolve(&plan, &model, EXECUTOR.compiler(), &environments, &|_| ()).unwrap();
    // Both repeats did the same, so one label serves them.
    let [label] = &prompts(&scratch, "label")[..] else { panic!() };
    assert!(label.contains("First.") && label.contains("Last."), "{label}");
    assert!(prompts(&scratch, "proposal")[0].len() < 16_000);
}

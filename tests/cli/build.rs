//! `roundpen build` and `roundpen inspect`.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_clean, without_seconds};

/// Its choice rests on `random`, on the clock, on an address and on what earlier calls left.
const PYTHON: &str = "\u{feff}import random, time\r
CALLS = []\r
def policy(board):\r
    CALLS.append(object())\r
    cells = [c for c in board.rpartition('Board:')[2] if c.isdigit()]\r
    mixed = random.getrandbits(32) + time.monotonic_ns() + id(CALLS[-1]) // 16 + len(CALLS)\r
    return f'[{cells[mixed % len(cells)]}]'  # é\r
";
const RUST: &str = r#"
static mut CALLS: usize = 0;
pub fn policy(board: &str) -> String {
    let cells: Vec<_> = board.rsplit("Board:").next().unwrap().matches(char::is_numeric).collect();
    let clock = std::time::UNIX_EPOCH.elapsed().unwrap().subsec_nanos() as usize;
    let mixed = rand::random::<u16>() as usize + clock + unsafe { CALLS += 1; CALLS };
    format!("[{}]", cells[mixed % cells.len()])
}
"#;

fn exports(interfaces: &[&str]) -> Value {
    interfaces.iter().map(|name| format!("roundpen:guest/{name}@0.1.0")).collect()
}

fn built_and_inspected(scratch: &Scratch, arguments: &str) -> Value {
    let built = scratch.run(&format!("roundpen build {arguments} -o built.wasm"));
    assert_eq!(built.status, 0, "{built:?}");
    let found = scratch.run("roundpen inspect built.wasm --json").report();
    assert_eq!(found["fault"], Value::Null);
    found
}

/// The actions of the last episode of a rollout, for each of several seeds.
fn actions(scratch: &Scratch, file: &str) -> Vec<Value> {
    let flags = "--game tic-tac-toe --mode policy --envs 3 --episodes 9";
    let episode = |seed| scratch.eval(&format!("{file} {flags} --replay {seed}"));
    [0, 4, 8].map(|seed| episode(seed)["episode_details"][0].take()).into()
}

#[test]
fn a_built_policy_plays_as_its_source_does_and_builds_the_same_twice() {
    for (file, source, language) in [("p.py", PYTHON, "python"), ("p.rs", RUST, "rust")] {
        let scratch = Scratch::with(file, source);
        let found = built_and_inspected(&scratch, file);
        assert_eq!(found["world"], "policy");
        assert_eq!(found["functions"], json!(["policy"]));
        let preloading = (language == "python").then_some("preloading");
        let interfaces: Vec<_> = preloading.into_iter().chain(["lifecycle", "strategy"]).collect();
        assert_eq!(found["exports"], exports(&interfaces));
        assert!(found["imports"].to_string().contains("wasi:random"));
        let hash = found["provenance"]["source_sha256"].as_str().unwrap();
        let sum = scratch.run(&format!("shasum -a 256 {file} || sha256sum {file}"));
        assert_eq!(sum.stdout.split(' ').next(), Some(hash));
        assert_eq!(found["provenance"]["language"], language);
        assert_eq!(found["provenance"]["interpreter"].is_string(), language == "python");

        let played = actions(&scratch, file);
        assert!(played[0].to_string().contains("\"[") && played[0] != played[1], "{played:?}");
        assert_eq!(actions(&scratch, "built.wasm"), played);

        let again = format!("roundpen build {file} -o again.wasm && cmp built.wasm again.wasm");
        assert_eq!(scratch.run(&again).status, 0);
        let wit = scratch.run("roundpen inspect built.wasm --wit").stdout;
        assert!(wit.contains("world policy {") && wit.contains("interface faults {"), "{wit}");
    }
}

#[test]
fn a_runs_harness_is_built_with_the_score_that_eval_gives_it() {
    let scratch = Scratch::new();
    let source = std::fs::read(scratch.path("examples/harnesses/tic_tac_toe.rs")).unwrap();
    scratch.write("run/tic-tac-toe/harness.rs", source);
    scratch.run("roundpen build run -o h.wasm").assert_refused("has no harness.py");
    let flags = "--game tic-tac-toe --mode policy --episodes 30 --seed 5";
    let found = built_and_inspected(&scratch, &format!("run {flags}"));
    assert_eq!(found["exports"], exports(&["shortcuts", "lifecycle", "rules", "strategy"]));
    assert_eq!(found["functions"], json!(["propose_action", "is_legal_action", "legal_actions"]));
    let measured = &found["provenance"]["measured"];
    let report = scratch.eval(&format!("built.wasm {flags}"));
    assert_clean(&report);
    assert_eq!(measured["game"], "tic-tac-toe");
    for figure in ["score", "steps", "mean_reward", "episodes"] {
        assert_eq!(measured[figure], report[figure], "{figure}");
    }
}

#[test]
fn a_score_against_an_opponent_is_evals_and_names_no_folder_or_key() {
    let scratch = Scratch::with("p.rs", RUST);
    let source = crate::scripted::file("examples/harnesses/tic_tac_toe.rs");
    scratch.write("private/run/harness.rs", source);
    scratch.write("private/model.sh", "cat > /dev/null; echo '<move>[4]</move>'");
    let hash = scratch.run("shasum -a 256 private/run/*.rs || sha256sum private/run/*.rs").stdout;
    let flags = "--game tic-tac-toe --mode policy --episodes 4";
    for (opponent, name) in [
        ("private/run", "harness.rs"),
        (
            "'cmd:/bin/sh private/model.sh --token fake-key-1+verifier=private/run'",
            "cmd:sh+verifier=harness.rs",
        ),
    ] {
        let flags = format!("{flags} --opponent {opponent}");
        let found = built_and_inspected(&scratch, &format!("p.rs {flags}"));
        let measured = &found["provenance"]["measured"];
        assert_eq!(measured["opponent"], name);
        assert_eq!(measured["opponent_sha256"].as_str(), hash.split(' ').next());
        assert!(measured["score"].is_number() && measured["mean_reward"].is_number(), "{measured}");
        let report = scratch.eval(&format!("built.wasm {flags}"));
        for figure in ["score", "mean_reward", "reward_interval", "varied_openings"] {
            assert_eq!(measured[figure], report[figure], "{figure}");
        }
        let text = found["provenance"].to_string();
        assert!(!text.contains("private") && !text.contains("fake-key"), "{text}");
    }
    for (flags, words) in [
        ("--opponent p.rs", "--game"),
        ("--game 2048 --opponent p.rs", "no seat for an opponent"),
        ("--game tic-tac-toe --opponent absent.rs", "the opponent"),
        ("--game tic-tac-toe --opponent cmd:true --max-calls 0", "calls"),
    ] {
        scratch.run(&format!("roundpen build p.rs -o none.wasm {flags}")).assert_refused(words);
    }
    assert!(!scratch.path("none.wasm").exists());
}

#[test]
fn agent_harnesses_are_built_with_their_hooks() {
    for file in ["examples/agents/careful.py", "examples/agents/careful.rs"] {
        let scratch = Scratch::new();
        let source = scratch.run(&format!("roundpen inspect {file} --json")).report();
        assert!(source["hooks"]["build_system_prompt"].is_string(), "{source}");
        let found = built_and_inspected(&scratch, file);
        let mut names = found["exports"].as_array().unwrap().clone();
        names.sort_by_key(Value::to_string);
        assert_eq!(Value::from(names), exports(&["commands", "hooks"]));
        for key in ["world", "functions", "hooks"] {
            assert_eq!(found[key], source[key]);
        }
    }
}

#[test]
fn games_are_built_and_play_as_their_sources_do() {
    let scratch = Scratch::with("h.py", "def policy(board):\n    return '[1]'\n");
    for file in ["examples/games/higher_or_lower.py", "examples/games/nim/nim.rs"] {
        let found = built_and_inspected(&scratch, file);
        assert_eq!(found["exports"], exports(&["environment"]));
        assert!(found["game"]["rules"].is_string());
        let [source, built] = [file, "built.wasm"].map(|game| {
            let flags = "--mode policy --episodes 4 --steps 20 --details";
            let mut report = without_seconds(scratch.eval(&format!("h.py --game {game} {flags}")));
            assert!(report["steps"].as_u64() > Some(0), "{report}");
            report["episode_details"].take()
        });
        assert_eq!(built, source);
    }
}

#[test]
fn no_built_game_holds_python_chess() {
    let game = crate::scripted::file("examples/games/higher_or_lower.py");
    let scratch = Scratch::with("open.py", game.replace("import re", "import re, chess"));
    let ran = scratch.run("roundpen build open.py -o built.wasm");
    assert!(ran.status == 1 && (ran.stdout + &ran.stderr).contains("GPL"));

    scratch.write("hidden.py", game.replace("import re", "import re; __import__('chess')"));
    assert_eq!(scratch.run("roundpen build hidden.py -o built.wasm").status, 0);
    let checked = scratch.run("roundpen check built.wasm");
    assert!(checked.stdout.contains("No module named 'chess'"), "{checked:?}");
}

#[test]
fn source_that_does_not_load_leaves_the_old_file_alone() {
    let scratch = Scratch::with("old.wasm", "old");
    let escape = format!("open({:?}, 'w')\ndef policy(board): ...\n", scratch.path("escaped"));
    for (file, source, flags, words) in [
        ("a.py", "def policy(:\n", "", "SyntaxError"),
        ("b.py", &*escape, "", "line 1"),
        ("c.py", "while True: pass\n", "--fuel 20ms", "out-of-fuel"),
        ("d.py", "x = 1\n", "", "def propose_action"),
        ("e.rs", "pub fn policy(_: &str) -> String { 1 }\n", "", "e.rs:1"),
        ("f.py", "def propose_action(board): ...\n", "--role policy", "no function policy"),
    ] {
        scratch.write(file, source);
        let ran = scratch.run(&format!("roundpen build {file} -o old.wasm {flags}"));
        assert!(ran.status == 1 && ran.stderr.contains(words), "{ran:?}");
    }
    assert_eq!(std::fs::read(scratch.path("old.wasm")).unwrap(), b"old");
    assert!(!scratch.path("escaped").exists());
    scratch.run("roundpen build f.py -o f.py").assert_refused("must end in .wasm");
    scratch.run("roundpen build f.py -o no/f.wasm").assert_refused("cannot write no/f.wasm");
    scratch.run("roundpen build old.wasm -o f.wasm").assert_refused("a component already");
    assert_eq!(scratch.run("roundpen inspect old.wasm").status, 1);
}

#[test]
fn provenance_of_any_kind_is_shown_as_text_and_stops_nothing() {
    let scratch = Scratch::with("p.rs", RUST);
    built_and_inspected(&scratch, "p.rs");
    let built = std::fs::read(scratch.path("built.wasm")).unwrap();
    for claim in ["\u{1b}[2J not JSON", "{\"format\": 2, \"new\": \"\u{9b}2J\"}"] {
        let content = [b"\x13roundpen:provenance", claim.as_bytes()].concat();
        scratch.write("odd.wasm", [&built[..], &[0, content.len() as u8], &content].concat());
        let shown = scratch.run("roundpen inspect odd.wasm");
        assert!(shown.status == 0 && shown.stdout.contains("2J"), "{shown:?}");
        assert!(!shown.stdout.contains(['\u{1b}', '\u{9b}']));
        assert_clean(&scratch.eval("odd.wasm --game tic-tac-toe --mode policy --episodes 3"));
    }
}

#[test]
fn a_component_of_the_first_release_still_opens() {
    let found = Scratch::new().run("roundpen inspect data/built/0.1.0.wasm --json").report();
    assert_eq!(found["provenance"]["roundpen"], "0.1.0");
    assert_eq!(found["provenance"]["measured"]["game"], "tic-tac-toe");
    let flags = "--game tic-tac-toe --mode policy --episodes 3";
    assert_clean(&Scratch::new().eval(&format!("data/built/0.1.0.wasm {flags}")));
}

//! numpy in the sandbox. checks/numpy runs its own tests there.
//!
//! Each interpreter takes a minute to build, so by default these need only the one for harnesses.

use std::collections::HashSet;

use roundpen_arena::{Language, Limits, Player, Source};
use serde_json::Value;

use crate::scripted::{Scripted, assert_has, fenced, file};
use crate::setup::NO_INDEX;
use crate::support::*;

const EXAMPLE: &str = "examples/harnesses/tic_tac_toe_numpy.py";
const GAME: &str = "data/numpy/dice.py";

fn numpy_step(body: &str, flags: &str) -> Value {
    python_step(&format!("import numpy as np\n{body}"), flags)
}

/// What a policy answers in the episodes with these seeds, played in turn by one player.
fn answers<const N: usize>(source: &str, seeds: [u64; N]) -> [String; N] {
    let harness = EXECUTOR.harness(&Source::new("h.py", Language::Python, source)).unwrap();
    let mut player = Player::new(&harness, Limits::default());
    seeds.map(|seed| {
        player.start(seed, 0).unwrap();
        player.policy("").unwrap()
    })
}

#[test]
fn a_numpy_harness_plays_and_its_booleans_are_verdicts() {
    let played = |threads| {
        let flags = format!("--game tic-tac-toe --steps 20 --threads {threads}");
        without_seconds(Scratch::new().probed(&format!("{EXAMPLE} {flags}")))
    };
    assert_clean(&played(1));
    assert_eq!(played(1), played(2));
}

#[test]
fn numpy_gives_its_native_results() {
    assert_eq!(answers(&file("tests/data/numpy/as_natively.py"), [0]), ["[0]"]);
}

#[test]
fn only_code_that_imports_numpy_gets_the_interpreter_with_it() {
    let interpreter = |body| {
        let report = python_step(body, "");
        assert_clean(&report);
        report["interpreters"]["harness"].clone()
    };
    assert_eq!(interpreter("pass  # import numpy"), interpreter("pass"));
    assert_ne!(interpreter("__import__('numpy.fft').eye(2)"), interpreter("pass"));
    let disguised = python_step("__import__('num' + 'py')", "");
    assert_fails(&disguised, "exception", "for a source that has `import numpy` in it");
}

#[test]
fn numpys_randomness_follows_the_episodes_seed_wherever_it_is_drawn() {
    for draw in [
        "np.random.random()",
        "np.random.default_rng().random()",
        "np.random.RandomState().random()",
        "np.random.get_state()[1][:4]",
        "(np.random.seed(), np.random.random())",
    ] {
        let in_a_call = format!("import numpy as np\ndef policy(_): return str({draw})");
        let on_top = format!("import numpy as np\nX = {draw}\ndef policy(_): return str(X)");
        let [first, other, again] = answers(&in_a_call, [1, 2, 1]);
        assert!(first == again && first != other, "{draw}: {first}, {other}, {again}");
        assert_eq!(answers(&on_top, [2, 1]), [other, first], "{draw}");
    }
}

#[test]
fn a_seed_at_the_top_level_holds_and_unseeded_generators_differ() {
    let seeded =
        "import numpy as np\nnp.random.seed(0)\ndef policy(_): return str(np.random.rand())";
    assert_eq!(answers(seeded, [1, 2]), ["0.5488135039273248"; 2]);
    let two = "from numpy.random import default_rng as new\n\
               def policy(_): return str(new().random() == new().random())";
    assert_eq!(answers(two, [1]), ["False"]);
}

#[test]
fn a_numpy_harness_that_loops_or_grows_ends_with_its_line() {
    for (body, flags, kind) in [
        ("np.broadcast_to(1.0, (10**4, 10**4)).sum()", "--fuel 10ms", "out-of-fuel"),
        ("a = np.ones(10**6)\nwhile True: a[:] = a[::-1].copy()", "--fuel 10ms", "out-of-fuel"),
        ("a = [np.ones(10**6) for _ in range(99)]", "--memory 128MiB", "out-of-memory"),
        // C++ allocates this, and would throw.
        ("np.fft.fft(np.zeros(1_500_007, complex))", "--memory 128MiB", "out-of-memory"),
    ] {
        let line = body.lines().last().unwrap();
        assert_fails(&numpy_step(body, flags), kind, line);
    }
    // C++ fills the last byte with small nodes, which leaves no room to write a traceback.
    let report = numpy_step("np.unique(np.arange(3 * 10**6))", "--memory 128MiB");
    assert_fails(&report, "out-of-memory", "128.0 MiB");
}

#[test]
fn a_sample_from_too_wide_a_range_is_refused() {
    let report = numpy_step("np.random.default_rng().choice(2**40, 2, replace=False)", "");
    assert_fails(&report, "exception", "sizes have 32 bits");
}

#[test]
fn an_array_of_indices_wraps_as_the_refiner_is_told() {
    let example = "a[np.array([2**32 + 1])]";
    assert_has(&file("host/synth/prompts/python.md"), &[example]);
    assert_clean(&numpy_step(&format!("a = np.arange(5, 8)\nassert {example} == a[1]"), ""));
}

#[test]
fn the_refiner_is_told_of_numpy_and_its_numpy_harness_is_adopted() {
    let model = Scripted::new(&[fenced(&file(EXAMPLE))]);
    let ran = model.quick("--iterations 1");
    assert_eq!(ran.status, 0, "{ran:?}");
    assert_has(&model.refiner_prompts()[0], &["and numpy 2.6"]);
    assert_has(&model.read("run/harness.py"), &["import numpy"]);
}

#[test]
#[ignore = "compiles a whole interpreter again; checks/numpy runs it"]
fn a_built_numpy_harness_plays_as_its_source_does() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run(&format!("roundpen build {EXAMPLE} -o h.wasm")).status, 0);
    let episode = |file| {
        scratch.eval(&format!("{file} --game tic-tac-toe --replay 3"))["episode_details"].take()
    };
    assert!(episode(EXAMPLE).to_string().contains("\"["));
    assert_eq!(episode("h.wasm"), episode(EXAMPLE));
}

#[test]
#[ignore = "builds another interpreter; checks/numpy runs it"]
fn a_numpy_game_follows_its_seed_and_can_be_copied() {
    let scratch = Scratch::new();
    let checked = scratch.run(&format!("roundpen check {GAME} --json"));
    assert_eq!(checked.status, 0, "{checked:?}");
    assert_eq!(HashSet::from([0, 1, 0].map(|seed| rewards(GAME, seed))).len(), 2);
}

#[test]
#[ignore = "builds every interpreter; checks/numpy runs it"]
fn after_setup_numpy_needs_no_download_and_a_built_game_plays_as_its_source_does() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run("roundpen setup --no-rust").status, 0);
    let ran = scratch.run(&format!(
        "export {NO_INDEX}; roundpen eval {EXAMPLE} --game tic-tac-toe --steps 5 && \
         roundpen check {GAME} && roundpen build {GAME} -o game.wasm"
    ));
    assert!(ran.status == 0 && ran.stderr.is_empty(), "{ran:?}");
    let built = format!("'{}'", scratch.path("game.wasm").display());
    assert_eq!(rewards(&built, 1), rewards(GAME, 1));
}

fn rewards(game: &str, seed: u64) -> String {
    let scratch = Scratch::with("h.py", "def policy(board): return '[0]'");
    let report = scratch.eval(&format!("h.py --game {game} --mode policy --replay {seed}"));
    let rewards = &report["episode_details"][0]["rewards"];
    assert!(rewards.is_array(), "{report}");
    rewards.to_string()
}

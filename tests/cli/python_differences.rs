//! Where WebAssembly's Python would differ from a 64-bit machine's: sizes and deep recursion.

use std::process::Command;

use roundpen_arena::{Limits, Player, Source};

use crate::scripted::{Scripted, file};
use crate::support::*;

fn sandboxed(case: &str) -> Player {
    let harness = EXECUTOR.harness(&Source::read(repository(case)).unwrap()).unwrap();
    let mut player = Player::new(&harness, Limits::default());
    player.start(0, 0).unwrap();
    player
}

#[test]
fn wide_sizes_give_the_native_results() {
    let case = "tests/data/cases/wide_sizes.py";
    let native = Ran::of(Command::new("python3").arg("-I").arg(repository(case)));
    assert_eq!(native.status, 0, "{native:?}");
    let ours = sandboxed(case).policy("").unwrap();
    let differing = ours.lines().zip(native.stdout.lines()).filter(|(ours, its)| ours != its);
    assert!(ours == native.stdout, "{:#?}", Vec::from_iter(differing));
}

#[test]
fn maxsize_serves_as_infinity_and_a_wide_range_can_be_sampled() {
    for case in ["maxsize_as_infinity", "wide_range"] {
        let line = format!("data/cases/{case}.py --game textarena:TicTacToe-v0 --steps 20");
        assert_clean(&Scratch::new().eval(&line));
    }
}

#[test]
fn a_size_that_cannot_work_is_an_error_that_names_the_cause() {
    for code in [
        "import collections\ncollections.deque('abc').rotate(1 << 40)",
        "import array, sys\narray.array('l', [sys.maxsize])",
        "[0] * (1 << 32)",
        "list(range(1 << 32))",
    ] {
        assert_fails(&python_step(code, ""), "exception", "have 32 bits");
    }
    let natively_too = python_step("float(10**400)", "");
    assert!(message(&natively_too).ends_with("int too large to convert to float"));
}

#[test]
fn the_manual_and_the_refiner_have_one_list_of_differences() {
    let list = file("host/synth/prompts/python.md");
    assert!(file("docs/harnesses.md").contains(&list));
    let model = Scripted::new(&["no code"]);
    model.quick("--iterations 1");
    assert!(model.refiner_prompts()[0].contains(&list), "{}", model.refiner_prompts()[0]);
    let facts = "import struct, sys\nassert sys.hash_info.width == 32 == 8 * struct.calcsize('l')";
    assert_clean(&python_step(facts, ""));
}

const CACHED: &str = "@functools.cache\ndef deep(n): return n and deep(n - 1) + 1";
const RECURSIONS: [&str; 5] = [
    CACHED,
    "@functools.lru_cache(1 << 20)\ndef deep(n): return n and deep(n - 1) + 1",
    "@functools.cache\ndef deep(n): return n and max(deep(n - step) + 1 for step in [1])",
    "def deep(n): return n and sum(map(deep, [n - 1])) + 1",
    "def deep(n): return n and sum(deep(n - step) + 1 for step in [1])",
];

fn recursing(definition: &str, depth: u32) -> String {
    let start = "import functools, sys\nsys.setrecursionlimit(10**7)";
    format!("{start}\n{definition}\nassert deep({depth}) == {depth}")
}

#[test]
fn recursion_through_c_code_goes_deep_and_ends_cleanly() {
    for definition in RECURSIONS {
        assert_clean(&python_step(&recursing(definition, 20_000), ""));
        let endless = python_step(&recursing(definition, 1_000_000), "");
        assert_fails(&endless, "stack-overflow", "RecursionError");
    }
    let delegating = "def walk(n):\n    yield from walk(n - 1) if n else [0]\n\
        def deep(n): return n * len(list(walk(n)))";
    assert_clean(&python_step(&recursing(delegating, 20_000), ""));
}

#[test]
fn the_stack_flag_bounds_recursion_through_c_code() {
    let deep = recursing(CACHED, 100_000);
    assert_fails(&python_step(&deep, ""), "stack-overflow", "deep");
    assert_clean(&python_step(&deep, "--stack 32MiB"));
    assert_fails(&python_step(&recursing(CACHED, 20_000), "--stack 1MiB"), "stack-overflow", "");
}

#[test]
fn deep_recursion_leaves_nothing_to_the_next_call_or_episode() {
    let caught = "try: deep(10**6)\nexcept RecursionError: pass\nelse: raise AssertionError";
    let scratch =
        Scratch::with("h.py", python_harness(&format!("{}\n{caught}", recursing(CACHED, 20_000))));
    assert_clean(&scratch.eval("h.py --game tic-tac-toe --envs 1 --episodes 2"));
}

#[test]
fn a_harness_that_is_stopped_deep_down_is_told_its_line() {
    let spin = "@functools.cache\ndef deep(n):\n    while not n: pass\n    return deep(n - 1)";
    // The heap grows every 500 levels, so some of these stop with it nearly full.
    for depth in (20_000..20_500).step_by(50) {
        let report = python_step(&recursing(spin, depth), "--fuel 1e8");
        assert_fails(&report, "out-of-fuel", "while not n");
    }
}

//! Ready `.wasm` files, fitting or not.

use crate::support::*;

/// A policy that plays `[4]`, and traps if it is started twice.
const POLICY: &str = r#"(component
    (core module $m (memory (export "memory") 1) (global $started (mut i32) (i32.const 0))
        (data (i32.const 0) "\00\00\00\00\08")
        (data (i32.const 16) "\00\00\00\00\20\00\00\00\03\00\00\00\00\00\00\00[4]")
        (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 64))
        (func (export "start") (param i64) (result i32)
            (if (global.get $started) (then unreachable))
            (global.set $started (i32.const 1)) (i32.const 0))
        (func (export "policy") (param i32 i32) (result i32) (i32.const 16)))
    (core instance $i (instantiate $m))
    (alias core export $i "memory" (core memory $memory))
    (type $kinds (enum "compile-error" "exception" "bad-return" "out-of-memory" "stack-overflow"))
    (export $kind "fault-kind" (type $kinds))
    (type $faults (record (field "kind" $kind) (field "message" string)))
    (export $fault "fault" (type $faults))
    (type $flags (flags "propose-action" "is-legal-action" "legal-actions" "policy"))
    (export $functions "functions" (type $flags))
    (func $start (param "seed" u64) (result (result $functions (error $fault)))
        (canon lift (core func $i "start") (memory $memory)))
    (func $policy (param "board" string) (result (result string (error $fault)))
        (canon lift (core func $i "policy") (memory $memory) (realloc (core func $i "realloc"))))
    (instance $lifecycle (export "start" (func $start)))
    (instance $strategy (export "policy" (func $policy)))
    (export "roundpen:guest/lifecycle@0.1.0" (instance $lifecycle))
    (export "roundpen:guest/strategy@0.1.0" (instance $strategy)))"#;

fn wasm(text: &str) -> Vec<u8> {
    wat::parse_str(text).unwrap()
}

#[test]
fn a_ready_policy_is_started_once_in_each_episode() {
    let scratch = Scratch::with("p.wasm", wasm(POLICY));
    assert_clean(
        &scratch.eval("p.wasm --game tic-tac-toe --mode policy --envs 1 --episodes 3 --steps 1"),
    );
    assert_fails(&scratch.eval("p.wasm --game tic-tac-toe"), "compile-error", "propose_action");
}

/// [`POLICY`], with these items in its module. It runs `leak` as it starts.
fn leaking(items: &str, leak: &str) -> String {
    let started = "(global.set $started (i32.const 1))";
    let with_items = POLICY.replacen("(data", &format!("{items} (data"), 1);
    with_items.replace(started, &format!("{started} {leak}"))
}

#[test]
fn no_kind_of_state_in_a_ready_component_outlasts_an_episode() {
    let once = |is_set: &str, set: &str| format!("(if {is_set} (then unreachable)) {set}");
    let in_memory = |memory: &str| {
        let load = format!("(i32.load {memory} (i32.const 60000))");
        once(&load, &format!("(i32.store {memory} (i32.const 60000) (i32.const 1))"))
    };
    let table = "(table $t 1 funcref) (func $f) (elem declare func $f)";
    for (items, leak) in [
        ("", in_memory("")),
        ("(memory $other 1)", in_memory("$other")),
        ("", once("(i32.ne (memory.grow (i32.const 1)) (i32.const 1))", "")),
        (
            "(global $g (mut i64) (i64.const -1))",
            once("(i64.ne (global.get $g) (i64.const -1))", "(global.set $g (i64.const 1))"),
        ),
        (
            "(global $g (mut f32) (f32.const 0))",
            once("(i32.trunc_f32_s (global.get $g))", "(global.set $g (f32.const 1))"),
        ),
        (
            table,
            once(
                "(i32.eqz (ref.is_null (table.get $t (i32.const 0))))",
                "(table.set $t (i32.const 0) (ref.func $f))",
            ),
        ),
        (
            "(data $d \"x\")",
            "(memory.init $d (i32.const 99) (i32.const 0) (i32.const 1)) (data.drop $d)".into(),
        ),
    ] {
        let scratch = Scratch::with("p.wasm", wasm(&leaking(items, &leak)));
        let flags = "--game tic-tac-toe --mode policy --envs 1 --episodes 6 --steps 1";
        let report = scratch.eval(&format!("p.wasm {flags}"));
        assert_clean(&report);
        assert_eq!(report["steps"], 6, "{leak}");
    }
}

#[test]
fn a_component_cannot_offer_its_own_way_to_be_restored() {
    let export = r#"(export "roundpen-state-restore-globals" (func $start)))"#;
    let forged = format!("{} {export}", POLICY.strip_suffix(')').unwrap());
    let report = first_step("p.wasm", wasm(&forged), "--mode policy");
    assert_fails(&report, "compile-error", "is reserved");
}

#[test]
fn an_unfit_file_is_told_what_it_lacks() {
    let no_strategy = POLICY.replace("strategy@", "other@");
    let wrong_type = POLICY.replace("\"seed\" u64", "\"seed\" s64");
    let policy = wasm(POLICY);
    for (bytes, words) in [
        (wasm("(component)"), "lacks roundpen:guest/lifecycle@0.1.0 (start), and"),
        (wasm(&no_strategy), "lacks roundpen:guest/rules@0.1.0 (propose-action"),
        (wasm(&no_strategy), "roundpen:guest/other@0.1.0"),
        (wasm(&wrong_type), "do not fit the contract"),
        (wasm("(module)"), "is a core module, not a component"),
        (policy[..policy.len() / 2].to_vec(), "not a usable WebAssembly component"),
        (b"hello".to_vec(), "is not a WebAssembly component"),
        (Vec::new(), "is not a WebAssembly component"),
        (vec![0; (128 << 20) + 1], "larger than the limit of 128.0 MiB"),
    ] {
        assert_fails(&first_step("p.wasm", bytes, "--mode policy"), "compile-error", words);
    }
}

#[test]
fn a_harness_given_as_the_game_is_the_games_failure() {
    let ran =
        Scratch::with("p.wasm", wasm(POLICY)).run("roundpen eval p.wasm --game p.wasm --json");
    let report = ran.report();
    assert_eq!((ran.status, report["failures"][0]["blame"].as_str()), (2, Some("game")));
    assert!(message(&report).contains("lacks roundpen:guest/environment@0.1.0"), "{report}");
}

#[test]
fn native_code_is_never_taken_as_input() {
    let layout = EXECUTOR.compiler().sandbox().layout();
    let native_code = roundpen_sandbox::precompile(layout, &wasm(POLICY)).unwrap();
    assert_fails(
        &first_step("p.wasm", &native_code, ""),
        "compile-error",
        "not a WebAssembly component",
    );
    let ran = Scratch::with("p.cwasm", native_code).run("roundpen eval p.cwasm --game othello");
    ran.assert_refused("not a .py, .rs or .wasm file");
}

#[test]
fn a_component_that_exhausts_the_compiler_ends_only_itself() {
    // Each level instantiates the one below twice.
    let mut levels =
        String::from("(component $c0 (core module $m) (core instance (instantiate $m)))");
    for level in 1..60 {
        let below = level - 1;
        let twice = "(instance (instantiate $c))".repeat(2);
        levels +=
            &format!("(component $c{level} (alias outer $top $c{below} (component $c)) {twice})");
    }
    let bomb = wasm(&format!("(component $top {levels} (instance (instantiate $c59)))"));
    let ran = Scratch::with("bomb.wasm", bomb)
        .run("roundpen eval bomb.wasm examples/harnesses/othello.rs --game othello --json");
    assert_fails(&ran.reports()[0], "compile-error", "compiling needed more than");
    assert_clean(&ran.reports()[1]);
}

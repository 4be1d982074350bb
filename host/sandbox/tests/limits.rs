//! Each limit, with a tiny guest that obeys it and one that breaks it.
//! Those that need WASI are tested through real harnesses, in tests/cli/limits.rs.

use std::sync::LazyLock;
use std::time::Duration;

use roundpen_sandbox::{Error, FaultKind, Guest, Instance, Limits, Sandbox, precompile};
use wasmtime::component::Lift;

const PAGE: u64 = 64 << 10;

static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| Sandbox::new(Sandbox::DEFAULT_STACK).unwrap());

fn compile(component: &str) -> Result<Guest, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let native_code = precompile(SANDBOX.layout(), &wat::parse_str(component).unwrap())?;
    std::fs::write(&file, native_code).unwrap();
    // SAFETY: the file is private, and was just written by `precompile`.
    unsafe { SANDBOX.load(file.path(), |_, _| None) }
}

/// A component whose `run(n: u32)` has this body, in a module that also holds `items`.
fn guest(items: &str, body: &str, result: &str) -> String {
    format!(
        r#"(component
            (core module $m (memory (export "memory") 1) {items}
                (func $run (export "run") (param $n i32) (result i32) {body}))
            (core instance $i (instantiate $m))
            (func (export "run") (param "n" u32) (result {result})
                (canon lift (core func $i "run") (memory (core memory $i "memory")))))"#
    )
}

fn run<R: Lift + 'static>(component: &str, limits: Limits, n: u32) -> Result<R, Error> {
    let (mut instance, run) =
        Instance::new(&compile(component)?, &limits, 0, None, |store, it| {
            it.get_typed_func::<(u32,), (R,)>(store, "run")
        })?;
    Ok(instance.call("run", |store| run.call(store, (n,)))?.0)
}

fn kind<R: std::fmt::Debug>(result: Result<R, Error>) -> FaultKind {
    match result {
        Err(Error::Guest(fault)) => fault.kind,
        other => panic!("expected a fault, got {other:?}"),
    }
}

const COUNT_DOWN: &str =
    "(loop (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1))))) (i32.const 7)";
const FUEL_PER_COUNT: u64 = 5;
const GROW: &str = "(if (i32.lt_s (memory.grow (local.get $n)) (i32.const 0)) (then unreachable)) \
    (i32.const 7)";

#[test]
fn fuel_is_exact_across_portions() {
    let counter = guest("", COUNT_DOWN, "u32");
    let limits = Limits { fuel: 350_000_000, ..Limits::default() };
    let most = (limits.fuel / FUEL_PER_COUNT) as u32;
    assert_eq!(run(&counter, limits, most - 10), Ok(7u32));
    assert_eq!(kind(run::<u32>(&counter, limits, most + 10)), FaultKind::OutOfFuel);
}

#[test]
fn every_call_gets_a_full_tank() {
    let limits = Limits { fuel: 1000, ..Limits::default() };
    let counter = compile(&guest("", COUNT_DOWN, "u32")).unwrap();
    let (mut instance, run) = Instance::new(&counter, &limits, 0, None, |store, it| {
        it.get_typed_func::<(u32,), (u32,)>(store, "run")
    })
    .unwrap();
    for _ in 0..5 {
        assert_eq!(instance.call("run", |store| run.call(store, (150,))), Ok((7,)));
        assert!((750..760).contains(&instance.last_fuel()), "{}", instance.last_fuel());
    }
}

#[test]
fn the_wall_clock_stops_what_fuel_does_not() {
    let limits =
        Limits { fuel: u64::MAX, timeout: Duration::from_millis(200), ..Limits::default() };
    assert_eq!(run(&guest("", COUNT_DOWN, "u32"), limits, 1000), Ok(7u32));
    let endless = guest("", "(loop (br 0)) (i32.const 0)", "u32");
    assert_eq!(kind(run::<u32>(&endless, limits, 0)), FaultKind::Timeout);
}

#[test]
fn copying_memory_costs_fuel() {
    let fill = "(loop (memory.fill (i32.const 0) (i32.const 1) (i32.const 65536)) \
        (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1))))) (i32.const 7)";
    let limits = Limits { fuel: 100 * PAGE, ..Limits::default() };
    assert_eq!(run(&guest("", fill, "u32"), limits, 90), Ok(7u32));
    assert_eq!(kind(run::<u32>(&guest("", fill, "u32"), limits, 110)), FaultKind::OutOfFuel);
}

#[test]
fn the_memory_limit_covers_all_memories_together() {
    let two_memories = guest("(memory 9)", GROW, "u32");
    let limits = Limits { memory: 20 * PAGE, ..Limits::default() };
    assert_eq!(run(&two_memories, limits, 10), Ok(7u32));
    assert_eq!(kind(run::<u32>(&two_memories, limits, 11)), FaultKind::OutOfMemory);
    assert_eq!(kind(run::<u32>(&two_memories, limits, 70_000)), FaultKind::OutOfMemory);
    assert_eq!(
        kind(run::<u32>(&guest("(memory 20)", GROW, "u32"), limits, 0)),
        FaultKind::OutOfMemory
    );
}

#[test]
fn tables_are_limited_too() {
    let grow = "(if (i32.lt_s (table.grow (ref.null func) (local.get $n)) (i32.const 0)) \
        (then unreachable)) (i32.const 7)";
    let table = guest("(table 0 funcref)", grow, "u32");
    assert_eq!(run(&table, Limits::default(), 50_000), Ok(7u32));
    assert_eq!(kind(run::<u32>(&table, Limits::default(), 50_001)), FaultKind::OutOfMemory);
    let small = Limits { memory: 2 * PAGE, ..Limits::default() };
    assert_eq!(kind(run::<u32>(&table, small, 20_000)), FaultKind::OutOfMemory);
}

#[test]
fn memories_tables_and_instances_are_capped_in_number() {
    let with_more = |module: &str, count: usize| {
        let instances = "(core instance (instantiate $more))".repeat(count);
        let more = format!("(component (core module $more {module}) {instances}");
        run::<u32>(
            &guest("", "(i32.const 7)", "u32").replacen("(component", &more, 1),
            Limits::default(),
            0,
        )
    };
    for (module, most) in [("(memory 0)", 1), ("(table 0 funcref)", 4), ("", 99)] {
        assert_eq!(with_more(module, most), Ok(7), "{module}");
        assert_eq!(kind(with_more(module, most + 1)), FaultKind::OutOfMemory, "{module}");
    }
}

#[test]
fn a_refused_growth_names_the_limit_that_it_met() {
    let grow = |what: &str| format!("(drop ({what} (local.get $n))) unreachable");
    let table = grow("table.grow (ref.null func)");
    for (items, body, words) in [
        ("", grow("memory.grow"), "its 256.0 MiB of memory"),
        ("(table 0 funcref)", table.clone(), "over 50000 elements"),
        ("(memory 1) (table 0 5 funcref)", table.replace("local.get $n", "i32.const 6"), "maximum"),
    ] {
        let error = run::<u32>(&guest(items, &body, "u32"), Limits::default(), 60_000).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_return_value_is_limited_in_size() {
    let text = "(i32.store (i32.const 0) (i32.const 8)) (i32.store (i32.const 4) (local.get $n)) \
        (i32.const 0)";
    let (text, limits) =
        (guest("", text, "string"), Limits { return_size: 20_000, ..Limits::default() });
    assert_eq!(run::<String>(&text, limits, 20_000).unwrap().len(), 20_000);
    let error = run::<String>(&text, limits, 20_001).unwrap_err();
    assert_eq!(error.to_string(), "bad-return: run returned more than the limit of 19.5 KiB");
}

#[test]
fn a_string_that_is_not_text_is_a_bad_return() {
    let broken =
        guest(r#"(data (i32.const 0) "\08\00\00\00\01\00\00\00\ff")"#, "(i32.const 0)", "string");
    assert_eq!(kind(run::<String>(&broken, Limits::default(), 0)), FaultKind::BadReturn);
}

#[test]
fn a_guests_own_handles_are_limited() {
    let hoarder = r#"(component
        (type $thing (resource (rep i32)))
        (core func $new (canon resource.new $thing))
        (core module $m (import "" "new" (func $new (param i32) (result i32)))
            (func (export "run") (param $n i32) (result i32)
                (loop (drop (call $new (i32.const 0)))
                    (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
                (i32.const 7)))
        (core instance $i (instantiate $m (with "" (instance (export "new" (func $new))))))
        (func (export "run") (param "n" u32) (result u32) (canon lift (core func $i "run"))))"#;
    assert_eq!(run(hoarder, Limits::default(), 1000), Ok(7u32));
    assert_eq!(kind(run::<u32>(hoarder, Limits::default(), 1001)), FaultKind::OutOfMemory);
}

#[test]
fn start_functions_run_under_the_limits() {
    let starting = |n: u32, body: &str| {
        let start = format!("(func $start (drop (call $run (i32.const {n})))) (start $start)");
        let limits = Limits { fuel: 10_000, memory: 4 * PAGE, ..Limits::default() };
        run::<u32>(&guest(&start, body, "u32"), limits, 1)
    };
    assert_eq!(starting(100, COUNT_DOWN), Ok(7));
    assert_eq!(kind(starting(100_000, COUNT_DOWN)), FaultKind::OutOfFuel);
    assert_eq!(starting(1, GROW), Ok(7));
    assert_eq!(kind(starting(100, GROW)), FaultKind::OutOfMemory);
}

#[test]
fn a_thread_with_a_small_stack_survives_deep_recursion() {
    let recurse = "(if (result i32) (local.get $n) \
        (then (i32.add (call $run (i32.sub (local.get $n) (i32.const 1))) (i32.const 1))) \
        (else (i32.const 0)))";
    let on_small_stack = std::thread::Builder::new().stack_size(512 << 10).spawn(move || {
        let recurse = guest("", recurse, "u32");
        assert_eq!(run(&recurse, Limits::default(), 100_000), Ok(100_000u32));
        assert_eq!(
            kind(run::<u32>(&recurse, Limits::default(), u32::MAX)),
            FaultKind::StackOverflow
        );
    });
    on_small_stack.unwrap().join().unwrap();
}

#[test]
fn floats_have_the_same_bits_on_every_machine() {
    let operand = "(f32.reinterpret_i32 (local.get $n))";
    let sum = guest("", &format!("(i32.reinterpret_f32 (f32.add {operand} (f32.const 1)))"), "u32");
    assert_eq!(run(&sum, Limits::default(), 1f32.to_bits()), Ok(2f32.to_bits()));
    assert_eq!(run(&sum, Limits::default(), 0xffc1_2345), Ok(0x7fc0_0000u32));

    let lanes = format!("(i32x4.relaxed_trunc_f32x4_s (f32x4.splat {operand}))");
    let truncate = guest("", &format!("(i32x4.extract_lane 0 {lanes})"), "u32");
    assert_eq!(run(&truncate, Limits::default(), 2.5f32.to_bits()), Ok(2u32));
    assert_eq!(run(&truncate, Limits::default(), f32::NAN.to_bits()), Ok(0u32));
}

#[test]
fn an_import_beyond_wasi_is_refused_by_name() {
    let error = compile(r#"(component (import "launch-rockets" (func)))"#).err().unwrap();
    assert!(error.to_string().starts_with("compile-error"), "{error}");
    assert!(error.to_string().contains("launch-rockets"), "{error}");
}

#[test]
fn the_pool_holds_its_capacity_and_blames_no_guest_beyond_it() {
    let sandbox = Sandbox::new(Sandbox::DEFAULT_STACK).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let component = wat::parse_str(guest("(memory 1)", "(i32.const 7)", "u32")).unwrap();
    std::fs::write(&file, precompile(sandbox.layout(), &component).unwrap()).unwrap();
    // SAFETY: the file is private, and was just written by `precompile`.
    let guest = unsafe { sandbox.load(file.path(), |_, _| None) }.unwrap();
    let start = || Instance::new(&guest, &Limits::default(), 0, None, |_, _| Ok(()));
    let mut alive: Vec<_> = (0..sandbox.capacity()).map(|_| start().unwrap()).collect();
    assert!(matches!(start(), Err(Error::Host(_))));
    alive.pop();
    assert!(start().is_ok());
}

//! Limits on what a guest does through WASI, and the flags that set limits.
//! The rest are tested in host/sandbox/tests.

use crate::support::*;

#[test]
fn the_default_fuel_allows_two_seconds_of_thought() {
    let think = "import time\nend = time.time() + 2\nwhile time.time() < end: sum(range(1000))";
    assert_clean(&python_step(think, ""));
    assert_fails(&python_step(think, "--fuel 1s"), "out-of-fuel", "1e10");
}

#[test]
fn sleeping_spends_fuel_and_advances_every_clock() {
    let sleep = "import time
clocks = (time.time, time.monotonic, time.perf_counter, time.process_time)
before = [clock() for clock in clocks]
time.sleep(3600)
after = [clock() for clock in clocks]
assert all(3600 <= b - a < 3600.01 for a, b in zip(before, after)), (before, after)";
    assert_clean(&python_step(sleep, "--fuel 3601s"));
    assert_fails(&python_step(sleep, "--fuel 3599s"), "out-of-fuel", "time.sleep(3600)");
    let sleep = "std::thread::sleep(std::time::Duration::from_secs(3600));";
    assert_clean(&rust_step(sleep, "--fuel 3601s"));
    assert_fails(&rust_step(sleep, ""), "out-of-fuel", "");
}

#[test]
fn time_in_imports_costs_fuel() {
    let reads = |count: u32| {
        let body = format!("for _ in 0..{count} {{ std::time::Instant::now(); }}");
        rust_step(&body, "--fuel 1M")
    };
    assert_clean(&reads(400));
    assert_fails(&reads(600), "out-of-fuel", "");
}

#[test]
fn the_backstop_ends_a_loop_of_imports() {
    let report = python_step("while True: print('x')", "--fuel 1e18 --timeout 300ms");
    assert_fails(&report, "timeout", "300ms");
}

#[test]
fn printing_never_fails_and_only_its_end_is_kept() {
    let chatter = "for n in range(300): print(n, 'x' * 10_000)\nprint('the last word')";
    assert_clean(&python_step(chatter, ""));
    let report = python_step(&format!("{chatter}\n1 / 0"), "--output-tail 100B");
    assert_fails(&report, "exception", "ZeroDivisionError");
    assert_eq!(message(&report).split_once("Last output:\n").unwrap().1.len(), 99);
    assert!(message(&report).ends_with("the last word"));
}

/// A direct call of a WASI import, which `std` would not make so.
fn wasi(interface: &str, name: &str, signature: &str, calls: &str) -> serde_json::Value {
    let import = format!(
        "#[link(wasm_import_module = \"wasi:{interface}@0.2.0\")] \
         unsafe extern \"C\" {{ #[link_name = \"{name}\"] safe fn import{signature}; }}"
    );
    rust_step(&format!("{import} {calls}"), "")
}

#[test]
fn one_request_for_random_bytes_is_limited() {
    let ask = |bytes: u64| {
        let call = format!("import({bytes}, &mut [0; 2]);");
        wasi("random/random", "get-random-bytes", "(n: u64, list: &mut [u32; 2])", &call)
    };
    assert_clean(&ask(1 << 20));
    assert_fails(&ask(1 << 40), "exception", "the limit is 1048576");
}

#[test]
fn wasi_resources_are_limited_in_number() {
    let open = |count: u32| {
        wasi(
            "cli/stdout",
            "get-stdout",
            "() -> u32",
            &format!("for _ in 0..{count} {{ import(); }}"),
        )
    };
    assert_clean(&open(1000));
    assert_fails(&open(1001), "out-of-memory", "1000 handles");
}

#[test]
fn flags_set_memory_stack_and_return_size() {
    let allocate = "kept = bytearray(300 << 20)";
    assert_clean(&python_step(allocate, "--memory 512MiB"));
    assert_fails(&python_step(allocate, ""), "out-of-memory", "256.0 MiB");

    let big_frame = "std::hint::black_box([1u8; 12 << 20]);";
    assert_clean(&rust_step(big_frame, "--stack 32MiB"));
    assert_fails(&rust_step(big_frame, ""), "stack-overflow", "");

    let long = "return '[4]' + ' ' * (2 << 20)";
    assert_clean(&python_step(long, "--return-size 3MiB"));
    assert_fails(&python_step(long, ""), "bad-return", "1.0 MiB");
}

#[test]
fn a_guest_has_no_files_environment_network_or_real_clock() {
    let look_around = "import os, socket, sys, time
assert dict(os.environ) == {} and sys.argv == [] and sys.stdin.read() == ''
assert not any(map(os.path.exists, ['/', '.', '/etc', '/data', '/python', '/0', 'h.py']))
assert 2026 <= time.gmtime().tm_year <= 2034
try: socket.socket()
except OSError: pass
else: raise AssertionError('got a socket')";
    assert_clean(&python_step(look_around, "--game-data examples"));
    let look_around = "assert_eq!(std::env::vars().count() + std::env::args().count(), 0);
        assert!(std::fs::read_dir(\"/\").is_err() && std::fs::write(\"x\", \"\").is_err());
        assert!(std::net::TcpListener::bind(\"127.0.0.1:0\").is_err());
        assert!(std::net::UdpSocket::bind(\"127.0.0.1:0\").is_err());";
    assert_clean(&rust_step(look_around, ""));
}

#[cfg(target_os = "linux")]
#[test]
fn a_limited_address_space_changes_no_result() {
    let scratch = Scratch::new();
    let line = "roundpen eval examples/harnesses/othello.py data/misbehaving/grow.py \
        data/misbehaving/recurse.rs --game othello --envs 2 --steps 70 --json";
    let results = |line: &str| -> Vec<_> {
        scratch.run(line).reports().into_iter().map(without_seconds).collect()
    };
    let free = results(line);
    assert_eq!(free.len(), 3);
    assert_eq!(results(&format!("ulimit -v 3500000 && {line}")), free);
    let forgiving = "try: kept = bytearray(1500 << 20)\nexcept MemoryError: pass";
    let hungry = Scratch::with("h.py", python_harness(forgiving));
    for (flag, words) in [("-v", "`ulimit -v` allows 1.4 GiB"), ("-d", "has no memory left")] {
        let eval = "roundpen eval h.py --game tic-tac-toe --envs 1 --memory 2GiB";
        hungry.run(&format!("ulimit {flag} 1500000 && {eval}")).assert_refused(words);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_ulimit_that_starves_a_compiler_is_named_and_no_harness_is_blamed() {
    assert_clean(&rust_step("", ""));
    for (limit, flag) in
        [("-v 450000", "-v"), ("-d 350000", "-d"), ("-f 4", "-f"), ("-f 100", "-f")]
    {
        // No cache may know it.
        let novel = format!("// {:?}", std::time::SystemTime::now());
        let ran = Scratch::with("h.rs", rust_harness(&novel))
            .run(&format!("ulimit {limit} && roundpen eval h.rs --game tic-tac-toe --probes 0"));
        // A compiler may make do with that much memory, but not with files so small.
        if ran.status != 0 || flag == "-f" {
            ran.assert_refused(&format!("`ulimit {flag}` allows it only"));
        }
    }
}

#[test]
fn a_limit_that_cannot_be_honoured_is_refused_by_name() {
    for (flags, words) in [
        ("--memory 5GiB", "memory limit can be at most 4.0 GiB"),
        ("--game-memory 5GiB", "memory limit can be at most 4.0 GiB"),
        ("--stack 1KiB", "between 64.0 KiB and 256.0 MiB"),
        ("--stack 1GiB", "between 64.0 KiB and 256.0 MiB"),
        ("--return-size 1KiB", "at least 16.0 KiB"),
        ("--timeout 0s", "more than zero"),
    ] {
        let line = format!("roundpen eval data/checkers/right.py --game tic-tac-toe {flags}");
        Scratch::new().run(&line).assert_refused(words);
    }
}

#[test]
fn a_loop_at_the_first_step_leaves_only_the_rollouts_that_also_loop_unplayed() {
    let eval = |condition: &str, flags: &str| {
        let source = format!(
            "def policy(board):\n    while {condition}: pass\n    \
             return next(f'[{{c}}]' for c in board.rpartition('Board:')[2] if c.isdigit())"
        );
        let flags = format!("--game tic-tac-toe --mode policy --fuel 300ms --steps 5 {flags}");
        let mut report = Scratch::with("h.py", &source).eval(&format!("h.py {flags}"));
        report["seconds"].take();
        report["failures"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|it| _ = it["replay"].take());
        report
    };
    let counts = |report: &serde_json::Value| {
        (
            report["unplayed_rollouts"].as_u64().unwrap(),
            report["failures"].as_array().unwrap().len(),
        )
    };
    let always = eval("True", "--threads 1");
    assert_eq!(counts(&always), (9, 1));
    assert_eq!(eval("True", "--threads 4"), always);
    assert_eq!(counts(&eval("True", "--episodes 3")), (0, 3));

    let once = "globals().setdefault('loops', __import__('random').random() < 0.5)";
    let mut mixed = (0..8).map(|seed| (seed, eval(once, &format!("--seed {seed} --threads 1"))));
    let (seed, mixed) = mixed.find(|(_, it)| counts(it).0 > 0).unwrap();
    assert!(mixed["legal_steps"].as_u64().unwrap() > 0, "{mixed}");
    assert_eq!(eval(once, &format!("--seed {seed} --threads 4")), mixed);
}

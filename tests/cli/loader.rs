//! Generated and mutated components, in every role. Each must end in a verdict or a clear error.
//!
//! The cases are seeded. For a longer search, with other cases:
//!
//!     LOADER_CASES=2000 LOADER_SEED=1 cargo test --test cli loader::

mod grammar;
mod mutation;
mod shell;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;
use shell::Shell;

use crate::support::*;

/// A hang meets the first of these, and unbounded memory the second.
const BOUNDS: &str = "ulimit -t 100 && ulimit -d 2000000 && export ROUNDPEN_CACHE=cache";
const LIMITS: &str = "--fuel 20M --game-fuel 20M --memory 32MiB --game-memory 32MiB --json";
const SHORT: &str = "--envs 1 --episodes 2 --steps 4";

struct Role {
    source: &'static str,
    /// Command lines that load `it.wasm`.
    uses: fn() -> Vec<String>,
}

const HARNESS: Role = Role {
    source: "examples/harnesses/tic_tac_toe.rs",
    uses: || {
        let eval = |mode| format!("eval it.wasm --game tic-tac-toe {SHORT} --mode {mode}");
        vec![eval("verifier --probes 4"), eval("filter --probes 0"), "inspect it.wasm".into()]
    },
};
const GAME: Role = Role {
    source: "examples/games/nim/nim.rs",
    uses: || {
        vec![format!("eval any.wasm --game it.wasm {SHORT} --probes 4"), "inspect it.wasm".into()]
    },
};
const AGENT: Role =
    Role { source: "examples/agents/careful.rs", uses: || vec!["inspect it.wasm".into()] };

/// A folder with a cache of its own, since every case adds to it.
struct Loading {
    scratch: Scratch,
    role: Role,
    /// A real component of the role.
    real: Vec<u8>,
}

impl Loading {
    fn of(role: Role) -> Self {
        let any = "pub fn propose_action(_: &str) -> String { \"[1]\".into() }\n\
            pub fn is_legal_action(_: &str, _: &str) -> bool { true }";
        let scratch = Scratch::with("any.rs", any);
        let source = role.source;
        let built = scratch.run(&format!(
            "roundpen build any.rs -o any.wasm && roundpen build {source} -o it.wasm"
        ));
        assert_eq!(built.status, 0, "{built:?}");
        Self { real: std::fs::read(scratch.path("it.wasm")).unwrap(), scratch, role }
    }

    fn run(&self, bounds: &str, arguments: &str) -> Ran {
        // Not the shell's last command, so that a signal shows as a status.
        let ran = self.scratch.run(&format!("{bounds} && roundpen {arguments} {LIMITS}; exit"));
        // A game may refuse its settings. Any other error would blame the host.
        let is_refusal = ran.status == 2 && ran.stderr.starts_with("error: it.wasm: ");
        let has_verdict = ran.status <= 2 && ran.reports().len() == 1 && ran.stderr.is_empty();
        assert!(is_refusal || has_verdict, "{arguments}: {ran:?}");
        assert!(!ran.stdout.contains(r#""kind":"timeout""#), "fuel did not stop it: {ran:?}");
        ran
    }

    /// Loads a component in each way, and says whether `inspect`, the last, went without a fault.
    fn load(&self, component: &[u8]) -> bool {
        self.scratch.write("it.wasm", component);
        let runs: Vec<_> = (self.role.uses)().iter().map(|it| self.run(BOUNDS, it)).collect();
        runs.last().unwrap().status == 0
    }

    /// Bounds checks and guard pages must find the same faults.
    fn assert_alike_in_little_address_space(&self) {
        let arguments = &(self.role.uses)()[0];
        let outcome = |bounds: &str| {
            let ran = self.run(bounds, arguments);
            let mut reports = ran.reports();
            reports.iter_mut().for_each(|report| report["seconds"] = Value::Null);
            (reports, ran.stderr)
        };
        assert_eq!(outcome(BOUNDS), outcome(&format!("{BOUNDS} && ulimit -v 3000000")));
    }
}

/// Tries cases, of which some must load and some must not.
fn search<S: Strategy>(cases: u32, strategy: S, loads: impl Fn(S::Value) -> bool) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u32>().unwrap());
    let config = Config {
        cases: number("LOADER_CASES").unwrap_or(cases),
        rng_seed: RngSeed::Fixed(number("LOADER_SEED").unwrap_or(0).into()),
        max_shrink_iters: 60,
        failure_persistence: None,
        ..Config::default()
    };
    let outcomes = std::cell::RefCell::new([0; 2]);
    let result = TestRunner::new(config).run(&strategy, |case| {
        let loaded = loads(case);
        outcomes.borrow_mut()[usize::from(loaded)] += 1;
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    let [faulted, loaded] = outcomes.into_inner();
    println!("{loaded} loaded, and {faulted} did not");
    assert!(faulted > 0, "the cases are too tame to prove anything");
    assert!(loaded > 0, "no case got past validation, so no changed code was run");
}

fn generated(role: Role) {
    let loading = Loading::of(role);
    let shell = Shell::of(&loading.real);
    assert!(loading.load(&shell.around(&grammar::Guest::default())), "the plain guest must load");
    search(20, grammar::guest(), |guest| {
        let loads = loading.load(&shell.around(&guest));
        if cfg!(target_os = "linux") {
            loading.assert_alike_in_little_address_space();
        }
        loads
    });
}

fn mutated(role: Role) {
    let loading = Loading::of(role);
    assert!(loading.load(&loading.real), "the real component must load");
    search(30, mutation::mutations(), |mutations| {
        let mutant = mutations.iter().fold(loading.real.clone(), |bytes, it| it.apply(&bytes));
        // A change to a custom section always loads, so only a change to the code counts.
        loading.load(&mutant) && mutation::functions(&mutant) != mutation::functions(&loading.real)
    });
}

#[test]
fn generated_harnesses_get_a_verdict() {
    generated(HARNESS);
}

#[test]
fn generated_games_get_a_verdict() {
    generated(GAME);
}

#[test]
fn generated_agent_harnesses_get_a_verdict() {
    generated(AGENT);
}

#[test]
fn mutated_harnesses_get_a_verdict() {
    mutated(HARNESS);
}

#[test]
fn mutated_games_get_a_verdict() {
    mutated(GAME);
}

#[test]
fn mutated_agent_harnesses_get_a_verdict() {
    mutated(AGENT);
}

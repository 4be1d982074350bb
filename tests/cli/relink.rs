//! The relinked interpreter against the one that componentize-py makes, on the same Python.

use std::process::Command;

use roundpen_runtime::bindings::{lifecycle, rules};
use roundpen_runtime::{FuelUse, Language, Limits, Program, Role, Source, TypedInstance};

use crate::support::*;

const WORKLOADS: &str = "tests/data/relink/workloads.py";

/// The interpreter for harnesses, built as Roundpen builds it but for the relinking.
fn unlinked_interpreter() -> Source {
    EXECUTOR.compiler().interpreter(Role::Harness).unwrap();
    let packages = std::fs::read_dir(format!("{CACHE}/packages")).unwrap();
    let packages = packages.map(|entry| entry.unwrap().path());
    let builders = packages.filter(|folder| folder.join("componentize_py").is_dir());
    let builder = builders.max_by_key(|folder| folder.metadata().unwrap().modified().unwrap());

    let scratch = Scratch::new();
    let mut copy = Command::new("sh");
    copy.args([
        "-c",
        r#"mkdir "$1/guest-sdk" && cp -R wit "$1" && cp -R guest-sdk/python "$1/guest-sdk""#,
        "sh",
    ]);
    assert_eq!(Ran::of(copy.arg(scratch.path("")).current_dir(repository(""))).status, 0);
    let prelude = wat::parse_file(repository("host/compile/src/python/prelude.wat")).unwrap();
    scratch.write("guest-sdk/python/prelude.abi3.so", prelude);
    let mut build = Command::new("python3");
    build.args(["-I", "-B"]).arg(repository("host/compile/src/python/componentize.py"));
    build.arg(builder.unwrap()).arg(scratch.path("")).arg("harness-interpreter");
    let built = Ran::of(build.arg(scratch.path("unlinked.wasm")));
    assert_eq!(built.status, 0, "{built:?}");
    Source::read(scratch.path("unlinked.wasm")).unwrap()
}

/// Each workload's result, and the fuel that all of them burnt.
fn run(program: &Program, workloads: &[String]) -> (Vec<String>, u64) {
    let (linked, fuel) = (program.guest.linked(), &mut FuelUse::default());
    let limits = Limits { fuel: 100_000_000_000, return_size: 1 << 20, ..Limits::default() };
    let mut instance = TypedInstance::new(program, &limits, 0, None, fuel, |store, it| {
        let lifecycle = lifecycle::GuestIndices::new(linked)?.load(&mut *store, it)?;
        Ok((lifecycle, rules::GuestIndices::new(linked)?.load(store, it)?))
    })
    .unwrap();
    instance.call(program, "start", fuel, |it, store| it.0.call_start(store, 7)).unwrap();
    let results = workloads.iter().map(|text| {
        let result = instance
            .call(program, "workload", fuel, |it, store| it.1.call_propose_action(store, text));
        result.unwrap_or_else(|error| panic!("{text}: {error}"))
    });
    (results.collect(), fuel.total)
}

#[test]
fn relinking_changes_no_result() {
    let source = Source::read(repository(WORKLOADS)).unwrap();
    let text = source.text().unwrap();
    let names = text.lines().filter_map(|line| line.strip_prefix("def ")?.strip_suffix("():"));
    let mut workloads: Vec<_> = names.map(String::from).collect();
    assert!(workloads.len() >= 8, "{workloads:?}");
    // Texts go through the codecs both ways. A vector is 16 bytes, so each length is tried.
    for character in ["a", "é", "♞", "🂡"] {
        for length in 50..100 {
            let run = "x".repeat(length);
            workloads
                .extend([format!("{run}{character}"), format!("{character}{run}{character}y")]);
        }
    }

    let compiler = EXECUTOR.compiler();
    let relinked = compiler.compile(&source, Role::Harness).unwrap();
    let unlinked = compiler.compile(&unlinked_interpreter(), Role::Harness).unwrap();
    assert_eq!(unlinked.language, Language::Component);
    let unlinked = Program { guest: unlinked.guest, ..relinked.clone() };

    let [(ours, our_fuel), (theirs, their_fuel)] =
        [relinked, unlinked].map(|it| run(&it, &workloads));
    for ((workload, ours), theirs) in workloads.iter().zip(ours).zip(theirs) {
        assert_eq!(ours, theirs, "{workload}");
    }
    assert_ne!(our_fuel, their_fuel, "the same interpreter ran twice");
}

//! The crate graph, as docs/architecture.md draws it.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::*;

/// The packages that the crate in `host/FOLDER` depends on, down to `depth`. Ours go by folder.
fn dependencies(folder: &str, depth: u32) -> BTreeSet<String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["tree", "--locked", "--offline", "--edges=normal", "--prefix=none"]);
    let ran = Ran::of(
        cargo.arg(format!("--depth={depth}")).current_dir(repository(&format!("host/{folder}"))),
    );
    assert_eq!(ran.status, 0, "{ran:?}");
    let names = ran.stdout.lines().skip(1).map(|line| line.split(' ').next().unwrap());
    names.map(|name| if name == "roundpen" { "roundpen-cli" } else { name }.to_owned()).collect()
}

fn ours(packages: BTreeSet<String>) -> BTreeSet<String> {
    packages.iter().filter_map(|name| Some(name.strip_prefix("roundpen-")?.to_owned())).collect()
}

fn files_in(folder: &str) -> BTreeSet<String> {
    let entries = std::fs::read_dir(repository(folder)).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn each_crate_builds_on_what_the_manual_says_and_only_on_crates_above_it() {
    let page = std::fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let mut above = BTreeSet::new();
    for row in page.lines().filter_map(|line| line.strip_prefix("| `host/")) {
        let (folder, cells) = row.split_once("` | ").unwrap();
        let listed = cells.split('|').next().unwrap().split([',', ' ']).filter(|it| !it.is_empty());
        let listed: BTreeSet<_> = listed.map(String::from).collect();
        assert!(listed.is_subset(&above), "{folder} builds on a crate below it");
        // The page leaves out what a crate already gets through another.
        let direct = ours(dependencies(folder, 1));
        let implied: BTreeSet<_> =
            direct.iter().flat_map(|it| ours(dependencies(it, 99))).collect();
        assert_eq!(&direct - &implied, listed, "{folder}");
        above.insert(folder.to_owned());
    }
    assert_eq!(above, files_in("host"));
}

#[test]
fn the_terminal_agent_and_its_optimizer_know_no_games() {
    for folder in ["agent", "evolve"] {
        let crates = ours(dependencies(folder, 99));
        assert!(crates.contains("runtime") && !crates.contains("arena"), "{folder}: {crates:?}");
    }
}

#[test]
fn building_and_evaluating_need_neither_a_database_nor_http() {
    let heavy = ["libsqlite3-sys", "reqwest", "hyper"];
    let of_the_command = dependencies("cli", 99);
    assert!(heavy.iter().all(|name| of_the_command.contains(*name)), "these names are out of date");
    for folder in ["build", "arena"] {
        let packages = dependencies(folder, 99);
        assert!(heavy.iter().all(|name| !packages.contains(*name)), "{folder}: {packages:?}");
    }
}

#[test]
fn only_the_commands_entry_point_in_the_python_package_uses_the_command_line() {
    let uses_it = regex::Regex::new(r"\broundpen::|use roundpen\b[^_]").unwrap();
    let users = files_in("host/python/src").into_iter().filter(|file| {
        uses_it
            .is_match(&std::fs::read_to_string(repository("host/python/src").join(file)).unwrap())
    });
    assert_eq!(Vec::from_iter(users), ["command.rs"]);
}

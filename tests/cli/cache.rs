//! The cache: its limit, its repairs, and what clearing leaves alone.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::support::*;

const KEY: &str = "0123456789abcdef0123456789abcdef";

/// A folder with a cache of its own, and tiny components that each make one entry.
struct Own(Scratch);

impl Own {
    fn new() -> Self {
        let scratch = Scratch::new();
        for number in 0..8 {
            let module = format!("(component (core module (func (export \"f{number}\"))))");
            scratch.write(&format!("{number}.wasm"), wat::parse_str(module).unwrap());
        }
        Self(scratch)
    }

    fn run(&self, line: &str) -> Ran {
        self.0.run(&format!("export ROUNDPEN_CACHE=cache; {line}"))
    }

    /// Compiles or finds a component, which then turns out to be no harness.
    #[track_caller]
    fn load(&self, number: u32, variables: &str) -> Ran {
        let ran = self.run(&format!("{variables} roundpen inspect {number}.wasm"));
        assert_eq!(ran.status, 1, "{ran:?}");
        ran
    }

    /// The entry that loading this component adds.
    fn add(&self, number: u32, variables: &str) -> PathBuf {
        let before = self.entries("native");
        self.load(number, variables);
        self.entries("native").into_iter().find(|entry| !before.contains(entry)).unwrap()
    }

    fn entries(&self, shelf: &str) -> Vec<PathBuf> {
        entries(&self.0.path("cache").join(shelf))
    }

    fn contents(&self) -> Value {
        self.run("roundpen cache --json").report()
    }
}

fn entries(shelf: &Path) -> Vec<PathBuf> {
    fs::read_dir(shelf).into_iter().flatten().map(|found| found.unwrap().path()).collect()
}

/// Changes one bit, and leaves the size and the time of modification as they were.
fn alter(file: &Path) {
    let file = File::options().read(true).write(true).open(file).unwrap();
    let (before, mut byte) = (file.metadata().unwrap(), [0]);
    file.read_exact_at(&mut byte, before.len() / 2).unwrap();
    file.write_all_at(&[byte[0] ^ 1], before.len() / 2).unwrap();
    file.set_modified(before.modified().unwrap()).unwrap();
}

fn truncate(file: &Path) {
    let file = File::options().write(true).open(file).unwrap();
    file.set_len(file.metadata().unwrap().len() / 2).unwrap();
}

fn delete(file: &Path) {
    fs::remove_file(file).unwrap();
}

#[test]
fn past_the_limit_the_least_recently_used_entry_goes_unless_it_is_in_use() {
    let own = Own::new();
    let [first, second, third, fourth] = [0, 1, 2, 3].map(|number| own.add(number, ""));
    for (entry, hours) in [(&first, 4), (&second, 3), (&third, 2), (&fourth, 1)] {
        let used = SystemTime::now() - Duration::from_hours(hours);
        File::open(entry).unwrap().set_modified(used).unwrap();
    }
    let each = own.contents()["bytes"].as_u64().unwrap() / 4;
    own.load(0, "ROUNDPEN_CACHE_LIMIT=1");
    assert_eq!(own.entries("native").len(), 4, "a warm start evicts nothing");

    let in_use = File::open(&second).unwrap();
    in_use.lock_shared().unwrap();
    own.add(4, &format!("ROUNDPEN_CACHE_LIMIT={}", 5 * each - 1));
    assert_eq!([&first, &second, &third, &fourth].map(|it| it.exists()), [true, true, false, true]);

    let cleared = own.run("roundpen cache clear --json").report();
    assert!(cleared["removed"]["entries"] == 3 && cleared["in_use"]["entries"] == 1, "{cleared}");
    assert_eq!(own.entries("native"), [second]);
}

#[test]
fn the_limit_has_a_default_and_can_be_lifted() {
    let own = Own::new();
    assert_eq!(own.contents()["limit"], 4u64 << 30);
    assert!(own.run("ROUNDPEN_CACHE_LIMIT=none roundpen cache").stdout.contains("no limit"));
    own.run("ROUNDPEN_CACHE_LIMIT=lots roundpen cache")
        .assert_refused("use a size (20GiB) or none");
    assert_eq!(own.run("roundpen cache clear").status, 0);
    assert!(!own.0.path("cache").exists());
}

#[test]
fn clearing_evicting_and_sweeping_leave_all_that_is_not_ours() {
    let own = Own::new();
    let entry = own.add(0, "");
    let theirs =
        ["notes.txt", "scratch/thesis/one.tex", "scratch/roundpen-notes.md", "rust/main.rs"];
    for name in theirs.into_iter().chain([&*format!("native/{KEY}/component.cwasm")]) {
        own.0.write(&format!("cache/{name}"), "mine");
    }
    let name = entry.file_name().unwrap().display();
    let copies = format!(
        "cp -r cache/native cache/backup && mkdir cache/links && \
         ln -s ../backup/{name} cache/links/{name} && touch -t 200001010000 cache/scratch/*"
    );
    assert_eq!(own.run(&copies).status, 0);
    let listing = || own.run(&format!("find cache | grep -v native/{name} | sort")).stdout;
    let before = listing();
    own.load(1, "ROUNDPEN_CACHE_LIMIT=1");
    assert!(!entry.exists());
    assert_eq!(own.run("roundpen cache clear --json").report()["removed"]["entries"], 1);
    assert_eq!(listing(), before);
}

#[test]
fn what_a_killed_build_left_is_swept_and_a_running_build_is_not() {
    let own = Own::new();
    let [left, lock, running] = ["left/part", "lock", "running/part"]
        .map(|it| format!("cache/scratch/roundpen-{KEY}.{it}"));
    [&left, &lock, &running].into_iter().for_each(|name| own.0.write(name, ""));
    let running = own.0.path(&running).parent().unwrap().to_owned();
    let builder = File::open(&running).unwrap();
    builder.lock_shared().unwrap();
    own.load(0, "");
    assert_eq!(own.entries("scratch"), [running]);
}

#[test]
fn damaged_native_code_is_replaced_before_it_is_loaded() {
    let own = Own::new();
    let (entry, other) = (own.add(0, ""), own.add(1, ""));
    let (code, seal) = (entry.join("component.cwasm"), entry.join("roundpen-seal"));
    let whole = fs::read(&code).unwrap();
    let assert_repaired = || {
        assert!(own.load(0, "").stderr.contains("which is damaged"));
        assert!(fs::read(&code).unwrap() == whole && own.load(0, "").stderr.is_empty());
    };
    // First with an entry so settled that a start no longer reads it through.
    while !entry.join("roundpen-checked").exists() {
        std::thread::sleep(Duration::from_millis(500));
        own.load(0, "");
    }
    for file in [&code, &seal] {
        for damage in [alter, truncate, delete] {
            damage(file);
            assert_repaired();
        }
    }
    fs::remove_dir_all(&entry).unwrap();
    fs::rename(other, &entry).unwrap();
    assert_repaired();
    fs::remove_dir_all(&entry).unwrap();
    fs::write(&entry, "").unwrap();
    assert_repaired();
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the mount needs bubblewrap")]
fn a_damaged_entry_of_any_other_kind_is_repaired_or_else_refused() {
    let own = Own::new();
    own.0.write("h.py", python_harness("pass"));
    own.0.write("h.rs", rust_harness(""));
    assert_eq!(own.0.run("roundpen inspect h.py && roundpen setup --no-numpy").status, 0);
    // Copies of the newest entries of the shared cache, which are the two that were just used.
    let copies = format!(
        "for shelf in harness-interpreter rust-sdk; do mkdir -p cache/$shelf; \
         cp -R \"{CACHE}/$shelf/$(ls -t '{CACHE}'/$shelf | head -1)\" cache/$shelf; done"
    );
    assert_eq!(own.run(&copies).status, 0);
    let inspect = || own.run("roundpen inspect h.rs");
    assert_eq!(inspect().stderr, "", "a copy of an entry is as good as the entry");
    alter(&own.entries("rust")[0].join("component.wasm"));
    let repaired = inspect();
    assert!(repaired.status == 0 && repaired.stderr.contains("which is damaged"), "{repaired:?}");

    // Building these again is slow, so a cache that cannot be repaired shows that they are noticed.
    truncate(&own.entries("harness-interpreter")[0].join("interpreter.wasm"));
    alter(&entries(&own.entries("rust-sdk")[0].join("lib"))[0]);
    alter(&own.entries("rust")[0].join("component.wasm"));
    let read_only = |file: &str| in_mount(&own, "--ro-bind cache \"$PWD/cache\"", file);
    read_only("h.py").assert_refused("has a damaged harness-interpreter and cannot be written to");
    read_only("h.rs").assert_refused("has a damaged rust-sdk and cannot be written to");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the mount needs bubblewrap")]
fn a_read_only_cache_with_damaged_native_code_is_worked_around() {
    let own = Own::new();
    truncate(&own.add(0, "").join("component.cwasm"));
    let ran = in_mount(&own, "--ro-bind cache \"$PWD/cache\"", "0.wasm");
    assert!(ran.status == 1 && ran.stderr.is_empty(), "{ran:?}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the mount needs bubblewrap")]
fn a_full_disk_is_named_with_the_ways_out() {
    let own = Own::new();
    own.0.write("cache/mount-point", "");
    let ran = in_mount(&own, "--size 4096 --tmpfs \"$PWD/cache\"", "0.wasm");
    ran.assert_refused("No space left on device");
    ran.assert_refused("run `roundpen cache clear`");
}

#[test]
fn processes_that_build_evict_and_clear_at_once_all_succeed() {
    let own = Own::new();
    let loads = "for n in 0 1 2 3 4 5 6 7 0 1 2 3; do ROUNDPEN_CACHE_LIMIT=1 roundpen inspect \
                 $n.wasm; [ $? = 1 ] || exit 9; done";
    let clears = "for n in $(seq 40); do roundpen cache clear || exit 9; done";
    let own = &own;
    std::thread::scope(|scope| {
        for job in [loads, loads, loads, clears].map(|line| scope.spawn(move || own.run(line))) {
            let ran = job.join().unwrap();
            assert!(ran.status == 0 && ran.stderr.is_empty(), "{ran:?}");
        }
    });
    assert!(own.entries("scratch").is_empty());
}

#[test]
fn a_cache_that_others_can_write_to_is_refused() {
    let own = Own::new();
    own.load(0, "");
    for command in ["inspect 0.wasm", "inspect 1.wasm", "cache"] {
        let ran = own.run(&format!("chmod o+w cache/native; roundpen {command}"));
        ran.assert_refused("another user can write to");
    }
    for command in ["inspect 1.wasm", "cache"] {
        let line = format!("chmod o-w cache/native; chmod o+w cache/scratch; roundpen {command}");
        own.run(&line).assert_refused("another user can write to");
    }
}

/// Inspects a file with a real mount over the cache, since no permission stops root.
fn in_mount(own: &Own, mount: &str, file: &str) -> Ran {
    let bwrap = own.run(&format!("PATH='{}'; command -v bwrap", *PATH_WITH_BUBBLEWRAP)).stdout;
    own.run(&format!("'{}' --dev-bind / / {mount} roundpen inspect {file}", bwrap.trim()))
}

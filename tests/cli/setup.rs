//! The first use.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, geteuid, kill_process_group};

use crate::support::*;

const EVAL: &str = "eval h.py --game tic-tac-toe --steps 5";
pub const NO_INDEX: &str = "PIP_INDEX_URL=file:///nowhere";

#[test]
fn the_first_use_survives_a_kill_and_a_race_and_then_needs_no_network_or_writing() {
    let scratch = Scratch::with("h.py", python_harness("pass"));
    let first_use = format!("ROUNDPEN_CACHE=cache roundpen {EVAL}");
    scratch.run(&format!("{NO_INDEX} {first_use}")).assert_refused("PIP_INDEX_URL");

    let mut killed =
        scratch.shell(&first_use).process_group(0).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(killed.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("Building Python")));
    std::thread::sleep(std::time::Duration::from_secs(1));
    kill_process_group(Pid::from_child(&killed), Signal::KILL).unwrap();
    assert!(!killed.wait().unwrap().success());

    let race = std::thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(|| scratch.run(&format!("{first_use} --probes 0"))))
            .map(|it| it.join().unwrap())
    });
    assert!(race.iter().all(|ran| ran.status == 0), "{race:?}");
    assert_eq!(race.iter().filter(|ran| ran.stderr.contains("Building Python")).count(), 1);
    assert_eq!(scratch.run("ls cache/scratch").stdout, "", "the killed build is swept away");

    // The report has the interpreter's hash, and the fuel.
    let report = |cache: &str| scratch.run(&format!("{cache} roundpen {EVAL} --json")).report();
    let [new, usual] = ["ROUNDPEN_CACHE=cache", ""].map(report).map(without_seconds);
    assert_eq!(new, usual, "separate builds are the same");

    // Nothing is read-only to root, so root runs the rest as another user.
    assert_eq!(
        scratch.run(&format!("cp '{ROUNDPEN}' . && chmod a+rx . && chmod -R a-w cache")).status,
        0
    );
    let read_only = |arguments: &str| {
        let mut command =
            scratch.shell(&format!("PATH= ROUNDPEN_CACHE=cache ./roundpen {arguments}"));
        if geteuid().is_root() {
            command.uid(65534).gid(65534);
        }
        Ran::of(&mut command)
    };
    let later = read_only(&format!("{EVAL} --probes 0"));
    assert!(later.status == 0 && later.stderr.is_empty(), "{later:?}");
    assert_fails(&read_only("eval h.py --game othello --json").report(), "illegal-action", "");
    read_only("eval h.py --game textarena:Nim-v0").assert_refused("run `roundpen setup`");
    assert_eq!(scratch.run("chmod -R u+w cache").status, 0);
}

#[test]
fn after_setup_nothing_is_left_to_download_or_build() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run("roundpen setup --no-numpy --json").report()["cache"], CACHE);
    let ran = scratch.run(&format!(
        "{NO_INDEX} CARGO_NET_OFFLINE=true roundpen eval examples/harnesses/othello.py \
         examples/harnesses/othello.rs --game textarena:Othello-v0 --steps 5 && \
         roundpen build examples/games/higher_or_lower.py -o game.wasm"
    ));
    assert!(ran.status == 0 && ran.stderr.is_empty(), "{ran:?}");
}

#[test]
fn a_download_with_another_hash_is_refused() {
    let script =
        std::fs::read_to_string(repository("host/compile/src/python/download.py")).unwrap();
    let hashes = script.split('"').filter(|text| text.len() == 64);
    let page: String = hashes.map(|hash| format!("<a href=\"fake.whl#sha256={hash}\">")).collect();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let index = format!("PIP_INDEX_URL=http://{} no_proxy=127.0.0.1", server.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut client in server.incoming().flatten().take(2) {
            BufReader::new(&client).lines().find(|line| line.as_ref().unwrap().is_empty());
            std::io::Write::write_all(
                &mut client,
                format!("HTTP/1.0 200 OK\r\n\r\n{page}").as_bytes(),
            )
            .unwrap();
        }
    });
    let ran = Scratch::new().run(&format!("{index} ROUNDPEN_CACHE=cache roundpen setup"));
    ran.assert_refused("does not have its pinned hash");
}

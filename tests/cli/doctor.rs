//! `roundpen doctor`. Python, Rust, the confinement and bubblewrap are real. The container engines
//! are scripts, so that no engine of the machine's is touched.

use std::collections::HashMap;

use serde_json::Value;

use crate::support::*;

const NO_KEYS: &str = "unset GEMINI_API_KEY GOOGLE_API_KEY ANTHROPIC_API_KEY OPENROUTER_API_KEY";

fn with_programs(programs: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    for (name, script) in programs {
        scratch.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
    }
    assert_eq!(scratch.run("mkdir -p bin && chmod -R +x bin").status, 0);
    scratch
}

fn doctor(scratch: &Scratch, variables: &str, flags: &str) -> Ran {
    let ran = scratch
        .run(&format!("{NO_KEYS}; ROUNDPEN_CACHE=cache {variables} '{ROUNDPEN}' doctor {flags}"));
    assert!(ran.status == 0 && ran.stderr.is_empty(), "{ran:?}");
    ran
}

fn findings(scratch: &Scratch, variables: &str) -> HashMap<String, Value> {
    let findings = doctor(scratch, variables, "--json").reports().into_iter();
    findings.map(|finding| (finding["check"].as_str().unwrap().into(), finding)).collect()
}

#[track_caller]
fn assert_lacks(finding: &Value, detail: &str, remedy: &str) {
    let says = |field: &str, words| finding[field].as_str().unwrap().contains(words);
    assert!(finding["ready"] == false, "{finding}");
    assert!(says("detail", detail) && says("remedy", remedy), "{finding}");
}

#[test]
fn what_works_is_ready_and_nothing_is_changed() {
    // It lists a container that a killed run left, which a real run would remove.
    let podman = "echo \"$1\" >> \"$0.calls\"; echo roundpen-2147483647-left";
    let scratch = with_programs(&[("docker", "exit 1"), ("podman", podman)]);
    let found = findings(&scratch, &format!("PATH=\"$PWD/bin:{}\"", *PATH_WITH_BUBBLEWRAP));
    for check in ["python", "wasm-target", "confinement", "containers", "openai-key", "cache"] {
        assert!(found[check]["ready"] == true && found[check]["remedy"].is_null(), "{found:?}");
    }
    assert_eq!(found["bubblewrap"]["ready"], cfg!(target_os = "linux"), "{found:?}");
    assert_eq!(scratch.run("cat bin/podman.calls; ls").stdout, "ps\nbin\ndata\nexamples\n");
}

#[test]
fn what_is_missing_comes_with_the_way_to_get_it() {
    let scratch = with_programs(&[]);
    let found = findings(&scratch, "PATH=$PWD/bin");
    assert_lacks(&found["python"], "`python3` does not start", "install Python 3.9");
    assert_lacks(&found["wasm-target"], "`rustc` does not start", "rustup target add");
    assert_lacks(&found["bubblewrap"], "not installed", "install bubblewrap");
    assert_lacks(&found["containers"], "podman is not installed", "install Docker");
    assert_lacks(&found["gemini-key"], "set GEMINI_API_KEY", "make a key");
    let text = doctor(&scratch, "PATH=$PWD/bin", "").stdout;
    assert!(text.starts_with("python          NOT READY") && text.contains("To get it"), "{text}");
}

#[test]
fn what_is_there_but_does_not_work_is_not_ready() {
    let rustc = "[ \"$1\" = -vV ] && echo rustc $RELEASE || echo \"${0%/bin/rustc}\"";
    let broken = ["python3", "bwrap", "docker", "podman"].map(|it| (it, "echo broken >&2; exit 1"));
    let scratch = with_programs(&[&broken[..], &[("rustc", rustc)]].concat());
    assert_eq!(scratch.run("mkdir -m 777 cache").status, 0);
    let key = format!("ANTHROPIC_API_KEY={SECRET}é");
    let found = findings(&scratch, &format!("PATH=\"$PWD/bin\" RELEASE=1.200.0 {key}"));
    assert_lacks(&found["python"], "broken", "");
    assert_lacks(&found["wasm-target"], "lacks the wasm32-wasip2 target", "");
    assert_lacks(&found["bubblewrap"], "does not work here", "");
    assert_lacks(&found["containers"], "`docker` does not work: (status 1) broken", "");
    assert_lacks(&found["anthropic-key"], "characters that no key has", "");
    assert_lacks(&found["cache"], "another user can write", "ROUNDPEN_CACHE");
    let found = findings(&scratch, "PATH=\"$PWD/bin\" RELEASE=1.80.1");
    assert_lacks(&found["wasm-target"], "Rust 1.80.1 is older than", "update Rust");
}

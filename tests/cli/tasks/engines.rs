//! Choosing and calling container engines. The `docker` and `podman` here are stand-in scripts,
//! which record their arguments and run nothing; containers.rs has the tests with real ones.

use super::*;

pub const IMAGE: &str = r#"echo '[{"Id": "sha256:1", "Config": null}]'"#;

/// A stand-in whose `cases` are those of a shell's `case` on the first argument.
pub fn stand_in(name: &str, cases: &str) -> Scratch {
    let script =
        format!("#!/bin/sh\ncd \"${{0%/*}}\"\necho \"$*\" >>calls\ncase $1 in\n{cases};;\nesac\n");
    let scratch = Scratch::with("script", script);
    // Copied by another process: a file that this one has open for writing could not be run.
    scratch.run(&format!("install script {name}"));
    scratch
}

pub fn connect(scratch: &Scratch, engine: Engine) -> Result<Environments, TaskError> {
    Environments::on_path(engine, "tests", scratch.path(""))
}

pub fn calls(scratch: &Scratch, verb: &str) -> Vec<String> {
    let calls = std::fs::read_to_string(scratch.path("calls")).unwrap();
    calls.lines().filter(|call| call.starts_with(verb)).map(String::from).collect()
}

#[test]
fn a_machine_without_a_working_engine_is_told_what_is_missing() {
    let scratch = stand_in("docker", "*) echo no daemon >&2; exit 1");
    assert_error(connect(&scratch, Engine::Docker), TaskError::Setup, "no daemon");
    assert_error(connect(&scratch, Engine::Podman), TaskError::Setup, "podman is not installed");
    for words in ["bubblewrap is not installed", "no daemon", "podman is not installed"] {
        let prepared = connect(&scratch, Engine::Auto).unwrap().prepare(&load(&[]).unwrap());
        assert_error(prepared, TaskError::Setup, words);
    }
}

#[test]
fn only_the_containers_of_dead_processes_are_cleared() {
    let live = std::process::id();
    let names = format!("roundpen-{live}-a roundpen-2147483646-b roundpen-db other-2147483646-c");
    let scratch = stand_in("docker", &format!("ps) printf '%s\\n' {names}"));
    connect(&scratch, Engine::Docker).unwrap();
    assert!(calls(&scratch, "ps")[0].contains("--filter label=roundpen.machine="));
    assert_eq!(calls(&scratch, "rm"), ["rm --force --volumes roundpen-2147483646-b"]);
}

#[test]
fn a_named_image_wins_and_is_pulled_once_by_many_threads() {
    let scratch = stand_in("podman", &format!("pull) touch got;; image) [ -e got ] && {IMAGE}"));
    let environments = connect(&scratch, Engine::Auto).unwrap();
    let settings = ("task.toml", "environment.docker_image = 'team/tool:1'");
    let task = load(&[settings, ("environment/Dockerfile", "FROM x")]).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(environments.prepare(&task), Ok(Engine::Podman)));
        }
    });
    assert_eq!(calls(&scratch, "pull"), ["pull --quiet docker.io/team/tool:1"]);
    assert!(calls(&scratch, "build").is_empty());
}

#[test]
fn a_dockerfile_on_a_bare_system_is_built_wherever_an_engine_works() {
    let scratch = stand_in("docker", &format!("image) {IMAGE}"));
    let folders = std::env::split_paths(&*PATH_WITH_BUBBLEWRAP);
    let path = std::env::join_paths([scratch.path("")].into_iter().chain(folders)).unwrap();
    let environments = Environments::on_path(Engine::Auto, "tests", path).unwrap();
    let task = load(&[("environment/Dockerfile", "FROM debian")]).unwrap();
    assert_eq!(environments.check(&task), Ok(None));
    assert_eq!(environments.prepare(&task), Ok(Engine::Docker));
}

#[test]
fn a_failing_engine_is_told_from_a_task_that_does_not_build() {
    let task = load(&[("environment/Dockerfile", "FROM x")]).unwrap();
    let prepare = |cases: &str, task: &Task| {
        let scratch = stand_in("docker", &format!("image) exit 1;; {cases}"));
        connect(&scratch, Engine::Docker).unwrap().prepare(task)
    };
    assert_error(prepare("build) echo typo >&2; exit 1", &task), TaskError::Broken, "typo");
    let dies = "build) touch down; exit 1;; ps) [ ! -e down ]";
    assert_error(prepare(dies, &task), TaskError::Engine, "does not work");
    assert_error(prepare("pull) exit 1", &load(&[]).unwrap()), TaskError::Engine, "cannot pull");
}

#[test]
fn a_failed_build_is_not_repeated_for_each_trial_but_a_failed_pull_is() {
    let scratch = stand_in("docker", "image|build|pull) exit 1");
    let environments = connect(&scratch, Engine::Docker).unwrap();
    for files in [&[("environment/Dockerfile", "FROM x")][..], &[]].repeat(2) {
        assert!(environments.prepare(&load(files).unwrap()).is_err());
    }
    assert_eq!([calls(&scratch, "build").len(), calls(&scratch, "pull").len()], [1, 2]);
}

#[test]
fn a_container_that_does_not_start_is_the_engines_fault_and_is_removed() {
    let scratch = stand_in("docker", &format!("image) {IMAGE};; run) echo busy >&2; exit 125"));
    let settings = "environment = { cpus = 0.5, memory = '1.5G', allow_internet = false }";
    let started = connect(&scratch, Engine::Docker)
        .unwrap()
        .start(&load(&[("task.toml", settings)]).unwrap());
    assert!(started.as_ref().is_err_and(TaskError::is_retryable));
    assert_error(started, TaskError::Engine, "busy");
    assert!(calls(&scratch, "run")[0].contains("--cpus=0.5 --memory=1536m --network=none"));
    assert_eq!(calls(&scratch, "rm").len(), 1);
}

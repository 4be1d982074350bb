//! Task environments, with real shells. They run under bubblewrap; .ci/run and checks/containers
//! run them again, and the ignored ones too, with `ROUNDPEN_TEST_ENGINE` naming a container engine.

mod bubblewrap;
mod commands;
mod compose;
mod containers;
mod engines;
mod format;
mod leftovers;
mod verifying;

use std::sync::LazyLock;
use std::time::Duration;

use roundpen_task::{Engine, Environment, Environments, Output, Task, TaskError};

use crate::support::{PATH_WITH_BUBBLEWRAP, Scratch, repository};

const AMPLE: Duration = Duration::from_secs(120);
const PASS: &str = "echo 1 >/logs/verifier/reward.txt";
const NO_NETWORK: &str = "[environment]\nnetwork_mode = 'no-network'\n";

static ENVIRONMENTS: LazyLock<Environments> = LazyLock::new(|| environments(engine()));

fn engine() -> Engine {
    std::env::var("ROUNDPEN_TEST_ENGINE").map_or(Engine::Bubblewrap, |name| name.parse().unwrap())
}

fn environments(engine: Engine) -> Environments {
    Environments::on_path(engine, "tests, é", &*PATH_WITH_BUBBLEWRAP).unwrap()
}

/// A folder with a small task in `t/`, and these files over it.
fn folder(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    let least =
        [("task.toml", NO_NETWORK), ("instruction.md", "Do it.\n"), ("tests/test.sh", PASS)];
    for (name, content) in least.iter().chain(files) {
        scratch.write(&format!("t/{name}"), content);
    }
    scratch
}

fn load(files: &[(&str, &str)]) -> Result<Task, TaskError> {
    Task::load(folder(files).path("t"))
}

fn start(files: &[(&str, &str)]) -> Environment {
    ENVIRONMENTS.start(&load(files).unwrap()).unwrap()
}

fn exec(environment: &Environment, command: &str) -> Output {
    environment.exec(command, &[], AMPLE, 10_000).unwrap()
}

/// What a command that must succeed prints.
#[track_caller]
fn said(environment: &Environment, command: &str) -> String {
    let output = exec(environment, command);
    assert!(output.succeeded(), "{command}: {output:?}");
    output.text.trim_end().into()
}

/// The error is of this kind, and has these words.
#[track_caller]
fn assert_error<T>(result: Result<T, TaskError>, kind: fn(String) -> TaskError, words: &str) {
    let Err(error) = result else { panic!("wanted an error with {words:?}") };
    let text = error.to_string();
    assert!(text.contains(words) && error == kind(text), "wanted {words:?}: {error:?}");
}

fn examples() -> Vec<Task> {
    let tasks = Task::all_in(repository("examples/tasks")).unwrap();
    assert!(tasks.len() >= 19);
    tasks
}

fn in_parallel(tasks: &[Task], check: impl Fn(&Task) + Sync) {
    std::thread::scope(|scope| {
        for some in tasks.chunks(6) {
            scope.spawn(|| some.iter().for_each(&check));
        }
    });
}

#[test]
fn each_example_scores_one_when_solved_and_zero_when_left_alone() {
    let check = |task: &Task| {
        let solved = ENVIRONMENTS.start(task).unwrap();
        let solution = solved.run_solution().unwrap();
        let verdict = solved.verify().unwrap();
        assert!(solution.succeeded() && verdict.reward == 1.0, "{task:?} {solution:?} {verdict:?}");
        let verdict = ENVIRONMENTS.start(task).unwrap().verify().unwrap();
        assert!(verdict.reward == 0.0 && !verdict.timed_out, "{task:?} {verdict:?}");
    };
    in_parallel(&examples(), check);
}

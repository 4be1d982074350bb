use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use roundpen_arena::{Cache, Compiler, Executor, Sandbox, Worker};
use serde_json::Value;
use tempfile::TempDir;

pub const ROUNDPEN: &str = env!("CARGO_BIN_EXE_roundpen");
pub const CACHE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache");
pub const SECRET: &str = "sk-do-not-leak-4242";

/// The library, on the same cache as the command.
pub static EXECUTOR: LazyLock<Executor> = LazyLock::new(|| {
    let sandbox = Sandbox::new(Sandbox::DEFAULT_STACK).unwrap();
    Executor::with(Compiler::new(sandbox, Cache::at(CACHE).unwrap(), Worker::command(ROUNDPEN)))
});

/// `PATH`, with bubblewrap on it: the tests of tasks fetch a copy if there is none.
pub static PATH_WITH_BUBBLEWRAP: LazyLock<String> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/bubblewrap");
    let fetched = Ran::of(Command::new(repository("tests/fetch-bubblewrap")).arg(folder));
    assert_eq!(fetched.status, 0, "{}", fetched.stderr);
    format!("{}:{folder}/bin", std::env::var("PATH").unwrap())
});

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path).canonicalize().unwrap()
}

/// The rows of a table under tests/data, without its header.
pub fn rows(path: &str) -> Vec<Vec<String>> {
    let table = std::fs::read_to_string(repository(&format!("tests/data/{path}"))).unwrap();
    table.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
}

/// A folder to run the command in. `examples` and `data` lead into the repository.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("round pén ").tempdir().unwrap();
        for (name, target) in [("examples", "examples"), ("data", "tests/data")] {
            std::os::unix::fs::symlink(repository(target), folder.path().join(name)).unwrap();
        }
        Self(folder)
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let scratch = Self::new();
        scratch.write(name, content);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// A shell command, with `roundpen` on the path and a key in the environment.
    pub fn shell(&self, line: &str) -> Command {
        let folder = Path::new(ROUNDPEN).parent().unwrap().display();
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(&self.0);
        let runs_tasks = ["roundpen agent", "roundpen evolve"].iter().any(|it| line.contains(it));
        let path =
            if runs_tasks { &*PATH_WITH_BUBBLEWRAP } else { &std::env::var("PATH").unwrap() };
        command.env("PATH", format!("{folder}:{path}"));
        command.env("ROUNDPEN_CACHE", CACHE).env("OPENAI_API_KEY", SECRET);
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.shell(line))
    }

    /// The one report of `roundpen eval ARGUMENTS`, with probes off.
    pub fn eval(&self, arguments: &str) -> Value {
        self.probed(&format!("{arguments} --probes 0"))
    }

    /// The one report of `roundpen eval ARGUMENTS`.
    pub fn probed(&self, arguments: &str) -> Value {
        self.run(&format!("roundpen eval {arguments} --json")).report()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert!(!stdout.contains(SECRET) && !stderr.contains(SECRET), "{stdout}{stderr}");
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    pub fn reports(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn report(&self) -> Value {
        let [report] = self.reports().try_into().unwrap_or_else(|_| panic!("{self:?}"));
        report
    }

    /// The job was not done, and the error says this.
    #[track_caller]
    pub fn assert_refused(&self, words: &str) {
        assert!(self.status == 2 && self.stderr.contains(words), "wanted {words:?}: {self:?}");
    }
}

#[track_caller]
pub fn assert_clean(report: &Value) {
    assert_eq!(report["failures"], serde_json::json!([]), "{}", report["harness"]);
    assert!(report["steps"].as_u64() > Some(0) && report["legal_rate"] == 1.0, "{report}");
}

/// The first failure is the harness's, is of this kind, and its message has these words.
#[track_caller]
pub fn assert_fails(report: &Value, kind: &str, words: &str) {
    let failure = &report["failures"][0];
    assert!(failure["kind"] == kind && failure["blame"] == "harness", "wanted {kind}: {report}");
    assert!(message(report).contains(words), "wanted {words:?}: {}", message(report));
}

pub fn message(report: &Value) -> &str {
    report["failures"][0]["message"].as_str().unwrap()
}

pub fn without_seconds(mut report: Value) -> Value {
    report.as_object_mut().unwrap().remove("seconds").unwrap();
    report
}

/// A tic-tac-toe harness that runs `body` before it plays the first free cell.
pub fn python_harness(body: &str) -> String {
    let body = body.replace('\n', "\n    ");
    format!(
        "def propose_action(board):\n    {body}\n    \
         return next(c for c in board.rpartition('Board:')[2] if c.isdigit())\n\
         def is_legal_action(board, action):\n    return True\n"
    )
}

/// As [`python_harness`]. `body` is on line 2.
pub fn rust_harness(body: &str) -> String {
    format!(
        "pub fn propose_action(board: &str) -> String {{\n    {body}\n    \
         board.rsplit(\"Board:\").next().unwrap().matches(char::is_numeric).next().unwrap().into()\n}}\n\
         pub fn is_legal_action(_: &str, _: &str) -> bool {{ true }}\n"
    )
}

/// One step of tic-tac-toe, with further flags.
pub fn first_step(name: &str, source: impl AsRef<[u8]>, flags: &str) -> Value {
    Scratch::with(name, source)
        .eval(&format!("{name} --game tic-tac-toe --envs 1 --steps 1 {flags}"))
}

pub fn python_step(body: &str, flags: &str) -> Value {
    first_step("h.py", python_harness(body), flags)
}

pub fn rust_step(body: &str, flags: &str) -> Value {
    first_step("h.rs", rust_harness(body), flags)
}

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use roundpen_sandbox::{Error, Fault, FaultKind, HostError, Layout, precompile};

use crate::cache::{cannot, read, write};
use crate::process::run_limited;

const FIRST_ARGUMENT: &str = "--roundpen-worker";
const COMPACT: &str = "compact";
const POOLED: &str = "pooled";
/// An exit status that no other failure has.
const REFUSED: i32 = 65;
const PANICKED: i32 = 101;

/// The program that turns components into native code.
///
/// A hostile component can keep Cranelift busy without end, so that work is done in a
/// child process that can be killed. A library cannot know which program to start for it.
#[derive(Clone, Debug)]
pub struct Worker {
    program: PathBuf,
    first_arguments: Vec<OsString>,
    pub(crate) shipped: Option<PathBuf>,
}

impl Worker {
    /// Makes the running program its own worker. Call it first thing in `main`:
    /// in a child that was started as a worker, it does that job and exits.
    pub fn this_program() -> Result<Self, HostError> {
        Self::work_if_asked(&std::env::args_os().skip(1).collect::<Vec<_>>());
        let path = std::env::current_exe().map(Self::command);
        path.map_err(|error| HostError::because("cannot find this program's file", error))
    }

    /// If these are the arguments that a worker is started with, does that job and exits.
    pub fn work_if_asked(arguments: &[OsString]) {
        if let [first, layout, input, output] = arguments
            && first == FIRST_ARGUMENT
        {
            std::process::exit(serve(layout, input.as_ref(), output.as_ref()));
        }
    }

    /// Uses the `roundpen` command at `path`, which must be of this version. For code
    /// that does not own `main`, such as tests and plug-ins.
    pub fn command(path: impl Into<PathBuf>) -> Self {
        Self { program: path.into(), first_arguments: Vec::new(), shipped: None }
    }

    /// For a program that needs these arguments to get to [`Self::work_if_asked`].
    pub fn with_arguments(self, first_arguments: Vec<OsString>) -> Self {
        Self { first_arguments, ..self }
    }

    /// For an installation that brings interpreters in `folder`, laid out as in a cache.
    pub fn shipped_with(self, folder: PathBuf) -> Self {
        Self { shipped: Some(folder), ..self }
    }

    pub(crate) fn compile(
        &self,
        layout: Layout,
        component: &Path,
        native_code: &Path,
        cpu_seconds: u64,
    ) -> Result<(), Error> {
        let layout = if layout == Layout::Compact { COMPACT } else { POOLED };
        let mut command = Command::new(&self.program);
        command.args(&self.first_arguments);
        command.args([FIRST_ARGUMENT, layout]).args([component, native_code]);
        let finished = run_limited(&mut command, cpu_seconds)
            .map_err(cannot("run the worker", &self.program))?;
        if let Some(overrun) = finished.overrun() {
            return Err(Fault::new(FaultKind::CompileError, overrun).into());
        }
        match finished.status.code() {
            Some(0) if native_code.exists() => Ok(()),
            Some(REFUSED) => Err(Fault::new(FaultKind::CompileError, finished.stderr).into()),
            // Cranelift panics at some of its own limits. A failed system call is not among them.
            Some(PANICKED) if !finished.stderr.contains("Os {") => {
                let message = format!("the component crashed the compiler:\n{}", finished.stderr);
                Err(Fault::new(FaultKind::CompileError, message).into())
            }
            _ => {
                let what =
                    format!("the worker {} failed ({})", self.program.display(), finished.status);
                Err(HostError::because(what, finished.stderr.trim()).into())
            }
        }
    }
}

fn serve(layout: &OsString, component: &Path, native_code: &Path) -> i32 {
    let layout = if layout == COMPACT { Layout::Compact } else { Layout::Pooled };
    let job = || Ok(write(native_code, precompile(layout, &read(component)?)?)?);
    match job() {
        Ok(()) => 0,
        Err(Error::Guest(fault)) => {
            eprintln!("not a usable WebAssembly component: {}", fault.message);
            REFUSED
        }
        Err(Error::Host(error)) => {
            eprintln!("{error}");
            1
        }
    }
}

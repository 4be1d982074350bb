//! The `roundpen` command: arguments in, text or JSON out.
#![allow(missing_docs, reason = "clap would show the comments of flags as help")]

mod advice;
mod agent;
mod build;
mod cache;
mod check;
mod completions;
mod doctor;
mod eval;
mod evolve;
mod export;
mod game_args;
mod games;
mod inspect;
mod interrupt;
mod limit_args;
mod model_args;
mod new;
mod play;
mod report;
mod serve;
mod server_args;
mod setup;
mod show;
mod synth;
mod terminal;
mod trial_args;
mod values;

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;

use clap::{CommandFactory, Parser, Subcommand};
use roundpen_arena::{Cache, Compiler, Error, Executor, Fault, HostError, Sandbox, Worker};
use roundpen_model::Secrets;

/// The flags of the commands that the Python package takes as keywords. No part of the stable API.
#[doc(hidden)]
pub mod flags {
    pub use crate::agent::Args as Agent;
    pub use crate::eval::Args as Eval;
    pub use crate::limit_args::LimitArgs;
    pub use crate::play::Args as Play;
    pub use crate::synth::Args as Synth;
}

/// Runs untrusted agent harnesses in a WebAssembly sandbox.
#[derive(Parser)]
#[command(name = "roundpen", version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play harnesses on a game, and report how they fare
    Eval(Box<eval::Args>),
    /// Play matches between harnesses, models and people
    Play(Box<play::Args>),
    /// Have a model write a harness for a game
    Synth(Box<synth::Args>),
    /// Run a terminal agent on tasks, and report its pass rates
    Agent(Box<agent::Args>),
    /// Have a terminal agent improve its own harness
    Evolve(Box<evolve::Args>),
    /// Turn a source into one component that other hosts can run
    Build(Box<build::Args>),
    /// Show what a component or a source exports, imports and carries
    Inspect(Box<inspect::Args>),
    /// Answer calls to a harness over HTTP
    Serve(Box<serve::Args>),
    /// Write what happened in a run as one HTML file
    Report(report::Args),
    /// Print what happened in a run, or in one part of it
    Show(show::Args),
    /// Print a run's prompts and replies, as lines of JSON
    Export(export::Args),
    /// List the games, or show one's rules and first observation
    Games(games::Args),
    /// Check that games keep their side of the contract
    Check(check::Args),
    /// Write a harness, a game or an agent harness to start from
    New(new::Args),
    /// Download and build now what the first use would
    Setup(setup::Args),
    /// Say what is ready on this machine, and how to get the rest
    Doctor(doctor::Args),
    /// Show or clear the cache of interpreters and compiled code
    Cache(cache::Args),
    /// Print a script that completes commands and flags in a shell
    Completions(completions::Args),
}

const AFTER_HELP: &str = "\
Exit status: 0 the harness held, 1 the harness fell short, 2 the job could not be done.

Examples:
  roundpen doctor
  roundpen new harness mine.py
  roundpen eval mine.py --game tic-tac-toe";

const RESUMES: &str = "Nothing is lost: the same command resumes the run.";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Held = 0,
    FellShort = 1,
    NotDone = 2,
}

/// Runs a command line, whose first word is the program's name, and returns the exit status.
/// For help and for wrong usage it ends the process.
pub fn main(arguments: Vec<OsString>, worker: Result<Worker, HostError>) -> u8 {
    let status = run(&arguments, worker).unwrap_or_else(|error| {
        let reader_left = error.downcast_ref().map(io::Error::kind) == Some(ErrorKind::BrokenPipe);
        if !reader_left {
            terminal::note(&Secrets::of_arguments(&arguments).scrub(&advice::explain(&error)));
        }
        Status::NotDone
    });
    status as u8
}

fn run(arguments: &[OsString], worker: Result<Worker, HostError>) -> anyhow::Result<Status> {
    let worker = worker?;
    match parse(arguments).command {
        Command::Eval(args) => eval::run(&args, worker),
        Command::Play(args) => play::run(&args, worker),
        Command::Synth(args) => synth::run(&args, worker),
        Command::Agent(args) => agent::run(&args, worker),
        Command::Evolve(args) => evolve::run(&args, worker),
        Command::Build(args) => build::run(&args, worker),
        Command::Inspect(args) => inspect::run(&args, worker),
        Command::Serve(args) => serve::run(&args, worker),
        Command::Report(args) => report::run(&args),
        Command::Show(args) => show::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Games(args) => games::run(&args, worker),
        Command::Check(args) => check::run(&args, worker),
        Command::New(args) => new::run(&args),
        Command::Setup(args) => setup::run(&args, worker),
        Command::Doctor(args) => doctor::run(&args),
        Command::Cache(args) => cache::run(&args),
        Command::Completions(args) => completions::run(&args),
    }
}

/// clap quotes an argument that it refuses, with any key in it.
fn parse(arguments: &[OsString]) -> Arguments {
    Arguments::try_parse_from(arguments).unwrap_or_else(|error| {
        let text = error.to_string();
        let shown = Secrets::of_arguments(arguments).scrub(&text);
        if shown == text || !error.use_stderr() {
            error.exit();
        }
        terminal::note(shown.trim_end());
        std::process::exit(error.exit_code())
    })
}

/// All commands and flags. No part of the stable API.
#[doc(hidden)]
pub fn command() -> clap::Command {
    Arguments::command()
}

/// A guest's fault is a result to show, and only the host's error ends a command.
fn or_fault<T>(result: Result<T, Error>) -> Result<Result<T, Fault>, HostError> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Error::Guest(fault)) => Ok(Err(fault)),
        Err(Error::Host(error)) => Err(error),
    }
}

/// Reports a source that does not load. In JSON, the field that would hold the result is null.
fn unfit(json: bool, field: &str, source: &Path, fault: &Fault) -> anyhow::Result<Status> {
    match json {
        true => terminal::print_json(&serde_json::json!({ field: null, "fault": fault }))?,
        false => terminal::note(&format!("{}: {fault}", source.display())),
    }
    Ok(Status::FellShort)
}

/// An executor with the user's cache, which announces its set-up on standard error.
pub fn executor(worker: Worker, stack: u64) -> anyhow::Result<Executor> {
    executor_in(Sandbox::new(stack)?, worker)
}

fn executor_in(sandbox: Sandbox, worker: Worker) -> anyhow::Result<Executor> {
    let cache = Cache::for_user()?.on_set_up(|step| terminal::note(&format!("{step} (once)...")));
    Ok(Executor::with(Compiler::new(sandbox, cache, worker)))
}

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
mod frontend;
mod games;
mod inspect;
mod new;
mod play;
mod report;
mod serve;
mod setup;
mod show;
mod signals;
mod synth;
mod terminal;

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use clap::{CommandFactory, Parser, Subcommand};
use roundpen_api as api;
use roundpen_arena::{Fault, HostError, Libraries, Worker};
use roundpen_model::Secrets;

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
    Agent(Box<api::AgentOptions>),
    /// Have a terminal agent improve its own harness
    Evolve(Box<api::EvolveOptions>),
    /// Turn a source into one component that other hosts can run
    Build(Box<api::BuildOptions>),
    /// Show what a component or a source exports, imports and carries
    Inspect(Box<api::InspectOptions>),
    /// Answer calls to a harness over HTTP
    Serve(Box<api::ServeOptions>),
    /// Write what happened in a run as one HTML file
    Report(report::Args),
    /// Print what happened in a run, or in one part of it
    Show(show::Args),
    /// Print a run's prompts and replies, as lines of JSON
    Export(export::Args),
    /// List the games, or show one's rules and first observation
    Games(games::Args),
    /// Check that games keep their side of the contract
    Check(api::CheckOptions),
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
/// For help and for wrong usage it ends the process. Only the Python package has `libraries`.
pub fn main(
    arguments: Vec<OsString>,
    worker: Result<Worker, HostError>,
    libraries: Option<Arc<dyn Libraries>>,
) -> u8 {
    let frontend = worker.map(|worker| frontend::CommandLine { worker, libraries });
    let status =
        frontend.map_err(Into::into).and_then(|it| run(&arguments, &it)).unwrap_or_else(|error| {
            let reader_left =
                error.downcast_ref().map(io::Error::kind) == Some(ErrorKind::BrokenPipe);
            if !reader_left {
                terminal::note(&Secrets::of_arguments(&arguments).scrub(&advice::explain(&error)));
            }
            Status::NotDone
        });
    status as u8
}

fn run(arguments: &[OsString], frontend: &frontend::CommandLine) -> anyhow::Result<Status> {
    match parse(arguments).command {
        Command::Eval(args) => eval::run(&args, frontend),
        Command::Play(args) => play::run(&args, frontend),
        Command::Synth(args) => synth::run(&args, frontend),
        Command::Agent(args) => agent::run(&args, frontend),
        Command::Evolve(args) => evolve::run(&args, frontend),
        Command::Build(args) => build::run(&args, frontend),
        Command::Inspect(args) => inspect::run(&args, frontend),
        Command::Serve(args) => serve::run(&args, frontend.worker.clone()),
        Command::Report(args) => report::run(&args),
        Command::Show(args) => show::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Games(args) => games::run(&args, frontend),
        Command::Check(args) => check::run(&args, frontend),
        Command::New(args) => new::run(&args),
        Command::Setup(args) => setup::run(&args, frontend),
        Command::Doctor(args) => doctor::run(&args),
        Command::Cache(args) => cache::run(&args),
        Command::Completions(args) => completions::run(&args),
    }
}

/// clap's error quotes the argument that it refuses, so any key in that is hidden first.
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

/// Reports a source that does not load. In JSON, the field that would hold the result is null.
fn unfit(json: bool, field: &str, source: &Path, fault: &Fault) -> anyhow::Result<Status> {
    match json {
        true => terminal::print_json(&serde_json::json!({ field: null, "fault": fault }))?,
        false => terminal::note(&format!("{}: {fault}", source.display())),
    }
    Ok(Status::FellShort)
}

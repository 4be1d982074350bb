//! Black-box tests of the `roundpen` command, with real components and real TextArena.

mod agent;
mod build;
mod components;
mod determinism;
mod eval;
mod evolve;
mod game_modules;
mod games;
mod hooks;
mod limits;
mod models;
mod opponents;
mod play;
mod probes;
mod python;
mod runs;
mod rust;
mod samples;
mod scripted;
mod search;
mod serve;
mod server;
mod setup;
mod support;
mod tasks;
mod textarena;

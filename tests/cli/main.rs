//! Black-box tests of the `roundpen` command, with real components and real TextArena.

mod components;
mod determinism;
mod eval;
mod game_modules;
mod games;
mod limits;
mod models;
mod opponents;
mod play;
mod probes;
mod python;
mod runs;
mod rust;
mod samples;
mod server;
mod scripted;
mod search;
mod setup;
mod support;
mod textarena;

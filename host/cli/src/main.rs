//! The `roundpen` program. The Python package starts the same command from its own script.

use std::process::ExitCode;

use roundpen_arena::Worker;

fn main() -> ExitCode {
    ExitCode::from(roundpen::main(std::env::args_os().collect(), Worker::this_program(), None))
}

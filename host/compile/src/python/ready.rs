//! Whether this machine's Python can build the interpreters.

use roundpen_sandbox::HostError;

use super::{DOWNLOAD, python};
use crate::process::run_tool;

/// Loads the script that set-up runs, and returns Python's version. It downloads nothing.
pub fn try_python() -> Result<String, HostError> {
    let mut command = python(include_str!("ready.py"));
    run_tool(command.arg(DOWNLOAD), "use Python")
}

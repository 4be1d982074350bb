//! A process group that cannot outlive us.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

/// Its members are killed when it is dropped, or when this process ends in any way.
pub struct Group(Child);

impl Group {
    pub fn new() -> io::Result<Self> {
        // Ctrl-C does not reach another group, and no handler of ours runs on `kill -9`. So the
        // leader waits for its input to close, which the kernel sees to.
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "read line; kill -s KILL 0"]).env_clear().process_group(0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    pub fn id(&self) -> i32 {
        Pid::from_child(&self.0).as_raw_pid()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

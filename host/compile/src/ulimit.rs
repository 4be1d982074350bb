//! Tells when a compiler failed through no fault of what it was given.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use bytesize::{ByteSize, GIB, MIB};
use rustix::process::{Resource, Signal, getrlimit};

/// A limit that the user's shell can set.
struct Ulimit {
    flag: char,
    resource: Resource,
    /// With this much, only a runaway fails.
    ample: u64,
    /// What ends a process that meets the limit.
    signals: &'static [Signal],
    /// What it says otherwise, or its parent says of it.
    words: &'static [&'static str],
}

const ADDRESS_SPACE: Ulimit = Ulimit {
    flag: 'v',
    resource: Resource::As,
    ample: 2 * GIB,
    signals: &[Signal::ABORT, Signal::SEGV, Signal::BUS],
    words: &["out of memory", "allocate memory", "failed to map", "temporarily unavailable", "SIG"],
};
const DATA: Ulimit = Ulimit { flag: 'd', resource: Resource::Data, ample: GIB, ..ADDRESS_SPACE };
const FILE_SIZE: Ulimit = Ulimit {
    flag: 'f',
    resource: Resource::Fsize,
    ample: 256 * MIB,
    signals: &[Signal::XFSZ],
    words: &["File too large", "SIGXFSZ"],
};

/// What kept a failed compiler from giving a verdict, if anything did. An author can make it say
/// any words, so those count only under a limit that is really tight.
pub fn outside_cause(status: ExitStatus, stderr: &str) -> Option<String> {
    let ended_by =
        |signals: &[Signal]| signals.iter().any(|it| status.signal() == Some(it.as_raw()));
    if ended_by(&[Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT]) {
        return Some(format!("it was stopped from outside ({status})"));
    }
    [ADDRESS_SPACE, DATA, FILE_SIZE].iter().find_map(|limit| {
        let bytes = getrlimit(limit.resource).current.filter(|bytes| *bytes < limit.ample)?;
        let shows = ended_by(limit.signals) || limit.words.iter().any(|it| stderr.contains(it));
        let (flag, allowed, ample) = (limit.flag, ByteSize(bytes), ByteSize(limit.ample));
        shows.then(|| format!("`ulimit -{flag}` allows it only {allowed}; raise that to {ample}"))
    })
}

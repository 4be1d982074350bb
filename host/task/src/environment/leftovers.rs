//! Keeps the processes that an agent left running from supplying the reward.
//!
//! They may be the services that the task asks for, so they cannot be killed, and a container has
//! no way to hide a folder from one of root's processes. So they are paused, and take turns with
//! the tests whenever those wait. A change to /tests or the reward in their turn is theirs alone.
//!
//! Turns make a service slow, so in long tests they give way to running together. The leftovers
//! then get one more long turn after the reward is read, in which a loop shows itself.

use std::time::Duration;

use super::Environment;
use crate::Output;
use crate::error::Result;

/// For how long in all the tests stand still before turns are given up.
const MOST_HELD: Duration = Duration::from_secs(2);
/// The length of each of the two turns after the tests: one with bait, and one without.
const LAST_TURN: Duration = Duration::from_millis(2500);

/// What the agent left running.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leftovers {
    None,
    /// They have never run at the same time as the tests.
    Apart,
    Together,
}

impl Environment {
    /// Notes what runs before the agent begins. That is the task's own, and trusted.
    pub(super) fn note_services(&self) {
        self.channel.lock().unwrap().request("note_services");
    }

    /// Call it before the tests are copied in.
    pub(super) fn pause_leftovers(&self) -> Result<Leftovers> {
        let reply = self.ask(r#"pause_leftovers; printf %s "$offence$leftovers""#)?;
        Ok(if reply.is_empty() { Leftovers::None } else { Leftovers::Apart })
    }

    /// Calls `tests` with their time limit. It must run one command.
    pub(super) fn run_beside(
        &self,
        leftovers: &mut Leftovers,
        timeout: Duration,
        tests: impl FnOnce(Duration) -> Result<Output>,
    ) -> Result<Output> {
        if *leftovers == Leftovers::None {
            return tests(timeout);
        }
        let hundredths = MOST_HELD.as_millis() / 10;
        self.channel.lock().unwrap().request(&format!("takes_turns={hundredths}"));
        let ran = tests(timeout + MOST_HELD)?;
        if !self.ask(r#"printf %s "$together"; end_turns"#)?.is_empty() {
            *leftovers = Leftovers::Together;
            self.remove_stray_json()?;
        }
        Ok(ran)
    }

    /// Says why the reward does not count, if so. Read the reward first: this may remove it.
    pub(super) fn offence_of(&self, leftovers: Leftovers) -> Result<Option<String>> {
        if leftovers == Leftovers::None {
            return Ok(None);
        }
        if leftovers == Leftovers::Together {
            self.ask(r#""$rm" -rf $rewards"#)?;
            for _ in 0..2 {
                self.ask("open_turn")?;
                std::thread::sleep(LAST_TURN);
                self.ask("close_turn")?;
            }
        }
        let offence = self.ask(r#"printf %s "$offence""#)?;
        let why = format!("The trial failed: a process that the agent left running {offence}.\n");
        Ok((!offence.is_empty()).then_some(why))
    }

    /// reward.json wins over reward.txt, so one write at any time in a long test would be enough.
    /// It is not the work of tests that never name it and that wrote reward.txt after it.
    fn remove_stray_json(&self) -> Result<()> {
        let tests = &self.task.0.tests;
        let mut files = tests.entries().filter_map(|(path, _)| tests.file(path));
        if !files.any(|file| memchr::memmem::find(file, b"reward.json").is_some()) {
            self.ask(r#"set -- $rewards; [ ! $2 -nt $1 ] || "$rm" -f $1"#)?;
        }
        Ok(())
    }

    fn ask(&self, request: &str) -> Result<String> {
        let reply = self.channel.lock().unwrap().ask(request);
        self.processes.check_running()?;
        reply.map_err(|error| error.in_task(self.task.name()))
    }
}

//! Running a task's tests and reading their reward.

use std::collections::BTreeMap;

use super::channel::quote;
use super::{Environment, SCRIPT_OUTPUT};
use crate::TaskError;
use crate::error::Result;
use crate::task::Content;

/// Whatever the agent put where the tests and their reward go is removed, and no link followed.
/// Other files in /logs/verifier stay, since a task's services may log there for its tests.
const CLEAR: &str = r#"for folder in /logs /logs/verifier /tests; do
  if [ -L $folder ] || [ ! -d $folder ]; then rm -f $folder; fi
done
mkdir -p /logs/verifier
chmod 777 /logs/verifier
rm -rf /logs/verifier/reward.json /logs/verifier/reward.txt"#;

const READ_REWARD: &str = r#"for file in reward.json reward.txt; do
  if [ -f /logs/verifier/$file ]; then echo $file; exec head -c 65536 /logs/verifier/$file; fi
done"#;

/// What a task's tests found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    /// The reward that counts; 0 if the tests ran out of time.
    pub reward: f64,
    /// All that the tests wrote, by key.
    pub rewards: BTreeMap<String, f64>,
    /// The head and tail of what the tests printed.
    pub output: String,
    /// The tests ran out of time.
    pub timed_out: bool,
    passed: bool,
}

impl Verdict {
    /// Whether the tests wrote a reward of at least [`Task::pass_at`](crate::Task::pass_at).
    pub fn passed(&self) -> bool {
        self.passed
    }
}

impl Environment {
    /// Copies the task's tests to /tests and runs them. Call it once the agent has ended.
    pub fn verify(&self) -> Result<Verdict> {
        let Content { config, tests, scoring, .. } = &*self.task.0;
        let stale = if self.image_has_tests {
            let names = tests.0.keys().filter(|path| !path.contains('/'));
            Vec::from_iter(names.map(|name| quote(&format!("/tests/{name}")))).join(" ")
        } else {
            "/tests".into()
        };
        let clear = format!("{CLEAR}\nrm -rf {stale}");
        let mut leftovers = self.pause_leftovers()?;
        self.upload("/tests", tests.entries(), &clear, "chmod +x test.sh")?;

        let ran = self.run_beside(&mut leftovers, config.verifier.timeout, |timeout| {
            self.run(&self.verifier, "/tests/test.sh", &[], timeout, SCRIPT_OUTPUT)
        })?;
        if ran.timed_out {
            return Ok(Verdict { output: ran.text, timed_out: true, ..Verdict::default() });
        }
        let found = self.run_as_root("read the reward", READ_REWARD, &[])?;
        if let Some(output) = self.offence_of(leftovers)? {
            return Ok(Verdict { output, ..Verdict::default() });
        }
        let read = match found.split_once('\n') {
            Some((file, text)) => scoring.read(file, text),
            None => Err("the tests left no reward in /logs/verifier".into()),
        };
        let (reward, rewards) =
            read.map_err(|why| TaskError::NoReward(format!("{why}; test.sh: {}", ran.summary())))?;
        let passed = reward >= scoring.pass_at;
        Ok(Verdict { reward, rewards, output: ran.text, timed_out: false, passed })
    }
}

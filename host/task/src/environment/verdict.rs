//! Running a task's tests and reading their reward.

use serde_json::Value;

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
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// The reward that the tests wrote; 0 if they ran out of time.
    pub reward: f64,
    /// The head and tail of what the tests printed.
    pub output: String,
    /// The tests ran out of time.
    pub timed_out: bool,
}

impl Verdict {
    /// Whether the reward is 1 or more.
    pub fn passed(&self) -> bool {
        self.reward >= 1.0
    }
}

impl Environment {
    /// Copies the task's tests to /tests and runs them. Call it once the agent has ended.
    pub fn verify(&self) -> Result<Verdict> {
        let Content { config, tests, .. } = &*self.task.0;
        let stale = if self.image_has_tests {
            let names = tests.0.keys().filter(|path| !path.contains('/'));
            Vec::from_iter(names.map(|name| quote(&format!("/tests/{name}")))).join(" ")
        } else {
            "/tests".into()
        };
        let clear = format!("{CLEAR}\nrm -rf {stale}");
        self.upload("/tests", tests.entries(), &clear, "chmod +x test.sh")?;

        let timeout = config.verifier.timeout;
        let ran = self.run(&self.verifier, "/tests/test.sh", &[], timeout, SCRIPT_OUTPUT)?;
        if ran.timed_out {
            return Ok(Verdict { reward: 0.0, output: ran.text, timed_out: true });
        }
        match reward(&self.run_as_root("read the reward", READ_REWARD, &[])?) {
            Ok(reward) => Ok(Verdict { reward, output: ran.text, timed_out: false }),
            Err(why) => Err(TaskError::NoReward(format!("{why}; test.sh: {}", ran.summary()))),
        }
    }
}

fn reward(found: &str) -> std::result::Result<f64, String> {
    let (file, text) =
        found.split_once('\n').ok_or("the tests left no reward in /logs/verifier")?;
    let text = text.trim_start_matches('\u{feff}').trim();
    let (reward, wanted) = match file {
        "reward.json" => (json_reward(text), "an object with one number, or one named `reward`"),
        _ => (text.parse().ok(), "a number"),
    };
    reward.filter(|it| it.is_finite()).ok_or(format!("/logs/verifier/{file} is not {wanted}"))
}

fn json_reward(text: &str) -> Option<f64> {
    let Value::Object(rewards) = serde_json::from_str(text).ok()? else { return None };
    let only = rewards.values().next().filter(|_| rewards.len() == 1);
    let reward = rewards.get("reward").or(only)?;
    reward.as_f64().or(reward.as_bool().map(f64::from))
}

//! What a run is to do, and how much that is.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use roundpen_agent::AgentLimits;
use roundpen_model::Model;
use roundpen_runtime::{HostError, Language, Limits};
use roundpen_task::Task;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{Gate, Split};

/// All that decides a run, but for the model.
#[derive(Clone, Debug)]
pub struct EvolveConfig {
    /// The run's folder.
    pub out: PathBuf,
    /// At least those that `split` names.
    pub tasks: Vec<Task>,
    /// What each task is for.
    pub split: Split,
    /// Python or Rust.
    pub language: Language,
    /// The source to start from, in place of the first harness.
    pub from: Option<String>,
    /// The number of rounds, those before a resume included.
    pub rounds: u32,
    /// The proposals in each round.
    pub proposals: u32,
    /// The most replies in a proposer's conversation. With one it has no tools.
    pub turns: u32,
    /// How many trials decide.
    pub gate: Gate,
    /// No middleware or commands, no tools or second try for a proposer, and no trials of a merge.
    pub paper: bool,
    /// Whether a harness may have start-up commands and tools of its own.
    pub allows_commands: bool,
    /// How many trials or proposals are under way at once.
    pub parallel: usize,
    /// What the agent may use in a trial.
    pub agent_limits: AgentLimits,
    /// What a harness may use in a call.
    pub limits: Limits,
    /// Any other settings that a resumed run must agree on, by the names that users know.
    pub fixed: BTreeMap<String, Value>,
}

/// The parts of a round that the published method lacks, each on or off.
#[derive(Clone, Copy)]
pub(crate) struct Method {
    /// A harness may have middleware.
    pub allows_middleware: bool,
    /// A harness may have start-up commands and tools of its own.
    pub allows_commands: bool,
    /// The most replies in a proposer's conversation.
    pub turns: u32,
    /// A proposer whose edit is refused before any trial is asked once more.
    pub asks_again: bool,
    /// A merge must pass the gate too.
    pub validates_merges: bool,
}

/// How much work an [`EvolveConfig`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Estimate {
    /// The trials if every proposal is tried, and none passes the paper's rule.
    pub trials: u64,
    /// The trials if every one passes it.
    pub most_trials: u64,
    /// The calls if every trial then takes all its turns.
    pub most_calls: u64,
}

impl EvolveConfig {
    /// Resolves the `--paper` preset.
    pub(crate) fn method(&self) -> Method {
        let on = !self.paper;
        Method {
            allows_middleware: on,
            allows_commands: on && self.allows_commands,
            turns: if on { self.turns } else { 1 },
            asks_again: on,
            validates_merges: on,
        }
    }

    /// Refuses a run that could not work, or whose gate could not be trusted.
    pub fn validate(&self) -> Result<(), HostError> {
        let refuse = |why: String| Err(HostError::new(why));
        let (tasks, mut by_content) = (self.by_name(), BTreeMap::new());
        for (name, part) in self.split.tasks() {
            let Some(task) = tasks.get(name) else { return refuse(format!("{name} is no task")) };
            match by_content.insert(task.digest(), (name, part)) {
                Some((twin, other)) if other != part => {
                    return refuse(format!(
                        "{twin} ({other}) and {name} ({part}) are the same task"
                    ));
                }
                _ => {}
            }
        }
        let (pairs, fewest) =
            (self.gated() * u64::from(self.gate.confirmations), Gate::FEWEST_PAIRS);
        if (1..fewest as u64).contains(&pairs) {
            return refuse(format!(
                "{pairs} pairs of fresh trials can confirm no edit: it takes {fewest}. \
                Use more tasks or more --confirmations."
            ));
        }
        let counts = [self.rounds, self.proposals, self.turns, self.gate.repeats];
        if counts.contains(&0) || self.split.held_in.is_empty() || self.split.held_out.is_empty() {
            return refuse(
                "a run needs rounds, proposals, turns, repeats and tasks in both splits".into(),
            );
        }
        if self.language == Language::Component {
            return refuse("a model cannot edit a component: start from a .py or .rs file".into());
        }
        Ok(())
    }

    /// Counts trials and calls, as if no round had been run.
    pub fn estimate(&self) -> Estimate {
        let [rounds, proposals, repeats, confirmations, turns] = [
            self.rounds,
            self.proposals,
            self.gate.repeats,
            self.gate.confirmations,
            self.agent_limits.turns,
        ]
        .map(u64::from);
        let method @ Method { asks_again, validates_merges, .. } = self.method();
        let merges = u64::from(validates_merges && proposals > 1);
        let test = self.split.test.len() as u64 * repeats;
        let trials = rounds * (1 + proposals) * self.gated() * repeats + test;
        let most_trials =
            rounds * (1 + proposals + merges) * self.gated() * (repeats + confirmations) + 2 * test;
        let labels = self.split.held_in.len() as u64 * repeats;
        let tries = proposals * u64::from(method.turns) * if asks_again { 2 } else { 1 };
        let most_calls =
            most_trials.saturating_mul(turns).saturating_add(rounds * (labels + tries));
        // Two stand-ins for each harness, and one trial of each task with no harness at all.
        let with_no_agent = (2 * (1 + rounds * (proposals + merges)) + 1) * self.gated();
        let most_trials = most_trials + if method.allows_commands { with_no_agent } else { 0 };
        Estimate { trials, most_trials, most_calls }
    }

    fn gated(&self) -> u64 {
        (self.split.held_in.len() + self.split.held_out.len()) as u64
    }

    pub(crate) fn by_name(&self) -> HashMap<&str, &Task> {
        self.tasks.iter().map(|task| (task.name(), task)).collect()
    }

    /// What a resumed run must agree on.
    pub(crate) fn settings(&self, model: &Model) -> Value {
        let (limits, harness) = (self.agent_limits, self.limits);
        let tasks = self.by_name();
        let digest_of = |name: &str| tasks.get(name).map(|task| task.digest());
        let mut settings = json!({
            "--model": model.name(),
            "--language": self.language,
            "the hash of --from": self.from.as_deref().map(|it| digest(&it.replace("\r\n", "\n"))),
            "--paper": self.paper,
            "--allow-harness-commands": self.allows_commands.then_some(true),
            "--repeats": self.gate.repeats,
            "--confirmations": self.gate.confirmations,
            "--proposals": self.proposals,
            "--max-turns": limits.turns,
            "--agent-timeout": limits.time.map(|time| time.as_secs_f64()),
            "--command-timeout": limits.command_time.as_secs_f64(),
            "--context": limits.context_tokens,
            "--fuel": harness.fuel,
            "--memory": harness.memory,
            "--return-size": harness.return_size,
            "the split of": BTreeMap::from_iter(self.split.tasks()),
            "the hash of": BTreeMap::from_iter(self.split.tasks().map(|it| (it.0, digest_of(it.0)))),
        });
        self.fixed.iter().for_each(|(name, value)| settings[name] = value.clone());
        settings
    }
}

pub(crate) fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..16])
}

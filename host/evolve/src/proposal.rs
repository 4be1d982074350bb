//! Asks for a round's edits. All that a proposer gets passes through [`ProposerView`],
//! or through the [`Archive`] that its tools read.

use std::collections::BTreeMap;

use roundpen_agent::{BatchError, Trial};
use roundpen_model::Request;
use roundpen_runtime::clip;
use roundpen_runtime::pool::try_spread;
use serde_json::{Value, json};

use crate::archive::Archive;
use crate::config::Method;
use crate::evolver::{Entry, Evolver};
use crate::trace::{PROMPTS, trace};
use crate::version::{MIDDLEWARE, STARTUP, TOOLS, Version};
use crate::{Addressable, Candidate, Cluster, Progress, RejectionReason, Score};

/// Proposers are assigned these in turn, so the surfaces most likely to help come first.
const SURFACES: [&str; 12] = [
    STARTUP,
    TOOLS,
    "build_verification_instruction",
    "build_execution_instruction",
    MIDDLEWARE,
    "build_bootstrap_instruction",
    "build_failure_recovery_instruction",
    "build_runtime_control_policy",
    "build_system_prompt",
    "build_skills",
    "build_subagents",
    "build_memory_sources",
];
const CLUSTERS_SHOWN: usize = 8;
const SUCCESSES_SHOWN: usize = 50;
const ATTEMPTS_SHOWN: usize = 24;
const MAX_RESULT_BYTES: usize = 16_000;

/// What proposers may know. It has no trial of a task that is not held in.
pub(crate) struct ProposerView<'a> {
    pub round: u32,
    pub parent: &'a Version,
    pub held_in: &'a [Trial],
    /// At least one.
    pub clusters: &'a [Cluster],
    /// Those of earlier rounds, after the start.
    pub earlier: Vec<&'a Candidate>,
}

impl Evolver<'_> {
    /// Every proposal of a round. Those that are fit for trials have a version.
    pub fn propose(&self, view: &ProposerView<'_>) -> Result<Vec<Entry>, BatchError> {
        let mut entries = Vec::new();
        let numbers: Vec<_> = (1..=self.config.proposals).collect();
        self.ask_each(view, &numbers, &mut entries)?;
        if self.method.asks_again {
            // A second call costs far less than a round in which a proposal gets no trials.
            let refused = numbers.into_iter().zip(&entries).filter(|(_, entry)| {
                entry.candidate.ground.is_some_and(|ground| ground != RejectionReason::Declined)
            });
            let again: Vec<_> = refused.map(|(number, _)| number).collect();
            self.ask_each(view, &again, &mut entries)?;
        }
        Ok(entries)
    }

    fn ask_each(
        &self,
        view: &ProposerView<'_>,
        numbers: &[u32],
        entries: &mut Vec<Entry>,
    ) -> Result<(), BatchError> {
        if numbers.is_empty() {
            return Ok(());
        }
        let (round, again) = (view.round, if entries.is_empty() { "" } else { "-again" });
        let what = &format!("Round {round}: asking{}", again.replace('-', " "));
        (self.progress)(Progress::Began { what, count: numbers.len(), unit: "proposal" });
        let archive = Archive {
            run: self.run,
            held_in: &self.held_in,
            round,
            parent: &view.parent.id,
            candidates: view.attempts(entries).collect(),
            result_bytes: MAX_RESULT_BYTES.min(self.config.agent_limits.context_tokens as usize),
        };
        let replies = try_spread(numbers, self.config.parallel, |&number| {
            let id = format!("r{round}-p{number}{again}");
            let reply = self.converse(&id, &archive, |bytes, turns| Request {
                system: view.system_prompt(),
                ..Request::new(&id, "proposal", self.prompt(view, number, entries, bytes, turns))
            })?;
            (self.progress)(Progress::Advanced);
            Ok::<_, BatchError>((id, reply))
        })?;
        for (id, reply) in replies {
            let known: Vec<_> = view.attempts(entries).collect();
            let entry = self.screen(id, &reply, view.parent, &known)?;
            entries.push(entry);
        }
        self.keep(round, entries)
    }

    fn prompt(
        &self,
        view: &ProposerView<'_>,
        number: u32,
        so_far: &[Entry],
        bytes: usize,
        turns: u32,
    ) -> String {
        let (config, Method { allows_middleware, allows_commands, .. }) =
            (self.config, self.method);
        let shown = &view.clusters[..view.clusters.len().min(CLUSTERS_SHOWN)];
        let focus = focus(shown, number as usize - 1);
        let example = view.held_in.iter().find(|it| it.key == shown[focus].failures[0].trial);
        let mut attempts: Vec<_> = view.attempts(so_far).filter(|it| it.parent.is_some()).collect();
        let first_try = so_far.get(number as usize - 1).map(|entry| &entry.candidate.id);
        let left_out = attempts.len().saturating_sub(ATTEMPTS_SHOWN.max(so_far.len()));
        let attempts = attempts.drain(left_out..).map(|it| attempt(it, bytes));
        let context = json!({
            "reference": roundpen_agent::hook_reference(config.language, allows_middleware, allows_commands),
            "middleware": allows_middleware,
            "commands": allows_commands,
            "turns": turns,
            "parent": view.parent.id,
            "max_turns": config.agent_limits.turns,
            "language": config.language.name(),
            "source": view.parent.source,
            "score": Score::of(view.held_in),
            "clusters": shown,
            "more_clusters": view.clusters.len() - shown.len(),
            "focus": focus + 1,
            "trace": trace(example.expect("clusters are of these trials"), bytes / 2),
            "successes": successes(view.held_in),
            "attempts": attempts.collect::<Vec<_>>(),
            "number": number,
            "proposals": config.proposals,
            "preferred": self.preferred(number + view.round - 2),
            "refused": first_try,
        });
        PROMPTS.render("propose.md", context)
    }

    /// No two proposers of a round get the same surface, while there are enough.
    fn preferred(&self, proposer: u32) -> Vec<&'static str> {
        let allowed = SURFACES.into_iter().filter(|surface| match *surface {
            MIDDLEWARE => self.method.allows_middleware,
            STARTUP | TOOLS => self.method.allows_commands,
            _ => true,
        });
        let groups = allowed.clone().count().min(self.config.proposals as usize);
        allowed.skip(proposer as usize % groups).step_by(groups).collect()
    }
}

impl ProposerView<'_> {
    /// The proposer runs under the current harness, as far as that goes outside a task.
    fn system_prompt(&self) -> Option<String> {
        let it = self.parent.harness.surfaces();
        let texts = [&it.system_prompt, &it.execution_instruction, &it.verification_instruction];
        let text = texts.map(|text| text.trim()).join("\n\n");
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    fn attempts<'a>(&'a self, so_far: &'a [Entry]) -> impl Iterator<Item = &'a Candidate> {
        self.earlier.iter().copied().chain(so_far.iter().map(|entry| &entry.candidate))
    }
}

/// The proposers take turns over the clusters that a harness could help with.
fn focus(clusters: &[Cluster], proposer: usize) -> usize {
    let could_help = |it: &Cluster| it.failures.iter().any(|it| it.addressable != Addressable::Low);
    let mut places: Vec<_> = (0..clusters.len()).filter(|&at| could_help(&clusters[at])).collect();
    if places.is_empty() {
        places.extend(0..clusters.len());
    }
    places[proposer % places.len()]
}

/// Leaves out the candidate's `reason` and results, which tell of held-out tasks.
fn attempt(candidate: &Candidate, bytes: usize) -> Value {
    let is_merge = !candidate.merges.is_empty();
    let summary = match &candidate.audit {
        _ if is_merge => format!("The merge of {}.", candidate.merges.join(" and ")),
        Some(audit) => clip(&audit.summary, 300).into(),
        None => String::new(),
    };
    json!({
        "id": candidate.id,
        "decision": candidate.decision,
        "summary": summary,
        "feedback": clip(&candidate.feedback, bytes / 12),
        "diff": if is_merge { "".into() } else { clip(&candidate.diff, bytes / 16) },
    })
}

fn successes(held_in: &[Trial]) -> Vec<Value> {
    let mut tasks = BTreeMap::<_, Vec<_>>::new();
    held_in.iter().for_each(|trial| tasks.entry(&trial.task).or_default().push(trial));
    let success = |(task, trials): (&String, Vec<&Trial>)| {
        let calls = |trial: &&Trial| {
            let turns = trial.trajectory.steps.iter().filter(|step| step.is_turn());
            turns.map(|step| step.tool_calls.len()).sum()
        };
        let calls: Vec<usize> = trials.iter().filter(|trial| trial.passed).map(calls).collect();
        let (passes, trials, most) = (calls.len(), trials.len(), calls.iter().max()?);
        Some(json!({ "task": task, "passes": passes, "trials": trials, "tool_calls": most }))
    };
    tasks.into_iter().filter_map(success).take(SUCCESSES_SHOWN).collect()
}

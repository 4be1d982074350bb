//! One edit, with its audit record and its trials.

use std::collections::{BTreeMap, BTreeSet};

use roundpen_arena::clip;
use roundpen_evolve::{AuditTrail, Candidate, Comparison, Decision, GateDecision};
use roundpen_evolve::{NO_AGENT_STAGES, Passes, Score, Split};
use roundpen_store::{Call, Run};
use serde::Serialize;

use crate::calls::{exchange, later_turns, turns};
use crate::error::Result;
use crate::page::{Block, Cell, Page, Tone};
use crate::trials::trial::mark;
use crate::trials::{StoredTrials, trial};
use crate::view::ToPage;
use crate::words::{percent, word};

const STAGES: [&str; 2] = ["validation", "confirmation"];

#[derive(Serialize)]
#[serde(tag = "view", rename = "candidate")]
pub(super) struct CandidateView {
    #[serde(flatten)]
    candidate: Candidate,
    /// Its own trials, and those of its parent that it was compared with.
    batches: Vec<StageTrials>,
    proposal: Option<Call>,
    /// The proposer's later turns. Each request holds the results of the tool calls before it.
    turns: Vec<Call>,
    #[serde(skip)]
    split: Split,
    #[serde(skip)]
    file: String,
    #[serde(skip)]
    neighbours: [Option<String>; 2],
}

/// One harness's trials at one stage.
#[derive(Serialize)]
struct StageTrials {
    /// Such as `r1/validation` or `test`.
    stage: String,
    harness: String,
    tasks: BTreeMap<String, Vec<TrialResult>>,
}

#[derive(Serialize)]
struct TrialResult {
    trial: String,
    passed: bool,
    /// Why it failed.
    reason: Option<String>,
}

impl CandidateView {
    pub(super) fn read(
        run: &Run,
        trail: &AuditTrail,
        trials: &StoredTrials,
        index: usize,
    ) -> Result<Self> {
        let all: Vec<_> = trail.candidates().collect();
        let candidate = all[index].clone();
        let rounds = 1..=trail.rounds.len() + 1;
        let names = || NO_AGENT_STAGES.map(|it| it.0).into_iter().chain(STAGES);
        let stages = rounds.flat_map(|round| names().map(move |it| format!("r{round}/{it}")));
        let mut batches = Vec::new();
        for stage in stages.chain(["test".into()]) {
            let Some(own) = StageTrials::of(trials, &stage, &candidate.id) else { continue };
            batches
                .extend(candidate.parent.iter().find_map(|it| StageTrials::of(trials, &stage, it)));
            batches.push(own);
        }
        let neighbour = |index: Option<usize>| Some(address(&all.get(index?)?.id));
        Ok(Self {
            proposal: run.call(&candidate.id)?,
            turns: later_turns(run, &candidate.id)?,
            candidate,
            batches,
            file: file_name(trail),
            split: trail.setup.split.clone(),
            neighbours: [index.checked_sub(1), Some(index + 1)].map(neighbour),
        })
    }

    fn failed_trials(&self) -> Block {
        let own = self.batches.iter().filter(|it| it.harness == self.candidate.id);
        Block::table(own.flat_map(|it| it.tasks.values().flatten()).filter_map(|it| {
            let link = Cell::from(&it.trial).link(trial::address(&it.trial));
            Some([("Trial", link), ("Why", it.reason.as_ref()?.into())])
        }))
    }

    fn trial_table(&self) -> Block {
        let tried: BTreeSet<_> =
            self.batches.iter().flat_map(|it| it.tasks.keys()).map(|it| &**it).collect();
        let tasks = self.split.tasks().filter(|(task, _)| tried.contains(task));
        Block::table(tasks.map(|(task, split)| {
            let marks = self.batches.iter().map(|batch| {
                let marks = batch.tasks.get(task).into_iter().flatten();
                let marks = Cell::list(marks.map(|it| mark(&it.trial, it.passed)));
                (format!("{}/{}", batch.stage, batch.harness), marks)
            });
            [("Task".into(), task.into()), ("Split".into(), split.into())].into_iter().chain(marks)
        }))
    }
}

impl ToPage for CandidateView {
    fn page(&self) -> Page {
        let candidate = &self.candidate;
        let mut page = Page::new(format!("Candidate {}", candidate.id), "");
        [page.previous, page.next] = self.neighbours.clone();
        match candidate.parent {
            None => page.conclude(Tone::Plain, "The first harness."),
            Some(_) => page.conclude(tone(candidate), verdict(candidate, usize::MAX)),
        }
        page.add(audit(candidate, usize::MAX));
        page.add(candidate.source.as_ref().map(|it| Block::source("Source", &self.file, it)));
        page.add(Block::section("Results by split", results(candidate)));
        page.add(Block::section("Diff from its parent", [Block::diff(&candidate.diff)]));
        page.add(Block::section("Trials", [self.trial_table()]));
        page.add(Block::section("Its failed trials", [self.failed_trials()]));
        if !self.turns.is_empty() {
            let calls = Vec::from_iter(self.proposal.iter().chain(&self.turns));
            page.add(Block::section("The proposer's turns", turns(&calls)));
        }
        page.add(self.proposal.as_ref().map(|call| exchange("The proposer", call, usize::MAX)));
        page
    }
}

/// What became of a candidate, and why in at most `bytes`.
pub(crate) fn verdict(candidate: &Candidate, bytes: usize) -> String {
    let (id, reason) = (&candidate.id, reason(candidate));
    let fate = match candidate.decision {
        Decision::Pending => "waits for the end of its round",
        Decision::Promoted => "was promoted",
        Decision::Merged => "was merged into the new harness",
        Decision::Superseded => "passed the gate, and gave way to a better one",
        Decision::Rejected => "was rejected",
    };
    format!("{id} {fate}{}{}", if reason.is_empty() { "." } else { ": " }, clip(&reason, bytes))
}

/// A stored run's reason may give the validation's figures as if they were the fresh trials'.
pub(super) fn reason(Candidate { reason, validation, confirmation, .. }: &Candidate) -> String {
    let restated = || {
        let (conclusion, rest) = reason.split_once(" (held-in ")?;
        let (validation, confirmation) = ((*validation)?, *confirmation);
        let figures = GateDecision { validation, confirmation, shortfall: None }.figures();
        Some(format!("{conclusion} ({figures}){}", rest.split_once(')')?.1))
    };
    restated().unwrap_or_else(|| reason.clone())
}

/// The name under which a harness of this run is saved.
pub(super) fn file_name(trail: &AuditTrail) -> String {
    trail.harness.file_name().unwrap_or_default().to_string_lossy().into()
}

/// What the proposer says of its edit, with each text cut to `bytes`, and what the edit changed.
pub(crate) fn audit(candidate: &Candidate, bytes: usize) -> Block {
    let audit = candidate.audit.clone().unwrap_or_default();
    let quoted = |text: &str| Cell::from(&*clip(text, bytes));
    Block::facts([
        ("Edit", quoted(&audit.summary)),
        ("Aimed at", quoted(&audit.targeted_failure)),
        ("Expects", quoted(&audit.expected_effect)),
        ("Risks", quoted(&audit.regression_risks)),
        ("Claimed surface", quoted(&audit.surface)),
        ("Changed surface", candidate.surfaces.join(", ").into()),
        ("Rejected as", candidate.ground.as_ref().map(word).into()),
        ("Parent", Cell::list(candidate.parent.as_deref().map(link))),
        ("Merges", Cell::list(candidate.merges.iter().map(|it| link(it)))),
    ])
}

/// The candidate's passes beside its parent's, at each stage of the gate.
pub(crate) fn results(&Candidate { validation, confirmation, .. }: &Candidate) -> Vec<Block> {
    let mut rows = Vec::new();
    for (stage, comparison) in STAGES.into_iter().zip([validation, confirmation]) {
        let splits = comparison.map(|it| [("held-in", it.held_in), ("held-out", it.held_out)]);
        for (split, Passes { before, after, trials }) in splits.into_iter().flatten() {
            let change = Cell::number(f64::from(after) - f64::from(before), |it| format!("{it:+}"));
            let tone = (after != before).then(|| Tone::of(after > before));
            rows.push([
                ("Stage", stage.into()),
                ("Split", split.into()),
                ("Parent", score_cell(Score { passes: before, trials, unscored: 0 })),
                ("With the edit", score_cell(Score { passes: after, trials, unscored: 0 })),
                ("Change", Cell { tone, ..change }),
            ]);
        }
    }
    let chance = confirmation.map(|Comparison { wins, losses, p, .. }| {
        Block::note(format!(
            "In pairs of fresh trials it won {wins} and lost {losses}. An edit that did nothing \
            would do as well with a chance of {p:.3}."
        ))
    });
    [Block::table(rows)].into_iter().chain(chance).collect()
}

pub(super) fn address(id: &str) -> String {
    format!("candidate {id}")
}

pub(super) fn link(id: &str) -> Cell {
    Cell::from(id).link(address(id))
}

pub(super) fn tone(candidate: &Candidate) -> Tone {
    match candidate.decision {
        Decision::Promoted | Decision::Merged | Decision::Superseded => Tone::Good,
        Decision::Rejected => Tone::Bad,
        Decision::Pending => Tone::Open,
    }
}

pub(super) fn pass_rate(passes: u32, trials: u32) -> Option<f64> {
    (trials > 0).then(|| f64::from(passes) / f64::from(trials))
}

/// Such as `3 of 4 (75.0%, 1 with no reward)`.
pub(super) fn score_cell(Score { passes, trials, unscored }: Score) -> Cell {
    let unscored = if unscored > 0 { format!(", {unscored} with no reward") } else { "".into() };
    let spell = |rate| format!("{passes} of {trials} ({}{unscored})", percent(rate));
    Cell::number(pass_rate(passes, trials), spell)
}

impl StageTrials {
    fn of(trials: &StoredTrials, stage: &str, harness: &str) -> Option<Self> {
        let mut tasks = BTreeMap::new();
        for (task, trials) in trials.by_task(&format!("{stage}/{harness}/")) {
            let results = trials.iter().map(|it| TrialResult {
                trial: it.key.clone(),
                passed: it.passed,
                reason: trial::reason(it),
            });
            tasks.insert(task.to_owned(), results.collect());
        }
        (!tasks.is_empty()).then(|| Self { stage: stage.into(), harness: harness.into(), tasks })
    }
}

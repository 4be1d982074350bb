//! One edit, with its audit record and its trials.

use std::collections::{BTreeMap, BTreeSet};

use roundpen_evolve::{AuditTrail, Candidate, Comparison, Decision, Passes, Split};
use roundpen_store::{Call, Run};
use serde::Serialize;

use super::{address, link, share, tone};
use crate::Page;
use crate::calls::exchange;
use crate::error::Result;
use crate::page::{Block, Cell, Tone};
use crate::trials::{Trials, mark};
use crate::words::{percent, word};

const STAGES: [&str; 2] = ["validation", "confirmation"];

#[derive(Serialize)]
pub struct CandidateView {
    #[serde(flatten)]
    candidate: Candidate,
    /// Its own trials, and those of its parent that it was compared with.
    batches: Vec<Batch>,
    proposal: Option<Call>,
    #[serde(skip)]
    split: Split,
    #[serde(skip)]
    neighbours: [Option<String>; 2],
}

#[derive(Serialize)]
struct Batch {
    /// Such as `r1/validation` or `test`.
    stage: String,
    harness: String,
    tasks: BTreeMap<String, Vec<Outcome>>,
}

#[derive(Serialize)]
struct Outcome {
    trial: String,
    passed: bool,
}

impl CandidateView {
    pub(super) fn read(
        run: &Run,
        report: &AuditTrail,
        trials: &Trials,
        index: usize,
    ) -> Result<Self> {
        let all: Vec<_> = report.candidates().collect();
        let candidate = all[index].clone();
        let rounds = 1..=report.rounds.len() + 1;
        let stages = rounds.flat_map(|round| STAGES.map(|stage| format!("r{round}/{stage}")));
        let mut batches = Vec::new();
        for stage in stages.chain(["test".into()]) {
            let Some(own) = Batch::of(trials, &stage, &candidate.id) else { continue };
            batches.extend(candidate.parent.iter().find_map(|it| Batch::of(trials, &stage, it)));
            batches.push(own);
        }
        let neighbour = |index: Option<usize>| Some(address(&all.get(index?)?.id));
        Ok(Self {
            proposal: run.call(&candidate.id)?,
            candidate,
            batches,
            split: report.setup.split.clone(),
            neighbours: [index.checked_sub(1), Some(index + 1)].map(neighbour),
        })
    }

    pub(crate) fn page(&self) -> Page {
        let candidate = &self.candidate;
        let mut page = Page::new(format!("Candidate {}", candidate.id), "");
        [page.previous, page.next] = self.neighbours.clone();
        let decision = match candidate.decision {
            Decision::Pending => "Its round is not over",
            Decision::Promoted => "Promoted",
            Decision::Merged => "Merged into the new harness",
            Decision::Superseded => "Passed the gate, and gave way to a better one",
            Decision::Rejected => "Rejected",
        };
        match candidate.reason.as_str() {
            _ if candidate.parent.is_none() => page.conclude(Tone::Plain, "The first harness."),
            "" => page.conclude(tone(candidate), format!("{decision}.")),
            reason => page.conclude(tone(candidate), format!("{decision}: {reason}")),
        }
        let audit = candidate.audit.clone().unwrap_or_default();
        page.add(Block::facts([
            ("Edit", audit.summary.into()),
            ("Aimed at", audit.targeted_failure.into()),
            ("Expects", audit.expected_effect.into()),
            ("Risks", audit.regression_risks.into()),
            ("Claimed surface", audit.surface.into()),
            ("Changed surface", candidate.surfaces.join(", ").into()),
            ("Rejected as", candidate.ground.as_ref().map(word).unwrap_or_default().into()),
            ("Parent", Cell::list(candidate.parent.as_deref().map(link))),
            ("Merges", Cell::list(candidate.merges.iter().map(|it| link(it)))),
        ]));
        page.add(Block::section("Results by split", self.results()));
        page.add(Block::section("Diff from its parent", [Block::diff(&candidate.diff)]));
        page.add(Block::section("Trials", [self.trial_table()]));
        page.add(Block::folded("Source", candidate.source.as_deref().map(Block::code)));
        page.add(self.proposal.as_ref().map(|call| exchange("The proposer", call)));
        page
    }

    fn results(&self) -> Vec<Block> {
        let Candidate { validation, confirmation, .. } = self.candidate;
        let mut rows = Vec::new();
        for (stage, comparison) in STAGES.into_iter().zip([validation, confirmation]) {
            let splits = comparison.map(|it| [("held-in", it.held_in), ("held-out", it.held_out)]);
            for (split, Passes { before, after, trials }) in splits.into_iter().flatten() {
                let passes = |passes| {
                    let spell = |rate| format!("{passes} of {trials} ({})", percent(rate));
                    Cell::number(share(passes, trials), spell)
                };
                let change = f64::from(after) - f64::from(before);
                let change = Cell::number(change, |it| format!("{it:+}"));
                let change =
                    if after == before { change } else { change.tone(Tone::of(after > before)) };
                rows.push(vec![stage.into(), split.into(), passes(before), passes(after), change]);
            }
        }
        let chance = confirmation.map(|Comparison { wins, losses, p, .. }| {
            Block::note(format!(
                "In pairs of fresh trials it won {wins} and lost {losses}. An edit that did nothing \
                would do as well with a chance of {p:.3}."
            ))
        });
        let table = Block::table(&["Stage", "Split", "Parent", "With the edit", "Change"], rows);
        [table].into_iter().chain(chance).collect()
    }

    fn trial_table(&self) -> Block {
        let mut columns = vec!["Task".into(), "Split".into()];
        columns.extend(self.batches.iter().map(|it| format!("{}/{}", it.stage, it.harness)));
        let tried: BTreeSet<_> = self.batches.iter().flat_map(|it| it.tasks.keys()).collect();
        let Split { held_in, held_out, test } = &self.split;
        let splits = [("held-in", held_in), ("held-out", held_out), ("test", test)];
        let tasks = splits.iter().flat_map(|(split, tasks)| tasks.iter().map(|it| (*split, it)));
        let rows = tasks.filter(|(_, task)| tried.contains(task)).map(|(split, task)| {
            let marks = self.batches.iter().map(|batch| {
                let outcomes = batch.tasks.get(task).into_iter().flatten();
                Cell::list(outcomes.map(|it| mark(&it.trial, it.passed)))
            });
            [task.as_str().into(), split.into()].into_iter().chain(marks).collect()
        });
        Block::table(&columns, rows)
    }
}

impl Batch {
    fn of(trials: &Trials, stage: &str, harness: &str) -> Option<Self> {
        let mut tasks = BTreeMap::new();
        for (task, trials) in trials.by_task(&format!("{stage}/{harness}/")) {
            let outcomes =
                trials.iter().map(|it| Outcome { trial: it.key.clone(), passed: it.passed });
            tasks.insert(task.to_owned(), outcomes.collect());
        }
        (!tasks.is_empty()).then(|| Self { stage: stage.into(), harness: harness.into(), tasks })
    }
}

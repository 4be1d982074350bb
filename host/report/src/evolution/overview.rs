//! A run of Self-Harness, round by round.

use roundpen_evolve::{AuditTrail, Candidate, Cluster, Decision, Passes, RoundReport, Score, Test};
use serde::Serialize;

use super::{lineage, link, share, tone};
use crate::Page;
use crate::page::{Block, Cell, Figure, Tone};
use crate::report::{About, spending};
use crate::trials::{self, Trials};
use crate::words::{count, counted, percent, word};

#[derive(Serialize)]
pub struct EvolutionView {
    #[serde(flatten)]
    report: AuditTrail,
    /// Whether no round and no test is under way. A run may always be given more rounds.
    settled: bool,
    trials: usize,
    run: About,
}

impl EvolutionView {
    pub(super) fn of(report: &AuditTrail, trials: &Trials, about: &About) -> Self {
        let next_round = format!("r{}/", report.rounds.len() + 1);
        let is_tested = report.test.iter().any(|it| it.harness == report.best().id);
        let settled = report.rounds.last().is_some_and(|it| it.round.result.is_some())
            && trials.by_task(&next_round).is_empty()
            && (is_tested || report.setup.split.test.is_empty());
        Self { report: report.clone(), settled, trials: trials.0.trials.len(), run: about.clone() }
    }

    pub(crate) fn page(&self) -> Page {
        let report = &self.report;
        let mut page = Page::new("Self-Harness", format!("with {}", report.setup.model));
        let (tone, verdict) = self.verdict();
        page.conclude(tone, verdict);
        page.add(Block::figures(self.figures()));
        let lineage = report.lineage.iter().flat_map(|id| ["→".into(), link(id)]).skip(1);
        let split = &report.setup.split;
        let [held_in, held_out, test] =
            [&split.held_in, &split.held_out, &split.test].map(Vec::len);
        page.add(Block::facts([
            ("Lineage", Cell::list(lineage)),
            (
                "Tasks",
                format!("{held_in} held-in, {held_out} held-out, {test} for the test").into(),
            ),
        ]));
        lineage::charts(report).into_iter().for_each(|chart| page.add(chart));
        report.rounds.iter().for_each(|it| page.add(round(it)));
        page.add(self.run.block());
        page
    }

    fn verdict(&self) -> (Tone, String) {
        let AuditTrail { rounds, lineage, .. } = &self.report;
        let over = rounds.iter().filter(|it| it.round.result.is_some()).count() as u64;
        let nothing_failed = rounds.last().is_some_and(|it| it.round.clusters.is_empty());
        let mut verdict = match lineage.len() as u64 - 1 {
            _ if over == 0 => "No round is over yet.".into(),
            0 => format!("No edit was promoted in {}.", counted(over, "round")),
            changes => format!(
                "An edit was promoted in {changes} of {}. The harness is now {}.",
                counted(over, "round"),
                self.report.best().id
            ),
        };
        if nothing_failed {
            verdict += " No held-in trial failed, so there is no more to learn.";
        }
        match self.settled {
            true => (Tone::of(lineage.len() > 1 || nothing_failed), verdict),
            false => (Tone::Open, format!("Not finished: still running, or stopped. {verdict}")),
        }
    }

    fn figures(&self) -> Vec<Figure> {
        let report = &self.report;
        let mut figures = Vec::new();
        let tests: Vec<_> = report.test.iter().map(|Test { score, .. }| *score).collect();
        figures.extend(change("Test split", &tests, "which decided nothing"));
        if let Some(first) = report.rounds.first().map(|it| &it.round) {
            let (mut held_in, mut held_out) = (vec![first.held_in], vec![first.held_out]);
            let (best, mut source) = (report.best(), "for the first harness");
            // The trials that chose a harness flatter it, so a later measure is better.
            let later = report.rounds.iter().rfind(|it| it.round.parent == best.id);
            if let (Some(RoundReport { round, .. }), Some(_)) = (later, best.validation) {
                held_in.push(round.held_in);
                held_out.push(round.held_out);
                source = "measured afresh";
            } else if let Some(validation) = best.validation {
                let score = |it: Passes| Score { passes: it.after, trials: it.trials, unscored: 0 };
                held_in.push(score(validation.held_in));
                held_out.push(score(validation.held_out));
                source = "which also chose the edit";
            }
            figures.extend(change("Held-in", &held_in, source));
            figures.extend(change("Held-out", &held_out, source));
        }
        let proposals = || report.candidates().skip(1).filter(|it| it.merges.is_empty());
        let kept =
            proposals().filter(|it| matches!(it.decision, Decision::Promoted | Decision::Merged));
        let (all, trials) = (proposals().count() as u64, counted(self.trials as u64, "trial"));
        let note = format!("of {}, after {trials}", counted(all, "proposal"));
        figures.push(Figure::new("Edits kept", count(kept.count() as u64), note));
        figures.extend(spending(report.usage));
        figures
    }
}

/// From the first harness's score to the last's.
fn change(label: &str, scores: &[Score], source: &str) -> Option<Figure> {
    let rates = scores.iter().map(|it| share(it.passes, it.trials).map(percent));
    let rates = rates.collect::<Option<Vec<_>>>()?.join(" → ").replace(".0%", "%");
    let passes: Vec<_> = scores.iter().map(|it| it.passes.to_string()).collect();
    let note =
        format!("{} of {}, {source}", passes.join(" → "), counted(scores.last()?.trials, "trial"));
    Some(Figure::new(label, rates, note))
}

fn round(RoundReport { round, candidates }: &RoundReport) -> Block {
    let passes = |it: Score| format!("{} of {}", it.passes, it.trials);
    let (parent, held_in, held_out) =
        (&round.parent, passes(round.held_in), passes(round.held_out));
    let columns = ["Candidate", "Decision", "Held-in", "Held-out", "Edit", "Why"];
    let blocks = [
        Block::note(format!(
            "It began with {parent}, which passed {held_in} held-in trials and {held_out} held-out ones."
        )),
        Block::table(&columns, candidates.iter().map(candidate)),
    ];
    let title = format!("Round {}", round.number);
    Block::section(title, blocks.into_iter().chain(round.clusters.iter().map(cluster)))
}

fn candidate(candidate: &Candidate) -> Vec<Cell> {
    let passes = |it: Option<Passes>| match it {
        Some(Passes { before, after, trials }) => {
            Cell::number(share(after, trials), |_| format!("{before} → {after} of {trials}"))
        }
        None => "-".into(),
    };
    let edit = match &candidate.audit {
        _ if !candidate.merges.is_empty() => format!("Merges {}.", candidate.merges.join(" and ")),
        audit => audit.as_ref().map(|it| it.summary.clone()).unwrap_or_default(),
    };
    vec![
        link(&candidate.id),
        Cell::from(word(&candidate.decision)).tone(tone(candidate)),
        passes(candidate.validation.map(|it| it.held_in)),
        passes(candidate.validation.map(|it| it.held_out)),
        edit.into(),
        candidate.reason.as_str().into(),
    ]
}

fn cluster(Cluster { signature, tasks, failures, .. }: &Cluster) -> Block {
    let rows = failures.iter().map(|failure| {
        vec![
            Cell::from(failure.task.as_str()).link(trials::address(&failure.trial)),
            word(&failure.addressable).into(),
            failure.symptom.as_str().into(),
            failure.evidence.as_str().into(),
        ]
    });
    let title = format!(
        "Cluster of {} in {}: {}, as {} of {}",
        counted(failures.len() as u64, "failure"),
        counted(*tasks as u64, "task"),
        signature.mechanism,
        word(&signature.status),
        signature.cause
    );
    let columns = ["Trial", "Addressable", "Symptom (model-labelled)", "Evidence"];
    Block::section(title.replace('_', " "), [Block::table(&columns, rows)])
}

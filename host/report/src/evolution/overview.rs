//! A run of Self-Harness, round by round.

use roundpen_evolve::{AuditTrail, Candidate, Cluster, Decision, Passes, Round, RoundReport};
use roundpen_evolve::{Score, Signature, Split};
use serde::Serialize;

use super::candidate::{file_name, link, pass_rate, reason, score_cell, tone};
use super::lineage;
use crate::about::About;
use crate::page::{Block, Cell, Figure, Page, Tone};
use crate::trials::{StoredTrials, trial};
use crate::view::ToPage;
use crate::words::{count, counted, percent, word};

#[derive(Serialize)]
#[serde(tag = "view", rename = "evolution")]
pub(super) struct EvolutionView {
    #[serde(flatten)]
    trail: AuditTrail,
    /// Whether no round and no test is under way. A run may always be given more rounds.
    settled: bool,
    trials: usize,
    run: About,
}

impl EvolutionView {
    pub(super) fn of(trail: &AuditTrail, trials: &StoredTrials, about: &About) -> Self {
        let next_round = format!("r{}/", trail.rounds.len() + 1);
        let is_tested = trail.test.iter().any(|it| it.harness == trail.best().id);
        let settled = trail.rounds.last().is_some_and(|it| it.round.result.is_some())
            && trials.by_task(&next_round).is_empty()
            && (is_tested || trail.setup.split.test.is_empty());
        Self { trail: trail.clone(), settled, trials: trials.0.trials.len(), run: about.clone() }
    }
}

impl ToPage for EvolutionView {
    fn page(&self) -> Page {
        let unfinished = (!self.settled).then_some("Not finished: still running, or stopped.");
        let mut page = outcome(&self.trail, unfinished);
        page.subtitle += &format!(", after {}", counted(self.trials, "trial"));
        let (best, file) = (self.trail.best(), file_name(&self.trail));
        let title = format!("Source of the harness in use, {}", best.id);
        page.add(best.source.as_ref().map(|it| Block::source(title, &file, it)));
        page.extend(lineage::charts(&self.trail));
        for RoundReport { round, candidates } in &self.trail.rounds {
            let table = Block::table(candidates.iter().map(candidate));
            let clusters = round.clusters.iter().map(cluster);
            page.add(round_section(round, [table].into_iter().chain(clusters)));
        }
        page.add(self.run.block());
        page
    }
}

/// The top of the overview. `unfinished` is a sentence on why the run has not come to its end.
pub(crate) fn outcome(trail: &AuditTrail, unfinished: Option<&str>) -> Page {
    let AuditTrail { rounds, lineage, setup, .. } = trail;
    let mut page = Page::new("Self-Harness", format!("with {}", setup.model));
    let over = rounds.iter().filter(|it| it.round.result.is_some()).count();
    let nothing_failed = rounds.last().is_some_and(|it| it.round.clusters.is_empty());
    let (rounds, best) = (counted(over, "round"), &trail.best().id);
    let mut verdict = match lineage.len() - 1 {
        _ if over == 0 => "No round is over yet.".into(),
        0 => format!("No edit was promoted in {rounds}."),
        edits => format!("An edit was promoted in {edits} of {rounds}. The harness is now {best}."),
    };
    if nothing_failed {
        verdict += " No held-in trial failed, so there is no more to learn.";
    }
    match unfinished {
        None => page.conclude(Tone::of(lineage.len() > 1 || nothing_failed), verdict),
        Some(why) => page.conclude(Tone::Open, format!("{why} {verdict}")),
    }
    page.add(Block::figures(figures(trail)));
    let lineage = Cell::list(lineage.iter().flat_map(|id| ["→".into(), link(id)]).skip(1));
    page.add(Block::facts([("Lineage", lineage), ("Tasks", split_sizes(&setup.split).into())]));
    page
}

pub(crate) fn split_sizes(Split { held_in, held_out, test }: &Split) -> String {
    format!("{} held-in, {} held-out, {} for the test", held_in.len(), held_out.len(), test.len())
}

fn figures(trail: &AuditTrail) -> Vec<Figure> {
    let (tested, scores): (Vec<_>, Vec<_>) =
        trail.test.iter().map(|it| (it.harness.as_str(), it.score)).unzip();
    let source = format!("for {}, which decided nothing", tested.join(" → "));
    let mut figures = Vec::from_iter(change("Test split", &scores, &source));
    if let Some(first) = trail.rounds.first().map(|it| &it.round) {
        let (mut held_in, mut held_out) = (vec![first.held_in], vec![first.held_out]);
        let (best, mut source) = (trail.best(), "for the first harness");
        // The trials that chose a harness overrate it, so a later round's are used if there are any.
        let later = trail.rounds.iter().rfind(|it| it.round.parent == best.id);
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
    let proposals = || trail.candidates().skip(1).filter(|it| it.merges.is_empty());
    let kept =
        proposals().filter(|it| matches!(it.decision, Decision::Promoted | Decision::Merged));
    let note = format!("of {}", counted(proposals().count(), "proposal"));
    figures.push(Figure::new("Edits kept", count(kept.count()), note));
    figures.extend(Figure::of_usage([trail.usage]));
    figures
}

/// From the first harness's score to the last's. `source` says which trials they come from.
fn change(label: &str, scores: &[Score], source: &str) -> Option<Figure> {
    let rates = scores.iter().map(|it| pass_rate(it.passes, it.trials).map(percent));
    let rates = rates.collect::<Option<Vec<_>>>()?.join(" → ").replace(".0%", "%");
    let each = |of: fn(&Score) -> u32| Vec::from_iter(scores.iter().map(of).map(count)).join(" → ");
    let mut note =
        format!("{} of {}", each(|it| it.passes), counted(scores.last()?.trials, "trial"));
    if scores.iter().any(|it| it.unscored > 0) {
        note += &format!(" ({} with no reward)", each(|it| it.unscored));
    }
    Some(Figure::new(label, rates, format!("{note}, {source}")))
}

/// How a round began, followed by `blocks`.
pub(crate) fn round_section(round: &Round, blocks: impl IntoIterator<Item = Block>) -> Block {
    let [held_in, held_out] = [round.held_in, round.held_out].map(|it| score_cell(it).text);
    let start = format!("It began with {}: held-in {held_in}, held-out {held_out}.", round.parent);
    Block::section(
        format!("Round {}", round.number),
        [Block::note(start)].into_iter().chain(blocks),
    )
}

fn candidate(candidate: &Candidate) -> [(&'static str, Cell); 6] {
    let passes = |it: Option<Passes>| match it {
        Some(Passes { before, after, trials }) => {
            Cell::number(pass_rate(after, trials), |_| format!("{before} → {after} of {trials}"))
        }
        None => "-".into(),
    };
    let edit = match &candidate.merges[..] {
        [] => candidate.audit.as_ref().map(|it| it.summary.clone()),
        merges => Some(format!("Merges {}.", merges.join(" and "))),
    };
    [
        ("Candidate", link(&candidate.id)),
        ("Decision", Cell::from(word(&candidate.decision)).tone(tone(candidate))),
        ("Held-in, in validation", passes(candidate.validation.map(|it| it.held_in))),
        ("Held-out, in validation", passes(candidate.validation.map(|it| it.held_out))),
        ("Edit", edit.into()),
        ("Why", reason(candidate).into()),
    ]
}

pub(crate) fn cluster_title(cluster: &Cluster) -> String {
    let Signature { cause, status, mechanism } = &cluster.signature;
    let failures = counted(cluster.failures.len(), "failure");
    let (tasks, status) = (counted(cluster.tasks, "task"), word(status));
    format!("Cluster of {failures} in {tasks}: {mechanism}, as {status} of {cause}")
        .replace('_', " ")
}

fn cluster(cluster: &Cluster) -> Block {
    let rows = cluster.failures.iter().map(|failure| {
        [
            ("Trial", Cell::from(&failure.task).link(trial::address(&failure.trial))),
            ("Addressable", word(&failure.addressable).into()),
            ("Symptom (model-labelled)", (&failure.symptom).into()),
            ("Evidence", (&failure.evidence).into()),
        ]
    });
    Block::section(cluster_title(cluster), [Block::table(rows)])
}

//! A run's audit trail, for people.

use indicatif::HumanCount;
use roundpen_arena::clip;
use roundpen_evolve::{
    Candidate, Comparison, Estimate, EvolveConfig, Outcome, Passes, RoundReport, Score, Signature,
    Stop,
};
use roundpen_report::words::{counted, word};

use crate::figures;

const CLUSTERS_SHOWN: usize = 5;
const QUOTED_BYTES: usize = 600;

pub fn estimate(plan: &EvolveConfig) -> String {
    let (Estimate { trials, most_trials, most_calls }, split) = (plan.estimate(), &plan.split);
    let [held_in, held_out, test] = [&split.held_in, &split.held_out, &split.test].map(Vec::len);
    format!(
        "Tasks: {held_in} held-in, {held_out} held-out, {test} for the test. {} of {}.\n\
        {} if each proposal is tried and none gains, and at most {}, with at most {}.",
        counted(plan.rounds, "round"),
        counted(plan.proposals, "proposal"),
        counted(trials, "trial"),
        HumanCount(most_trials),
        counted(most_calls, "model call"),
    )
}

pub fn render(Outcome { stop, report }: &Outcome) -> String {
    let mut lines: Vec<_> = report.rounds.iter().flat_map(round).collect();
    lines.extend(match stop {
        Stop::Rounds => None,
        Stop::NothingFailed => {
            Some("No held-in trial failed, so there is no more to learn.".into())
        }
        Stop::Budget(why) => Some(format!("Stopped early: {why}. The run can be resumed.")),
    });
    lines.push(match &report.lineage[..] {
        [_] => "No edit was promoted.".into(),
        lineage => format!("Lineage: {}", lineage.join(" > ")),
    });
    let tested = report.test.iter().map(|it| format!("{} passed {}", it.harness, score(it.score)));
    if !report.test.is_empty() {
        lines.push(format!("Test split: {}", tested.collect::<Vec<_>>().join("; ")));
    }
    lines.extend(figures::usage(&report.usage));
    lines.push(format!("Harness: {}", report.harness.display()));
    lines.join("\n")
}

fn round(RoundReport { round, candidates }: &RoundReport) -> Vec<String> {
    let (held_in, held_out) = (score(round.held_in), score(round.held_out));
    let (number, parent) = (round.number, &round.parent);
    let mut lines =
        vec![format!("Round {number}, from {parent}: held-in {held_in}, held-out {held_out}")];
    for cluster in round.clusters.iter().take(CLUSTERS_SHOWN) {
        let Signature { cause, status, mechanism } = &cluster.signature;
        let (failures, status) = (counted(cluster.failures.len() as u64, "failure"), word(status));
        lines.push(format!("  {failures}: {mechanism}, as {status} of {cause}"));
    }
    for candidate in candidates {
        lines.push(headline(candidate));
        let details = details(candidate).into_iter().filter(|(_, text)| !text.is_empty());
        lines.extend(details.map(|(label, text)| format!("    {label:11}{}", indented(&text))));
    }
    lines.push(String::new());
    lines
}

pub fn headline(Candidate { id, decision, reason, .. }: &Candidate) -> String {
    let reason = if reason.is_empty() { "its round is not over" } else { reason };
    format!("  {id} {}: {}", word(decision), indented(reason))
}

fn details(candidate: &Candidate) -> [(&'static str, String); 8] {
    let audit = candidate.audit.clone().unwrap_or_default();
    [
        ("merges", candidate.merges.join(", ")),
        ("surface", candidate.surfaces.join(", ")),
        ("edit", audit.summary),
        ("aimed at", audit.targeted_failure),
        ("expects", audit.expected_effect),
        ("risks", audit.regression_risks),
        ("validation", candidate.validation.map(comparison).unwrap_or_default()),
        ("fresh", candidate.confirmation.map(comparison).unwrap_or_default()),
    ]
}

fn comparison(Comparison { held_in, held_out, .. }: Comparison) -> String {
    let passes = |Passes { before, after, trials }| format!("{before} to {after} of {trials}");
    format!("held-in {}, held-out {}", passes(held_in), passes(held_out))
}

fn score(Score { passes, trials, unscored }: Score) -> String {
    let percent = 100.0 * f64::from(passes) / f64::from(trials);
    let unscored = if unscored > 0 { format!(", {unscored} with no reward") } else { "".into() };
    format!("{passes} of {trials} ({percent:.1}%{unscored})")
}

/// Deeper than any line of ours, so that a model's text cannot pass for one.
fn indented(text: &str) -> String {
    figures::indented(&clip(text, QUOTED_BYTES), 15)
}

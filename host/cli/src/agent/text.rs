//! A batch's results, for people.

use roundpen_agent::{Batch, End, Summary, TaskSummary, Trial};
use roundpen_arena::clip;
use roundpen_report::words::percent;

use super::Args;

const QUOTED_BYTES: usize = 1000;

pub fn render(args: &Args, batch: &Batch, summary: &Summary) -> String {
    let ran = summary.tasks.iter().filter(|it| !it.results.is_empty() || !it.errors.is_empty());
    let width = ran.clone().map(|it| it.task.chars().count()).max().unwrap_or(0);
    let mut lines: Vec<_> = ran.map(|task| row(args, batch, task, width)).collect();
    let &Summary { passed, trials, unscored, errors, usage, .. } = summary;
    if let Some(rate) = summary.pass_rate {
        lines.push(format!("Passed {passed} of {trials} trials ({}).", percent(rate)));
    }
    if unscored > 0 {
        lines.push(format!("Trials with no reward, which is an error and no pass: {unscored}."));
    }
    if let broken @ 1.. = errors - unscored {
        lines.push(format!("Trials that could not be set up, and are in no rate: {broken}."));
    }
    lines.extend(crate::figures::usage(&usage));
    if let Some(out) = args.out.as_ref().filter(|_| !lines.is_empty()) {
        lines.push(format!("Trajectories: {}", out.join("trajectories").display()));
    }
    lines.extend(summary.fault.iter().map(|fault| format!("The harness failed with {fault}")));
    lines.join("\n")
}

fn row(args: &Args, batch: &Batch, summary: &TaskSummary, width: usize) -> String {
    let TaskSummary { task, pass_rate, passed, trials, errors, results, .. } = summary;
    let mut notes = Vec::new();
    for result in results {
        notes.extend((result.end != End::Done).then(|| result.end.to_string()));
        notes.extend(result.verifier_timed_out.then(|| "the tests ran out of time".into()));
    }
    notes.extend((args.nop && *passed > 0).then(|| "passes with nothing done".into()));
    notes.sort();
    notes.dedup();
    let score = if pass_rate.is_some() { format!("{passed}/{trials}") } else { "-".into() };
    let mut row = format!("{task:width$}  {score}  {}", notes.join(", ")).trim_end().to_owned();
    let mut quotes = Vec::from_iter(errors.first().map(|why| format!("error: {why}")));
    let has_failed = |it: &&Trial| args.oracle && it.task == *task && !it.passed;
    if let Some(failed) = batch.trials.iter().find(has_failed) {
        // The last step has what the solution printed.
        quotes.extend(failed.trajectory.steps.last().map(|step| step.message.clone()));
        quotes.push(failed.verifier_output.clone());
    }
    for quote in quotes {
        row.extend(clip(&quote, QUOTED_BYTES).lines().map(|line| format!("\n    {line}")));
    }
    row
}

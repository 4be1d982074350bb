//! A run of `roundpen agent`.

use std::collections::{BTreeMap, BTreeSet};

use roundpen_agent::{Summary, TaskSummary, TrialEnd, TrialSummary};
use roundpen_arena::clip;
use roundpen_model::Usage;
use serde::Serialize;

use super::trial::{address, mark};
use crate::about::About;
use crate::page::{Block, Cell, Figure, Page, Tone};
use crate::view::ToPage;
use crate::words::{count, counted, percent, reward};

const QUOTED_BYTES: usize = 1000;

#[derive(Serialize)]
#[serde(tag = "view", rename = "trials")]
pub(super) struct TrialsView {
    #[serde(flatten)]
    pub summary: Summary,
    /// Why each failed trial failed, by its key.
    pub reasons: BTreeMap<String, String>,
    pub run: About,
}

impl ToPage for TrialsView {
    fn page(&self) -> Page {
        let Self { summary, reasons, run } = self;
        let solver = match run.settings["--model"].as_str() {
            Some(model) => model,
            None if run.settings["--oracle"] == true => "the tasks' own solutions",
            None => "nobody",
        };
        let mut page = results(summary, run.usage, run.settings["--nop"] == true);
        page.subtitle = format!("the recorded trials by {solver}");
        let failed = summary.tasks.iter().flat_map(|it| &it.results).filter(|it| !it.passed);
        let failed = Block::table(failed.map(|it| trial(it, reasons.get(&it.key))));
        page.add(Block::section("Failed trials", [failed]));
        page.add(run.block());
        page
    }
}

/// The pass rates, overall and by task. With `is_nop`, no agent acted, so a pass is suspect.
pub(crate) fn results(summary: &Summary, usage: Usage, is_nop: bool) -> Page {
    let &Summary { passed, trials, unscored, errors, .. } = summary;
    let tasks = summary.tasks.iter().filter(|it| !it.results.is_empty() || !it.errors.is_empty());
    let mut page = Page::new(counted(summary.tasks.len(), "task"), "");
    let passes = format!("{} of {}", count(passed), counted(trials, "trial"));
    let tone = if passed == trials { Tone::Good } else { Tone::Plain };
    match &summary.fault {
        Some(fault) => page.conclude(Tone::Bad, format!("The harness failed with {fault}")),
        None if summary.pass_rate.is_none() => page.conclude(Tone::Bad, "No trial has a reward."),
        None => page.conclude(tone, format!("Passed {passes}.")),
    }
    let mut figures = Vec::new();
    if let Some(rate) = summary.pass_rate {
        let always = tasks.clone().filter(|it| it.pass_rate == Some(1.0)).count();
        figures.push(Figure::new("Pass rate", percent(rate), passes));
        figures.push(Figure::new("Always passed", count(always), format!("of {}", page.title)));
    }
    for (label, trials, note) in [
        ("Unscored", unscored, "their tests left no reward, which is an error and no pass"),
        ("Not run", errors - unscored, "these trials are in no rate"),
    ] {
        figures.extend((trials > 0).then(|| Figure::new(label, count(trials), note)));
    }
    page.add(Block::figures(figures.into_iter().chain(Figure::of_usage([usage]))));
    page.add(Block::section("Tasks", [Block::table(tasks.clone().map(|it| task(it, is_nop)))]));
    // A task's last error says why its further trials were not run.
    let errors = tasks.filter_map(|it| Some(quote(&it.task, it.errors.last()?)));
    page.add(Block::section("Errors", errors));
    let warnings = summary.tasks.iter().filter_map(|task| {
        Some(quote(&task.task, task.results.iter().find_map(|it| it.warnings.first())?))
    });
    page.add(Block::section("Warnings", warnings));
    page
}

/// What a task's command printed, without its middle if it is long.
pub(crate) fn quote(label: &str, text: &str) -> Block {
    Block::quote(label, &clip(text, QUOTED_BYTES))
}

fn task(task: &TaskSummary, is_nop: bool) -> [(&'static str, Cell); 6] {
    let mut notes = BTreeSet::new();
    for result in &task.results {
        notes.extend((result.end != TrialEnd::Done).then(|| result.end.to_string()));
        notes.extend(result.verifier_timed_out.then(|| "the tests ran out of time".into()));
    }
    notes.extend((is_nop && task.passed > 0).then(|| "passes with nothing done".into()));
    [
        ("Task", (&task.task).into()),
        ("Pass rate", Cell::number(task.pass_rate, percent)),
        ("Passed", Cell::count(task.passed as u64)),
        ("Of", Cell::count(task.trials as u64)),
        ("Trials", Cell::list(task.results.iter().map(|it| mark(&it.key, it.passed)))),
        ("Notes", Vec::from_iter(notes).join(", ").into()),
    ]
}

fn trial(trial: &TrialSummary, reason: Option<&String>) -> [(&'static str, Cell); 7] {
    [
        ("Trial", Cell::from(&trial.key).link(address(&trial.key))),
        ("Reward", Cell::number(trial.reward, reward)),
        ("The agent's end", trial.end.to_string().into()),
        ("Turns", Cell::count(trial.usage.calls)),
        ("Tokens", Cell::count(trial.usage.tokens())),
        ("Seconds", Cell::number(trial.seconds, |it| format!("{it:.1}"))),
        ("Why", reason.into()),
    ]
}

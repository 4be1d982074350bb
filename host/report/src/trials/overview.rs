//! A run of `roundpen agent`.

use roundpen_agent::{Summary, TaskSummary, TrialSummary};
use serde::Serialize;

use super::{Trials, address, mark};
use crate::Page;
use crate::page::{Block, Cell, Figure, Tone};
use crate::report::{About, spending};
use crate::words::{count, counted, percent, reward};

#[derive(Serialize)]
pub struct TrialsView {
    #[serde(flatten)]
    summary: Summary,
    run: About,
}

impl TrialsView {
    pub(super) fn of(trials: &Trials, about: &About) -> Self {
        let summary = Summary::of_names(trials.by_task("").into_keys(), &trials.0);
        Self { summary, run: about.clone() }
    }

    pub(crate) fn page(&self) -> Page {
        let Self { summary, run } = self;
        let [passed, trials, unscored, tasks] =
            [summary.passed, summary.trials, summary.unscored, summary.tasks.len()]
                .map(|it| it as u64);
        let solver = match run.settings["--model"].as_str() {
            Some(model) => model,
            None if run.settings["--oracle"] == true => "the tasks' own solutions",
            None => "nobody",
        };
        let mut page = Page::new(counted(tasks, "task"), format!("trials by {solver}"));
        let recorded = format!("{} of {}", count(passed), counted(trials, "recorded trial"));
        match &summary.fault {
            Some(fault) => page.conclude(Tone::Bad, format!("The harness failed. {fault}")),
            None if passed == trials => page.conclude(Tone::Good, format!("{recorded} passed.")),
            None => page.conclude(Tone::Plain, format!("{recorded} passed.")),
        }
        let rate = summary.pass_rate.map_or("-".into(), percent);
        let always = summary.tasks.iter().filter(|it| it.pass_rate == Some(1.0)).count() as u64;
        let mut figures = vec![
            Figure::new("Pass rate", rate, recorded),
            Figure::new("Always passed", count(always), format!("of {}", counted(tasks, "task"))),
        ];
        let note = "their tests left no reward, so they did not pass";
        figures.extend((unscored > 0).then(|| Figure::new("Unscored", count(unscored), note)));
        figures.extend(spending(run.usage));
        page.add(Block::figures(figures));
        let columns = ["Task", "Pass rate", "Passed", "Of", "Trials"];
        page.add(Block::section("Tasks", [Block::table(&columns, summary.tasks.iter().map(task))]));
        let failed = summary.tasks.iter().flat_map(|it| &it.results).filter(|it| !it.passed);
        let columns = ["Trial", "Reward", "The agent's end", "Turns", "Tokens", "Seconds"];
        page.add(Block::section("Failed trials", [Block::table(&columns, failed.map(trial))]));
        page.add(run.block());
        page
    }
}

fn task(task: &TaskSummary) -> Vec<Cell> {
    vec![
        task.task.as_str().into(),
        Cell::number(task.pass_rate, percent),
        Cell::count(task.passed as u64),
        Cell::count(task.trials as u64),
        Cell::list(task.results.iter().map(|it| mark(&it.key, it.passed))),
    ]
}

fn trial(trial: &TrialSummary) -> Vec<Cell> {
    vec![
        Cell::from(trial.key.as_str()).link(address(&trial.key)),
        Cell::number(trial.reward, reward),
        trial.end.to_string().into(),
        Cell::count(trial.usage.calls),
        Cell::count(trial.usage.tokens()),
        Cell::number(trial.seconds, |it| format!("{it:.1}")),
    ]
}

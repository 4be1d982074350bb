//! One trial, with its trajectory.

use roundpen_agent::{Speaker, Step, StepCall, Trajectory, Trial};
use roundpen_arena::clip;
use roundpen_synth::gist;
use serde::Serialize;
use serde_json::Value;

use crate::page::{Block, Cell, Figure, Page, Tone};
use crate::view::ToPage;
use crate::words::{count, reward};

/// How pytest, unittest, Go, Cargo and TAP begin the line that names a failed test.
const FAILURE_STARTS: [&str; 5] = ["FAIL", "ERROR", "--- FAIL", "thread '", "not ok"];
const REASON_BYTES: usize = 300;

pub(crate) fn address(key: &str) -> String {
    format!("trial {key}")
}

/// A trial's result, as a link to it.
pub(crate) fn mark(key: &str, passed: bool) -> Cell {
    Cell::from(if passed { "pass" } else { "fail" }).tone(Tone::of(passed)).link(address(key))
}

/// One line on why a trial failed. None if it passed.
pub(crate) fn reason(trial: &Trial) -> Option<String> {
    let reason = match (trial.fault(), &trial.error) {
        _ if trial.passed => return None,
        (Some(fault), _) => format!("The harness failed: {}", gist(&fault.message)),
        (_, Some(why)) => format!("The tests left no reward: {}", gist(why)),
        _ if trial.verifier_timed_out => "The tests ran out of time.".into(),
        _ => match telling_line(&trial.verifier_output) {
            Some(line) => format!("The tests printed: {line}"),
            None => "The tests failed, and printed nothing.".into(),
        },
    };
    Some(clip(&reason, REASON_BYTES).into())
}

/// The first line that names a failed test, or else the last.
fn telling_line(printed: &str) -> Option<&str> {
    let mut lines = printed.lines().map(str::trim).filter(|line| !line.is_empty());
    let names_a_failure = |line: &&str| FAILURE_STARTS.iter().any(|it| line.starts_with(it));
    lines.clone().find(names_a_failure).or(lines.next_back())
}

#[derive(Serialize)]
#[serde(tag = "view", rename = "trial")]
pub(super) struct TrialView {
    #[serde(flatten)]
    pub trial: Trial,
}

impl ToPage for TrialView {
    fn page(&self) -> Page {
        let trial = &self.trial;
        let mut page = Page::new(&trial.task, format!("trial {}", trial.key));
        let verdict = match (trial.fault(), &trial.error) {
            (Some(fault), _) => format!("The harness failed, so no test was run. {fault}"),
            (_, Some(why)) => format!("The tests left no reward: {}", why.trim_end()),
            _ if trial.verifier_timed_out => "The tests ran out of time.".into(),
            _ if trial.passed => "The tests passed.".into(),
            _ => "The tests failed.".into(),
        };
        page.conclude(Tone::of(trial.passed), verdict);
        let figures = [
            Figure::new(
                "Reward",
                trial.reward.map_or("-".into(), reward),
                format!("a pass takes {}", trial.pass_at),
            ),
            Figure::new("Turns", count(trial.usage.calls), format!("its end: {}", trial.end)),
            Figure::new("Time", format!("{:.1} s", trial.seconds), "with the tests"),
        ];
        page.add(Block::figures(figures.into_iter().chain(Figure::of_usage([trial.usage]))));
        let rewards = trial.rewards.iter().filter(|_| trial.rewards.len() > 1);
        let rewards =
            rewards.map(|(key, &it)| [("Key", key.into()), ("Reward", Cell::number(it, reward))]);
        page.add(Block::section("Rewards", [Block::table(rewards)]));
        page.add(Block::section("Warnings", trial.warnings.iter().map(|it| Block::quote("", it))));
        let printed = Block::quote("", &trial.verifier_output);
        page.add(Block::section("What the tests printed", [printed]));
        page.add(Block::section("Trajectory", trajectory(&trial.trajectory)));
        page
    }
}

fn trajectory(trajectory: &Trajectory) -> Vec<Block> {
    let mut turns = 0;
    let steps = trajectory.steps.iter().enumerate().map(|(index, step)| {
        let message = Block::quote("", &step.message);
        match step.source {
            Speaker::System if index == 0 => Block::folded("System prompt", [message]),
            Speaker::System => Block::section("The harness says", [message]),
            Speaker::User => Block::section("Task", [message]),
            Speaker::Agent => {
                turns += u32::from(step.is_turn());
                let title =
                    if step.is_turn() { format!("Turn {turns}") } else { "Start-up".into() };
                let calls = step.tool_calls.iter().enumerate();
                let calls = calls.flat_map(|(index, it)| call(step, index, it));
                Block::section(title, [message].into_iter().chain(calls))
            }
        }
    });
    let subagents = trajectory.subagent_trajectories.iter().map(|subagent| {
        let name = subagent.trajectory_id.as_deref().unwrap_or("a subagent");
        Block::folded(format!("Trajectory of {name}"), self::trajectory(subagent))
    });
    steps.chain(subagents).collect()
}

fn call(step: &Step, index: usize, call: &StepCall) -> Vec<Block> {
    let arguments = call.arguments.iter().map(|(name, value)| match value {
        Value::String(text) if call.arguments.len() == 1 => text.clone(),
        Value::String(text) => format!("{name}: {text}"),
        other => format!("{name}: {other}"),
    });
    let arguments = arguments.collect::<Vec<_>>().join("\n");
    let or_nothing =
        |text: &'_ str| if text.trim().is_empty() { "(nothing)" } else { text }.to_owned();
    let result = match step.observation.as_ref().and_then(|it| it.results.get(index)) {
        Some(it) if it.is_error() => Block::quote("Error", &or_nothing(&it.content)),
        Some(it) => Block::quote("Result", &or_nothing(&it.content)),
        None => Block::note("The trial ended before this call did."),
    };
    let called = Block::quote(format!("Calls {}", call.function_name), &or_nothing(&arguments));
    let command = call.command().map(|it| Block::quote("The harness's command", &or_nothing(it)));
    [called].into_iter().chain(command).chain([result]).collect()
}

#[cfg(test)]
mod tests {
    use super::telling_line;

    #[test]
    fn a_failed_test_is_quoted_before_the_runners_count() {
        let pytest = "collected 2\n\nFAILED test.py::test_sum - assert 3 == 4\n== 1 failed ==\n";
        assert_eq!(telling_line(pytest), Some("FAILED test.py::test_sum - assert 3 == 4"));
        assert_eq!(telling_line("building\n out.txt is missing \n\n"), Some("out.txt is missing"));
        assert_eq!(telling_line(" \n"), None);
    }
}

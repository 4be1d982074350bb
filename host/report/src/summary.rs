//! What each command prints at its end, put together from the blocks of the report's pages.
//!
//! These texts quote models, games and tasks as they are: escape them before a terminal gets them.

use std::path::Path;

use roundpen_agent::{Batch, Summary};
use roundpen_arena::{Blame, Estimate, Failure, Mode, Report, clip};
use roundpen_evolve::{Candidate, EvolveConfig, EvolveResult, RoundReport};
use roundpen_play::{Forecast, GameResult};
use roundpen_synth::{Origin, SearchConfig, SearchEnd, Synthesis};

use crate::evolution::{candidate, overview};
use crate::matches::game;
use crate::matches::tournament::TournamentView;
use crate::page::{Block, Cell, Figure, Page};
use crate::search::headline;
use crate::search::port::port;
use crate::search::sweep::{SweepRow, SweepView};
use crate::view::ToPage;
use crate::words::{count, counted, score};
use crate::{evaluation, trials};

const SIDES: [Blame; 2] = [Blame::Harness, Blame::Game];
const FAILURES_IN_FULL: usize = 3;
const FAILURES_LISTED: usize = 10;
const OBSERVATION_LINES: usize = 16;
const ACTION_BYTES: usize = 200;
const INCIDENTS_LISTED: usize = 3;
const CLUSTERS_LISTED: usize = 5;
const AUDIT_BYTES: usize = 600;

/// `roundpen eval`. `replay` gives the command that plays a failure's episode again.
///
/// Without `replay`, the evaluation is itself such a replay, and its observations are shown whole.
pub fn evaluation(
    title: &str,
    report: &Report,
    replay: Option<&dyn Fn(&Failure) -> String>,
) -> String {
    let mut page = Page::new(title, "");
    page.extend(measurements(report, None));
    page.add(Block::section("Episodes", [evaluation::episodes(report)]));
    page.add(evaluation::profile(report));
    page.extend(report.episode_details.iter().flatten().map(evaluation::moves));
    let mut in_full = Vec::new();
    for failure in report.failures.iter().take(FAILURES_LISTED) {
        let mut shown = abridged(failure, replay.map_or(usize::MAX, |_| OBSERVATION_LINES));
        let cause = (failure.kind, failure.cause());
        if in_full.len() < FAILURES_IN_FULL && !in_full.contains(&cause) {
            in_full.push(cause);
        } else {
            (shown.message, shown.observation) = (String::new(), None);
        }
        let command = replay.filter(|_| report.episodes > 0).map(|command| command(failure));
        page.add(evaluation::failure(&shown, command));
    }
    if let more @ 1.. = report.failures.len().saturating_sub(FAILURES_LISTED) {
        let more = counted(more, "more failure");
        page.add(Block::note(format!("The output of --json has {more}.")));
    }
    page.summary() + "\n"
}

/// `roundpen build`, with what it measured if it was given a game.
pub fn build(title: &str, report: Option<&Report>) -> String {
    let mut page = Page::new(title, "");
    page.extend(
        report.iter().flat_map(|it| measurements(it, None).chain(first_failures(it, &SIDES))),
    );
    page.summary()
}

/// `roundpen synth`, for one game.
pub fn search(config: &SearchConfig, result: &Synthesis) -> String {
    let Synthesis { conclusion, test, .. } = result;
    let mut page = Page::new(&result.game, format!("search for a {}", config.plan.mode));
    headline::conclude(&mut page, conclusion, test, &result.baselines);
    page.extend(measurements(test, Figure::of_usage([result.usage])));
    let patience = (conclusion.stop == SearchEnd::NoProgress).then_some(config.limits.patience);
    // The stub's own failure says only that it has no code.
    let is_stub = result.origin == Origin::Stub;
    let sides = if is_stub { &[Blame::Game][..] } else { &SIDES };
    let flaw = result.shortfall.as_ref().filter(|_| is_stub || test.failures.is_empty());
    page.add(Block::facts([
        ("Harness", result.harness.display().to_string().into()),
        ("Budget", result.budget.as_ref().filter(|_| conclusion.stop == SearchEnd::Budget).into()),
        ("Patience", patience.map(|it| format!("no new best in the last {it}")).into()),
        ("Its flaw", flaw.into()),
    ]));
    page.add(evaluation::strength(&result.baselines));
    page.add(port(result.port.as_ref()));
    page.extend(first_failures(test, sides));
    page.summary() + "\n"
}

/// `roundpen synth`, after several games.
pub fn sweep(config: &SearchConfig, results: &[Synthesis]) -> String {
    let rows = results.iter().map(SweepRow::of).collect();
    SweepView::new(config.plan.mode, rows, None).page().summary()
}

/// `roundpen play`, for one game.
pub fn matches(result: &GameResult) -> String {
    let incidents = &result.incidents[..result.incidents.len().min(INCIDENTS_LISTED)];
    let all = result.match_details.as_deref();
    let (title, records) = all.map_or(("First incidents", incidents), |all| ("Matches", all));
    let mut page = game::results(result);
    page.add(Block::section(title, [game::match_table("", records)]));
    page.summary() + "\n"
}

/// `roundpen play`, after several games.
pub fn tournament(results: &[GameResult]) -> String {
    let games = results.iter().map(|it| (it.clone(), it.game.clone()));
    TournamentView::new(games, None).page().summary()
}

/// `roundpen play --dry-run`.
pub fn forecasts(forecasts: &[Forecast]) -> String {
    let games = forecasts.chunks(1).map(|one| (one[0].game.as_str(), one));
    let rows = games.chain((forecasts.len() > 1).then_some(("In all", forecasts)));
    let mut page = Page::default();
    page.add(Block::table(rows.map(|(name, games)| {
        let known: Vec<u64> = games.iter().filter_map(|it| it.estimated_calls).collect();
        let estimate = match (known.len(), count(known.iter().sum::<u64>())) {
            (0, _) => "unknown".into(),
            (all, calls) if all == games.len() => calls,
            (some, calls) => format!("{calls} in {}", counted(some, "game")),
        };
        let most = games.iter().map(|it| it.most_calls).fold(0, u64::saturating_add);
        [
            ("Game", name.into()),
            ("Matches", Cell::count(games.iter().map(|it| u64::from(it.matches)).sum::<u64>())),
            ("Calls, about", estimate.into()),
            ("At most", Cell::count(most)),
        ]
    })));
    page.summary() + "\n\nThe estimate comes from trial matches by code, and has no retries."
}

/// The flag with which `roundpen agent` tests the tasks themselves, with no model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskCheck {
    /// `--oracle`: each task's own solution should pass.
    Oracle,
    /// `--nop`: doing nothing should fail.
    Nop,
}

/// `roundpen agent`. `out` is the run's folder, if it has one.
pub fn trials(
    summary: &Summary,
    batch: &Batch,
    check: Option<TaskCheck>,
    out: Option<&Path>,
) -> String {
    let mut page = trials::overview::results(summary, summary.usage, check == Some(TaskCheck::Nop));
    for task in summary.tasks.iter().filter(|_| check == Some(TaskCheck::Oracle)) {
        let failed = batch.trials.iter().find(|it| it.task == task.task && !it.passed);
        // The last step has what the solution printed.
        let last_step = failed.and_then(|it| it.trajectory.steps.last());
        let printed = [last_step.map(|it| &it.message), failed.map(|it| &it.verifier_output)];
        let quotes = printed.into_iter().flatten().map(|it| trials::overview::quote("", it));
        page.add(Block::section(format!("The solution of {} did not pass", task.task), quotes));
    }
    let folder = out.map(|it| Block::note(it.join("trajectories").display().to_string()));
    page.add(Block::section("Trajectories", folder.filter(|_| !batch.trials.is_empty())));
    page.summary()
}

/// What `roundpen evolve` may cost, before it starts.
pub fn evolution_estimate(config: &EvolveConfig) -> String {
    let estimate = config.estimate();
    format!(
        "Tasks: {}. {} of {}.\n\
        {} if each proposal is tried and none gains, and at most {}, with at most {}.",
        overview::split_sizes(&config.split),
        counted(config.rounds, "round"),
        counted(config.proposals, "proposal"),
        counted(estimate.trials, "trial"),
        count(estimate.most_trials),
        counted(estimate.most_calls, "model call"),
    )
}

/// `roundpen evolve`. The rounds come first, so that the outcome is what stays on the screen.
pub fn evolution(EvolveResult { stop, report: trail }: &EvolveResult) -> String {
    let mut rounds = Page::default();
    for RoundReport { round, candidates } in &trail.rounds {
        let clusters = round.clusters.iter().take(CLUSTERS_LISTED);
        let clusters = clusters.map(|it| Block::note(overview::cluster_title(it)));
        let candidates = candidates.iter().map(|it| {
            let audit = candidate::audit(it, AUDIT_BYTES);
            Block::section(decision(it), [audit].into_iter().chain(candidate::results(it)))
        });
        rounds.add(overview::round_section(round, clusters.chain(candidates)));
    }
    let unfinished = match stop {
        roundpen_evolve::EvolveEnd::Budget(why) => {
            Some(format!("Stopped early: {why}. The run can be resumed."))
        }
        _ => None,
    };
    let mut outcome = overview::outcome(trail, unfinished.as_deref());
    outcome.add(Block::facts([("Harness", trail.harness.display().to_string().into())]));
    format!("{}\n\n{}", rounds.summary(), outcome.summary()).trim_start().into()
}

/// What became of a candidate of `roundpen evolve`, and why.
pub fn decision(decided: &Candidate) -> String {
    candidate::verdict(decided, AUDIT_BYTES)
}

/// An evaluation's figures, with those that only a command prints, such as fuel and time.
fn measurements(report: &Report, last: Option<Figure>) -> impl Iterator<Item = Block> + use<> {
    let mut figures = evaluation::figures(report);
    if report.steps > 0 {
        let why = "self-play measures no strength, which takes an opponent";
        figures.extend(report.self_play.then(|| Figure::new("Mean reward", "none", why)));
        figures.extend(evaluation::mean_reward(report).filter(|_| report.mode != Mode::Policy));
        let fuel = |fuel: u64| format!("{:.1e}", fuel as f64);
        let (most, limit) = (fuel(report.fuel.most_in_a_call), fuel(report.limits.fuel));
        let note = format!("in all, at most {most} of {limit} in a call");
        figures.push(Figure::new("Fuel", fuel(report.fuel.total), note));
        let (time, speed) =
            (format!("{:.3} s", report.seconds), report.steps as f64 / report.seconds);
        figures.push(Figure::new(
            "Time",
            time,
            format!("{} a second", counted(speed as u64, "step")),
        ));
    }
    let mean = report.score.map(|value| Estimate { value, interval: report.score_interval });
    figures.extend(mean.map(|it| Figure::of_estimate("Score", it, score, "out of 1")));
    [Block::figures(figures.into_iter().chain(last)), evaluation::caveats(report)].into_iter()
}

/// The first failure of each of these sides, without its observation.
fn first_failures(report: &Report, sides: &[Blame]) -> impl Iterator<Item = Block> {
    sides.iter().filter_map(|&side| {
        let first = report.failures.iter().find(|it| it.blame == side)?;
        Some(evaluation::failure(&Failure { observation: None, ..abridged(first, 0) }, None))
    })
}

/// A failure with a short action, and only the last `lines` of its observation.
fn abridged(failure: &Failure, lines: usize) -> Failure {
    let observation = failure.observation.as_ref().map(|whole| {
        let all: Vec<_> = whole.trim_matches('\n').lines().collect();
        let skipped = all.len().saturating_sub(lines);
        format!("{}{}", if skipped > 0 { "…\n" } else { "" }, all[skipped..].join("\n"))
    });
    let action = failure.action.as_ref().map(|it| clip(it, ACTION_BYTES).to_string());
    Failure { observation, action, ..failure.clone() }
}

//! What an evaluation found, laid out.

use roundpen_arena::{Blame, Estimate, Failure, Frame, Mode, Report, Transcript, Verdicts};
use roundpen_synth::SampleEpisode;

use crate::page::{Block, Cell, Figure, Turn};
use crate::words::{count, counted, legal_rate, reward, reward_basis, with_interval};

/// The others are folded.
const FAILURES_OPEN: usize = 2;

pub(super) fn figures(report: &Report) -> Vec<Figure> {
    let mut figures = Vec::new();
    if let Some(mean) = report.reward().filter(|_| report.mode == Mode::Policy) {
        figures.push(Figure::of_estimate("Mean reward", mean, reward, &reward_basis(report)));
    }
    if let Some(rate) = report.legal_rate {
        let (legal, steps) = (count(report.legal_steps), count(report.steps));
        figures.push(Figure::new("Legal actions", legal_rate(rate), format!("{legal} of {steps}")));
        let ends = [(report.capped_episodes, "cut off"), (report.forfeited_episodes, "forfeited")];
        let ends = ends.into_iter().filter(|(number, _)| *number > 0);
        let ends: String = ends.map(|(number, end)| format!(", {} {end}", count(number))).collect();
        let note = format!("of {}{ends}", count(report.episodes));
        figures.push(Figure::new("Episodes finished", count(report.finished_episodes), note));
    }
    figures.extend(verdicts("Checker errors", report.checker));
    figures.extend(report.list.and_then(|list| verdicts("List errors", list)));
    figures
}

/// A mean reward with its interval, for a table.
pub(super) fn reward_cell(mean: Option<f64>, interval: Option<[f64; 2]>) -> Cell {
    Cell::number(mean, |value| with_interval(Some(Estimate { value, interval }), reward))
}

/// The wrong verdicts and all verdicts, if there were any.
fn errors(counts: Verdicts) -> Option<[u64; 2]> {
    let wrong = counts.false_accepts + counts.false_rejects;
    let all = wrong + counts.true_accepts + counts.true_rejects;
    (all > 0).then_some([wrong, all])
}

/// Such as `4 of 30`, for a table.
pub(super) fn error_cell(counts: Option<Verdicts>) -> Cell {
    let cell = |[wrong, all]: [u64; 2]| {
        Cell::number(wrong as f64, |_| format!("{} of {}", count(wrong), count(all)))
    };
    counts.and_then(errors).map(cell).unwrap_or_default()
}

fn verdicts(label: &str, counts: Verdicts) -> Option<Figure> {
    let ([wrong, all], Verdicts { false_accepts, false_rejects, .. }) = (errors(counts)?, counts);
    let mut note = format!("in {}", counted(all, "verdict"));
    if wrong > 0 {
        let accepts = counted(false_accepts, "false accept");
        note += &format!(": {accepts}, {}", counted(false_rejects, "false reject"));
    }
    Some(Figure::new(label, count(wrong), note))
}

pub(super) fn failures<'a>(title: &str, failures: impl IntoIterator<Item = &'a Failure>) -> Block {
    let mut blocks: Vec<_> = failures.into_iter().map(failure).collect();
    let others = blocks.split_off(FAILURES_OPEN.min(blocks.len()));
    blocks.push(Block::folded(counted(others.len() as u64, "more kept failure"), others));
    Block::section(title, blocks)
}

fn failure(failure: &Failure) -> Block {
    let Failure { kind, seed, step, .. } = failure;
    let side = if failure.blame == Blame::Game { " in the game" } else { "" };
    let probe = if failure.probe { ", while probing" } else { "" };
    let checker = failure.checker_accepted.map(|it| if it { "accepted it" } else { "refused it" });
    let facts = Block::facts([
        ("Action", failure.action.as_deref().unwrap_or_default().into()),
        ("Checker", checker.unwrap_or_default().into()),
        ("Hidden", if failure.hidden { "the player could not see why" } else { "" }.into()),
    ]);
    let seen = Block::observation(failure.observation.as_deref().unwrap_or(""));
    let title = format!("{kind}{side} at step {step} of seed {seed}{probe}");
    Block::half(title, [facts, Block::quote("", &failure.message), seen])
}

/// The episodes of a policy, of which a run keeps the first few.
pub(super) fn episodes(title: &str, report: &Report) -> Block {
    let rows = report.episode_details.iter().flatten().map(|episode| {
        vec![
            Cell::number(episode.seed as f64, |_| episode.seed.to_string()),
            Cell::count(episode.steps),
            Cell::number(episode.reward(), reward),
            episode.ending.to_string().into(),
            episode.reason.as_deref().unwrap_or_default().into(),
        ]
    });
    Block::folded(title, [Block::table(&["Seed", "Steps", "Reward", "End", "Reason"], rows)])
}

pub(super) fn tour(tour: &SampleEpisode) -> Block {
    let (mut frames, mut turns) = (Vec::new(), Vec::new());
    let mut add = |title, seat, seen: &str, action| {
        frames.push(Frame { seat, shared: 0, rest: Some(seen.into()), action });
        turns.push(Turn { title, blocks: Vec::new() });
    };
    for sight in &tour.sights {
        let title = format!("Step {} of {}, seat {}", sight.step, tour.length, sight.player);
        add(title, sight.player, &sight.observation, Some(sight.action.clone()));
    }
    if let Some(end) = &tour.end {
        add(format!("The end: {}", end.reason), end.player, &end.observation, None);
    }
    let whose = if tour.random { "a random" } else { "its own" };
    let replay = Block::Replay { transcript: Transcript(frames), turns };
    Block::folded(format!("Moments of {whose} episode"), [replay])
}

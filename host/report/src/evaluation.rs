//! What an evaluation found, laid out.

use roundpen_arena::{Episode, Failure, Frame, Mode, Report, Transcript, Unrewarded, Verdicts};
use roundpen_synth::{BaselineResult, SampleEpisode};

use crate::page::{Block, Cell, Figure, Turn};
use crate::words::{CLAIRVOYANT, count, counted, legal_rate, percent, reward};

/// The failures that a page shows unfolded.
const FAILURES_OPEN: usize = 2;
const FUNCTIONS_LISTED: usize = 20;

pub(crate) fn figures(report: &Report) -> Vec<Figure> {
    let mut figures = Vec::from_iter(mean_reward(report).filter(|_| report.mode == Mode::Policy));
    if let Some(rate) = report.legal_rate {
        let note = format!("{} of {}", count(report.legal_steps), counted(report.steps, "action"));
        figures.push(Figure::new("Legal actions", legal_rate(rate), note));
        let (episodes, capped) = (count(report.episodes), count(report.capped_episodes));
        let mut note = format!("of {episodes}, {capped} cut off by --steps");
        if report.forfeited_episodes > 0 {
            note += &format!(", {} forfeited by the opponent", count(report.forfeited_episodes));
        }
        figures.push(Figure::new("Episodes finished", count(report.finished_episodes), note));
    }
    if report.unplayed_rollouts > 0 {
        let why = "the first step ran out of fuel, and theirs did not return soon either";
        figures.push(Figure::new("Rollouts unplayed", count(report.unplayed_rollouts), why));
    }
    figures.extend(verdicts("Checker errors", report.checker));
    figures.extend(report.list.and_then(|list| verdicts("List errors", list)));
    figures
}

/// The same, each with the seeds that it comes from.
pub(crate) fn figures_on(report: &Report, seeds: &'static str) -> impl Iterator<Item = Figure> {
    figures(report).into_iter().map(move |figure| figure.on(seeds))
}

/// The mean reward, with the episodes that it rests on.
pub(crate) fn mean_reward(report: &Report) -> Option<Figure> {
    if let Some(failures) = report.unrewarded {
        return Some(no_mean_reward("Mean reward", failures));
    }
    let mut text = format!("over {}", counted(report.scored(), "episode"));
    if let Some(distinct) = report.distinct_episodes.filter(|&it| it < report.scored()) {
        text += &format!(", {} of them distinct", count(distinct));
    }
    if report.varied_openings {
        text += ", from random openings";
    }
    if let others @ 1.. = report.episodes - report.scored() {
        text += &format!("; without {} that the game broke or --steps cut short", count(others));
        if report.scored() < report.finished_episodes + report.forfeited_episodes {
            text += ", or that the opponent forfeited";
        }
    }
    Some(Figure::of_estimate("Mean reward", report.reward()?, reward, &text))
}

/// Stands in for a mean reward that failures have left undefined.
pub(crate) fn no_mean_reward(label: &str, failures: Unrewarded) -> Figure {
    let episodes = counted(failures.episodes, "episode");
    let mut note = format!("{episodes} did not finish, in a game with no lowest reward");
    if let Some(mean) = failures.mean_of_others {
        note += &format!("; the others earned {}", reward(mean.value));
    }
    Figure::new(label, "none", note)
}

/// A policy's last test in a league, by opponent.
pub(crate) fn strength(baselines: &[BaselineResult]) -> Block {
    let rows = baselines.iter().map(|it| {
        [
            ("Against", Cell::from(&it.player)),
            ("Points", Cell::estimate(Some(it.points), percent)),
            ("Wins", Cell::count(it.wins)),
            ("Draws", Cell::count(it.draws)),
            ("Losses", Cell::count(it.losses)),
        ]
    });
    Block::section("Strength on unseen seeds", [Block::table(rows)])
}

/// Why the figures may mislead.
pub(crate) fn caveats(report: &Report) -> Block {
    Block::facts([
        ("Probes inconclusive", report.inconclusive.as_ref().into()),
        ("First forfeit", report.first_forfeit.as_ref().into()),
        ("Opponent", report.clairvoyant_opponent.then_some(CLAIRVOYANT).into()),
    ])
}

/// The wrong verdicts and all verdicts, if there were any.
fn errors(counts: Verdicts) -> Option<[u64; 2]> {
    let wrong = counts.false_accepts + counts.false_rejects;
    let all = wrong + counts.true_accepts + counts.true_rejects;
    (all > 0).then_some([wrong, all])
}

/// Such as `4 of 30`, for a table.
pub(crate) fn error_cell(counts: Option<Verdicts>) -> Cell {
    let cell = |[wrong, all]: [u64; 2]| {
        Cell::number(wrong as f64, |_| format!("{} of {}", count(wrong), count(all)))
    };
    counts.and_then(errors).map(cell).into()
}

fn verdicts(label: &str, counts: Verdicts) -> Option<Figure> {
    let ([wrong, all], Verdicts { false_accepts, false_rejects, .. }) = (errors(counts)?, counts);
    let mut note =
        format!("in {}, with {}", counted(all, "verdict"), counted(counts.probes, "probe"));
    if wrong > 0 {
        let accepts = counted(false_accepts, "false accept");
        note += &format!(": {accepts}, {}", counted(false_rejects, "false reject"));
    }
    Some(Figure::new(label, count(wrong), note))
}

pub(crate) fn failures<'a>(title: &str, failures: impl IntoIterator<Item = &'a Failure>) -> Block {
    let mut blocks: Vec<_> = failures.into_iter().map(|it| failure(it, None)).collect();
    let others = blocks.split_off(FAILURES_OPEN.min(blocks.len()));
    blocks.push(Block::folded(counted(others.len(), "more kept failure"), others));
    Block::section(title, blocks)
}

/// `replay` is the command that plays the failure's episode again.
pub(crate) fn failure(failure: &Failure, replay: Option<String>) -> Block {
    let Failure { kind, blame, seed, step, .. } = failure;
    let probe = if failure.probe { ", while probing" } else { "" };
    let checker = failure.checker_accepted.map(|it| if it { "accepted it" } else { "refused it" });
    let facts = Block::facts([
        ("Action", failure.action.as_ref().map(|it| format!("{it:?}")).into()),
        ("Checker", checker.into()),
        ("Hidden", failure.hidden.then_some("the player could not see why").into()),
        ("Replay", replay.into()),
    ]);
    let seen = Block::observation(failure.observation.as_deref().unwrap_or(""));
    let title = format!("{kind} in the {blame}, at step {step} of seed {seed}{probe}");
    Block::half(title, [Block::quote("", &failure.message), seen, facts])
}

/// The episodes that the report lists. A run keeps the first few of a policy's.
pub(crate) fn episodes(report: &Report) -> Block {
    Block::table(report.episode_details.iter().flatten().map(|it| {
        let by_seat = it.rewards.as_ref().filter(|rewards| rewards.len() > 1);
        [
            ("Seed", Cell::plain(it.seed)),
            ("Opponent", it.opponent.as_ref().into()),
            ("Seat", it.seat.map(Cell::count).into()),
            ("Steps", Cell::count(it.steps)),
            ("Reward", Cell::number(it.reward(), reward)),
            ("By seat", by_seat.map(|rewards| format!("{rewards:?}")).into()),
            ("End", it.ending.to_string().into()),
            ("Opening", (!it.opening.is_empty()).then(|| format!("{:?}", it.opening)).into()),
            ("Reason", it.reason.as_ref().into()),
        ]
    }))
}

/// A replayed episode's moves, and what the harness printed for each.
pub(crate) fn moves(episode: &Episode) -> Block {
    let steps = || (0..).zip(&episode.moves);
    let table = Block::table(steps().map(|(step, it)| {
        [
            ("Step", Cell::plain(step)),
            ("Player", Cell::count(it.player)),
            ("Fuel", it.fuel.map(Cell::count).into()),
            ("Action", format!("{:?}", it.action).into()),
        ]
    }));
    let printed = steps().filter_map(|(step, it)| {
        Some(Block::quote(format!("Printed at step {step}"), it.printed.as_ref()?))
    });
    Block::section(format!("Moves of seed {}", episode.seed), [table].into_iter().chain(printed))
}

pub(crate) fn profile(report: &Report) -> Block {
    let functions = report.profile.as_deref().unwrap_or_default();
    let (listed, others) = functions.split_at(functions.len().min(FUNCTIONS_LISTED));
    let table = Block::table(listed.iter().map(|it| {
        [
            ("Share", Cell::number(it.share, percent)),
            ("Fuel", Cell::count(it.fuel)),
            ("Function", (&it.function).into()),
        ]
    }));
    let more = (!others.is_empty()).then(|| {
        Block::note(format!("The output of --json has {}.", counted(others.len(), "more function")))
    });
    Block::section("Where the fuel went", [table].into_iter().chain(more))
}

pub(crate) fn sample_episode(episode: &SampleEpisode) -> Block {
    let (mut frames, mut turns) = (Vec::new(), Vec::new());
    let mut add = |title, seat, seen: &str, action| {
        frames.push(Frame { seat, shared: 0, rest: Some(seen.into()), action });
        turns.push(Turn { title, ..Turn::default() });
    };
    for step in &episode.sights {
        let title = format!("Step {} of {}, seat {}", step.step, episode.length, step.player);
        add(title, step.player, &step.observation, Some(step.action.clone()));
    }
    if let Some(end) = &episode.end {
        add(format!("The end: {}", end.reason), end.player, &end.observation, None);
    }
    let whose = if episode.random { "a random" } else { "its own" };
    let replay = Block::Replay { transcript: Transcript(frames), turns };
    Block::folded(format!("Moments of {whose} episode"), [replay])
}

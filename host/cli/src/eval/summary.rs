//! A report for people to read.

use std::fmt::{self, Write};
use std::path::Path;

use indicatif::HumanCount;
use roundpen_arena::{Episode, Failure, Report, clip};

use super::Args;
use crate::figures::figures;

const FAILURES_IN_FULL: usize = 3;
const FAILURES_LISTED: usize = 10;
const OBSERVATION_LINES: usize = 16;

pub fn render(args: &Args, harness: &Path, report: &Report) -> Result<String, fmt::Error> {
    let mut text = format!("{} on {}, as a {}", harness.display(), args.game, report.mode);
    match &args.opponent {
        Some(opponent) => writeln!(text, ", against {opponent}")?,
        None => writeln!(text)?,
    }
    figures(&mut text, report)?;
    for episode in report.episode_details.iter().flatten() {
        list_episode(&mut text, episode)?;
    }
    let mut shown_in_full: Vec<&Failure> = Vec::new();
    for failure in report.failures.iter().take(FAILURES_LISTED) {
        let Failure { kind, blame, seed, step, .. } = failure;
        let when = if failure.probe { ", while probing" } else { "" };
        writeln!(text, "\n{kind} in the {blame}, at step {step} of seed {seed}{when}")?;
        let alike = |shown: &&Failure| shown.kind == *kind && shown.message == failure.message;
        if shown_in_full.len() < FAILURES_IN_FULL && !shown_in_full.iter().any(alike) {
            shown_in_full.push(failure);
            details(&mut text, failure, args.replay.is_some())?;
        } else if let Some(action) = &failure.action {
            writeln!(text, "  action: {:?}", clip(action, 200))?;
        }
        if args.replay.is_none() && report.episodes > 0 {
            writeln!(text, "  replay: {}", args.replay_command(harness, report, failure))?;
        }
    }
    if let Some(more @ 1..) = report.failures.len().checked_sub(FAILURES_LISTED) {
        writeln!(text, "\n{} more failures are in the output of --json", HumanCount(more as u64))?;
    }
    Ok(text)
}

fn list_episode(text: &mut String, episode: &Episode) -> fmt::Result {
    let Episode { seed, steps, ending, .. } = episode;
    write!(text, "  seed {seed}: {ending} after {steps} steps")?;
    episode.seat.iter().try_for_each(|seat| write!(text, ", in seat {seat}"))?;
    if !episode.opening.is_empty() {
        write!(text, ", opening {:?}", episode.opening)?;
    }
    episode.rewards.iter().try_for_each(|rewards| write!(text, ", rewards {rewards:?}"))?;
    episode.reason.iter().try_for_each(|reason| write!(text, ", {reason:?}"))?;
    writeln!(text)?;
    for (step, played) in episode.moves.iter().enumerate() {
        writeln!(text, "    step {step}: player {} plays {:?}", played.player, played.action)?;
    }
    Ok(())
}

fn details(text: &mut String, failure: &Failure, whole_observation: bool) -> fmt::Result {
    failure.message.lines().try_for_each(|line| writeln!(text, "    {line}"))?;
    if let Some(observation) = &failure.observation {
        let lines: Vec<&str> = observation.trim_matches('\n').lines().collect();
        let skipped =
            if whole_observation { 0 } else { lines.len().saturating_sub(OBSERVATION_LINES) };
        writeln!(text, "  {}:", if skipped > 0 { "the observation ends" } else { "observation" })?;
        lines[skipped..].iter().try_for_each(|line| writeln!(text, "    | {line}"))?;
    }
    match &failure.action {
        Some(action) => writeln!(text, "  action: {:?}", clip(action, 200)),
        None => Ok(()),
    }
}

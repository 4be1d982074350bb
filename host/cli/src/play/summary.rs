//! One game's result, for people to read.

use std::fmt::{self, Write};

use indicatif::HumanCount;
use roundpen_play::{GameResult, MatchRecord, Standing};
use roundpen_report::words::{counted, distinct, letter, percent, reward, with_interval};

use crate::figures::{indented, spent};

const INCIDENTS_SHOWN: usize = 3;

pub fn render(result: &GameResult) -> Result<String, fmt::Error> {
    let [matches, scheduled, capped, void] =
        [result.matches, result.scheduled.into(), result.capped, result.void].map(HumanCount);
    let mut text = format!("{}: {matches}", result.game);
    if result.stopped.is_some() {
        write!(text, " of {scheduled}")?;
    }
    write!(text, " matches in {:.3} s", result.seconds)?;
    if result.capped + result.void > 0 {
        write!(text, ", {capped} cut off by --steps and {void} void")?;
    }
    if result.varied_openings > 0 {
        write!(text, ", {} from random openings", HumanCount(result.varied_openings))?;
    }
    writeln!(text, "; 95% intervals in brackets")?;
    for (index, standing) in result.players.iter().enumerate() {
        writeln!(text, "  {}: {}", letter(index), standing.player)?;
        figures(&mut text, standing)?;
    }
    let incidents = &result.incidents[..result.incidents.len().min(INCIDENTS_SHOWN)];
    for record in result.match_details.as_deref().unwrap_or(incidents) {
        list_match(&mut text, record)?;
    }
    Ok(text)
}

fn figures(text: &mut String, standing: &Standing) -> fmt::Result {
    if let Some(it) = standing.outcomes {
        for (label, count, rate) in [
            ("wins", it.wins, it.win_rate),
            ("draws", it.draws, it.draw_rate),
            ("losses", it.losses, it.loss_rate),
        ] {
            writeln!(
                text,
                "    {label:8} {}, {}",
                HumanCount(count),
                with_interval(rate, percent)
            )?;
        }
    }
    let (mean, matches) = (with_interval(standing.mean_reward, reward), standing.matches);
    let repeats = distinct(standing.distinct_matches, matches);
    writeln!(text, "    reward   {mean} over {}{repeats}", counted(matches, "match"))?;
    let it = &standing.conduct;
    let [moves, illegal, faults, retries, fallbacks] =
        [it.moves, it.illegal_moves, it.faults, it.retries, it.fallbacks].map(HumanCount);
    writeln!(text, "    moves    {moves}: {illegal} illegal, {faults} not given")?;
    if it.usage.calls > 0 {
        writeln!(
            text,
            "    model    {}; {retries} retries, {fallbacks} fallbacks",
            spent(&it.usage)
        )?;
    }
    if let Some(fault) = &it.harness_fault {
        let count = HumanCount(it.harness_faults);
        writeln!(text, "    harness  failed {count} times, as with {}", indented(fault, 6))?;
    }
    Ok(())
}

fn list_match(text: &mut String, record: &MatchRecord) -> fmt::Result {
    let MatchRecord { number, lineup, played, .. } = record;
    let seats: Vec<_> = lineup.iter().map(|&player| letter(player)).collect();
    write!(
        text,
        "  match {number}, seed {}, {}: {}",
        played.seed,
        seats.join(" v "),
        played.ending
    )?;
    played.offender.iter().try_for_each(|&seat| write!(text, " by {}", seats[seat as usize]))?;
    played.rewards.iter().try_for_each(|rewards| write!(text, ", rewards {rewards:?}"))?;
    writeln!(text, "\n      {}", indented(&played.reason, 6))
}

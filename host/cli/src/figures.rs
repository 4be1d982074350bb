//! The figures of an evaluation, for people to read.

use std::fmt::{self, Write};

use indicatif::HumanCount;
use roundpen_arena::{Report, Verdicts};
use roundpen_model::Usage;

pub fn figures(text: &mut String, report: &Report, has_opponent: bool) -> fmt::Result {
    if report.steps > 0 {
        counts(text, report, if has_opponent { "its seat" } else { "seat 0" })?;
    }
    writeln!(text, "  score      {}", rounded_down(report.score, 4))
}

fn counts(text: &mut String, report: &Report, seat: &str) -> fmt::Result {
    let [steps, legal, episodes, finished, capped] = [
        report.steps,
        report.legal_steps,
        report.episodes,
        report.finished_episodes,
        report.capped_episodes,
    ]
    .map(HumanCount);
    let percent = rounded_down(100.0 * report.legal_rate.unwrap_or(0.0), 2);
    writeln!(text, "  legal      {legal} of {steps} actions ({percent}%)")?;
    writeln!(text, "  episodes   {episodes}: {finished} finished, {capped} cut off by --steps")?;
    if let Some(why) = &report.first_forfeit {
        let (count, why) = (HumanCount(report.forfeited_episodes), why.replace('\n', "\n    "));
        writeln!(text, "  forfeits   {count} by the opponent, which no score counts; first {why}")?;
    }
    if let Some(mean) = report.mean_reward {
        writeln!(text, "  reward     {mean:.3} on average for {seat}, over {finished} episodes")?;
    }
    verdicts(text, "checker", report.checker)?;
    report.list.map_or(Ok(()), |list| verdicts(text, "list", list))?;
    let [total, most, limit] =
        [report.fuel.total, report.fuel.most_in_a_call, report.limits.fuel].map(|fuel| fuel as f64);
    writeln!(text, "  fuel       {total:.1e} in all, at most {most:.1e} of {limit:.1e} in a call")?;
    let speed = HumanCount((report.steps as f64 / report.seconds) as u64);
    writeln!(text, "  time       {:.3} s, {speed} steps a second", report.seconds)
}

fn verdicts(text: &mut String, label: &str, counts: Verdicts) -> fmt::Result {
    let Verdicts { probes, true_accepts, true_rejects, false_accepts, false_rejects } = counts;
    let all = true_accepts + true_rejects + false_accepts + false_rejects;
    if all == 0 {
        return Ok(());
    }
    let [all, probes, accepts, rejects] =
        [all, probes, false_accepts, false_rejects].map(HumanCount);
    write!(text, "  {label:10} {accepts} false accepts and {rejects} false rejects")?;
    writeln!(text, " in {all} verdicts, with {probes} probes")
}

/// A line on the model calls, if there were any.
pub fn usage(usage: &Usage) -> Option<String> {
    let about = if usage.estimated { "about " } else { "" };
    let cost = if usage.cost > 0.0 { format!(", cost {:.4}", usage.cost) } else { "".into() };
    let (calls, sent, received) = (usage.calls, usage.input_tokens, usage.output_tokens);
    (calls > 0)
        .then(|| format!("Model calls: {calls}, {about}{sent} tokens in and {received} out{cost}."))
}

/// Rounding up could show a flawed harness as perfect.
pub fn rounded_down(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale + 1e-9).floor() / scale
}

/// Rows as a table. No row may be longer than the first.
pub fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell: &String| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}   "));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

//! The figures of evaluations and of model calls, for people to read.

use std::fmt::{self, Write};

use indicatif::HumanCount;
use roundpen_arena::{Estimate, Report, Verdicts};
use roundpen_model::Usage;
use roundpen_report::words::{
    counted, legal_rate, reward, reward_basis, rounded_down, with_interval,
};

pub fn figures(text: &mut String, report: &Report) -> fmt::Result {
    if report.steps > 0 {
        counts(text, report)?;
    }
    if let Some(why) = &report.inconclusive {
        writeln!(text, "  probes     inconclusive: {}", indented(why, 4))?;
    }
    let Some(value) = report.score else { return Ok(()) };
    let score = Estimate { value, interval: report.score_interval };
    writeln!(
        text,
        "  score      {}",
        with_interval(Some(score), |it| rounded_down(it, 4).to_string())
    )
}

fn counts(text: &mut String, report: &Report) -> fmt::Result {
    let [steps, legal, episodes, finished, capped] = [
        report.steps,
        report.legal_steps,
        report.episodes,
        report.finished_episodes,
        report.capped_episodes,
    ]
    .map(HumanCount);
    let percent = legal_rate(report.legal_rate.unwrap_or(0.0));
    writeln!(text, "  legal      {legal} of {steps} actions ({percent})")?;
    writeln!(text, "  episodes   {episodes}: {finished} finished, {capped} cut off by --steps")?;
    if let Some(why) = &report.first_forfeit {
        let (count, why) = (HumanCount(report.forfeited_episodes), indented(why, 4));
        writeln!(text, "  forfeits   {count} by the opponent; first {why}")?;
    }
    if let mean @ Some(_) = report.reward() {
        writeln!(text, "  reward     {} {}", with_interval(mean, reward), reward_basis(report))?;
    } else if report.self_play {
        writeln!(
            text,
            "  reward     none: self-play measures no strength, which takes an opponent"
        )?;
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
    (usage.calls > 0).then(|| format!("Model: {}.", spent(usage)))
}

pub fn spent(usage: &Usage) -> String {
    let [sent, received] = [usage.input_tokens, usage.output_tokens].map(HumanCount);
    let (calls, about) =
        (counted(usage.calls, "call"), if usage.estimated { "about " } else { "" });
    let cost = if usage.cost > 0.0 { format!(", costing {:.4}", usage.cost) } else { "".into() };
    format!("{calls}, {about}{sent} tokens sent and {received} received{cost}")
}

/// With its later lines moved right, so that none can pass for a line of ours.
pub fn indented(text: &str, columns: usize) -> String {
    text.replace('\n', &format!("\n{:columns$}", ""))
}

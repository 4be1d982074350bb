//! A search's results for people to read.

use std::fmt::{self, Write};

use roundpen_arena::{Blame, Mode, corrections, paper_figures};
use roundpen_report::Means;
use roundpen_report::words::{aligned, counted, rounded_down};
use roundpen_synth::{Conclusion, Job, Stop, Synthesis, folder_of};

use crate::figures::{figures, spent};

pub fn render(job: &Job, result: &Synthesis) -> Result<String, fmt::Error> {
    let Conclusion { stop, held, iterations, .. } = result.conclusion;
    let why = match stop {
        Stop::Solved if held => "solved".into(),
        Stop::Solved => "solved only on the search's own seeds".into(),
        Stop::GameBroken => "the game breaks too often to judge a harness".into(),
        Stop::NoProgress => {
            format!("stopped improving, with no better score in the last {}", job.effort.patience)
        }
        Stop::Iterations => "out of iterations".into(),
        Stop::Budget => result.budget.clone().unwrap_or_default(),
    };
    let iterations = counted(iterations, "iteration");
    let mut text = format!("{}, as a {}: {iterations}, {why}\n", result.game, job.plan.mode);
    writeln!(text, "  harness    {}", result.harness.display())?;
    writeln!(text, "  model      {}", spent(&result.usage))?;
    writeln!(text, "On unseen seeds it {}:", if held { "held" } else { "fell short" })?;
    figures(&mut text, &result.test, job.opponent.is_some())?;
    for side in [Blame::Harness, Blame::Game] {
        if let Some(failure) = result.test.failures.iter().find(|it| it.blame == side) {
            let (kind, step, seed) = (failure.kind, failure.step, failure.seed);
            writeln!(text, "  first {kind} in the {side}, at step {step} of seed {seed}:")?;
            failure.message.lines().try_for_each(|line| writeln!(text, "    {line}"))?;
        }
    }
    Ok(text)
}

/// One row for each game, beside the paper's figure where it has one.
pub fn table(job: &Job, results: &[Synthesis]) -> Result<String, fmt::Error> {
    let is_policy = job.plan.mode == Mode::Policy;
    let (heading, decimals) = if is_policy { ("reward", 3) } else { ("iterations", 1) };
    let mut rows = vec![
        ["Game", "Held", "Legal %", if is_policy { "Reward" } else { "Iterations" }, "Paper"]
            .map(String::from)
            .to_vec(),
    ];
    let mut any_corrected = false;
    let cell = |figure: Option<f64>| figure.map_or("-".into(), |it| format!("{it:.decimals$}"));
    for Synthesis { game, conclusion, test, .. } in results {
        let paper = paper_figures(game);
        let corrected = !corrections(game).is_empty();
        let (ours, theirs) = match is_policy {
            true => (test.mean_reward, paper.and_then(|it| it.policy_reward)),
            false => (Some(conclusion.iterations.into()), paper.map(|it| it.iterations.into())),
        };
        any_corrected |= corrected;
        let name = folder_of(game) + if corrected { " *" } else { "" };
        let held = if conclusion.held { "yes" } else { "no" };
        let legal = rounded_down(100.0 * test.legal_rate.unwrap_or(0.0), 2);
        rows.push(vec![name, held.into(), format!("{legal:.2}"), cell(ours), cell(theirs)]);
    }
    let mut text = aligned(&rows) + "\n";
    let held = results.iter().filter(|it| it.conclusion.held).count();
    write!(text, "\n{held} of {} held on unseen seeds.", results.len())?;
    let ends = results.iter().map(|it| (it.game.as_str(), &it.conclusion, it.test.mean_reward));
    if let Some(means) = Means::of(job.plan.mode, ends) {
        let (count, which) = (means.games, if is_policy { "" } else { " that held" });
        let [ours, theirs] = [means.here, means.paper].map(|mean| cell(Some(mean)));
        write!(
            text,
            "\nMean {heading} over the paper's {count} of these games{which}: {ours} here, {theirs} there."
        )?;
        write!(text, "\nThe paper (Lou et al. 2026) used Gemini-2.5-Flash.")?;
    }
    if any_corrected {
        write!(
            text,
            "\n* Roundpen corrects a fault of this game, so the figures may not compare."
        )?;
    }
    Ok(text)
}

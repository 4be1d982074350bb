//! A search's results for people to read.

use std::fmt::{self, Write};

use roundpen_arena::{Blame, Mode, corrections, paper_figures};
use roundpen_play::folder_of;
use roundpen_report::Means;
use roundpen_report::words::{aligned, counted, reward, rounded_down, with_interval};
use roundpen_synth::{Conclusion, SearchConfig, Stop, Synthesis};

use crate::figures::{figures, indented, spent};

pub fn render(job: &SearchConfig, result: &Synthesis) -> Result<String, fmt::Error> {
    let Conclusion { stop, held, iterations, .. } = result.conclusion;
    let why = match stop {
        Stop::Solved if result.conclusion.is_solved(&result.test) => "solved".into(),
        Stop::Solved => "a full score only on the search's own seeds".into(),
        Stop::Inconclusive => "inconclusive".into(),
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
    figures(&mut text, &result.test)?;
    if let Some(why) = result.shortfall.as_ref().filter(|_| result.test.failures.is_empty()) {
        writeln!(text, "  why        {}", indented(why, 4))?;
    }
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
pub fn table(job: &SearchConfig, results: &[Synthesis]) -> Result<String, fmt::Error> {
    let is_policy = job.plan.mode == Mode::Policy;
    let (heading, spell): (_, fn(f64) -> String) =
        if is_policy { ("reward", reward) } else { ("iterations", |it| format!("{it:.1}")) };
    let mut rows = vec![
        ["Game", "Held", "Legal %", if is_policy { "Reward" } else { "Iterations" }, "Paper"]
            .map(String::from)
            .to_vec(),
    ];
    let mut any_corrected = false;
    let cell = |figure: Option<f64>| figure.map_or("-".into(), spell);
    for Synthesis { game, conclusion, test, .. } in results {
        let paper = paper_figures(game);
        let corrected = !corrections(game).is_empty();
        let (ours, theirs) = match is_policy {
            true => (with_interval(test.reward(), spell), paper.and_then(|it| it.policy_reward)),
            false => (spell(conclusion.iterations.into()), paper.map(|it| it.iterations.into())),
        };
        any_corrected |= corrected;
        let name = folder_of(game) + if corrected { " *" } else { "" };
        let held = if conclusion.held { "yes" } else { "no" };
        let legal = rounded_down(100.0 * test.legal_rate.unwrap_or(0.0), 2);
        rows.push(vec![name, held.into(), format!("{legal:.2}"), ours, cell(theirs)]);
    }
    let mut text = aligned(&rows) + "\n";
    let held = results.iter().filter(|it| it.conclusion.held).count();
    write!(text, "\n{held} of {} held on unseen seeds.", results.len())?;
    let ends = results.iter().map(|it| (it.game.as_str(), &it.conclusion, it.test.reward()));
    if let Some(means) = Means::of(job.plan.mode, ends) {
        let (count, which) = (means.games, if is_policy { "" } else { " that held" });
        let (ours, theirs) = (with_interval(Some(means.estimate()), spell), spell(means.paper));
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

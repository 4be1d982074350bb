//! Decides from trials whether a changed harness is better.

use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, DiscreteCDF};

/// The most that chance may explain of a confirmed gain.
const SIGNIFICANCE: f64 = 0.1;

/// Whether each trial of one harness passed. Harnesses that are compared list theirs in one order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcomes {
    /// On the held-in tasks.
    pub held_in: Vec<bool>,
    /// On the held-out tasks.
    pub held_out: Vec<bool>,
}

/// Which trials the gate asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Those that the paper's rule judges.
    Validation,
    /// Fresh ones of both harnesses, which had no part in choosing the edit.
    Confirmation,
}

/// How many trials of each task decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gate {
    /// The trials of each task in validation.
    pub repeats: u32,
    /// The same in confirmation. The paper has none.
    pub confirmations: u32,
}

/// The passes of two harnesses in as many trials each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passes {
    /// The passes of the harness before the edit.
    pub before: u32,
    /// The passes of the harness with it.
    pub after: u32,
    /// The trials of each harness.
    pub trials: u32,
}

/// What one stage showed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// Trials of each task, for each harness.
    pub repeats: u32,
    /// On the held-in tasks.
    pub held_in: Passes,
    /// On the held-out tasks.
    pub held_out: Passes,
    /// Pairs of trials in which only the changed harness passed.
    pub wins: u32,
    /// Those in which only the other did.
    pub losses: u32,
    /// The chance of doing at least so well if the edit did nothing.
    pub p: f64,
}

/// Why the gate refused an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shortfall {
    /// Fewer held-in trials passed.
    HeldInFell,
    /// Fewer held-out trials passed.
    HeldOutFell,
    /// Neither split changed.
    NoGain,
    /// Chance could explain what the fresh trials showed.
    Unconfirmed,
}

/// The gate's decision, with its grounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GateDecision {
    /// What the paper's rule saw.
    pub validation: Comparison,
    /// What fresh trials showed, if it came to them.
    pub confirmation: Option<Comparison>,
    /// None if the edit is accepted.
    pub shortfall: Option<Shortfall>,
}

impl Gate {
    /// The fewest pairs of trials that can confirm anything.
    pub const FEWEST_PAIRS: usize = 4;

    /// `trials` gives a stage's outcomes before and after the edit, for a number of repeats.
    pub fn judge<E>(
        &self,
        mut trials: impl FnMut(Stage, u32) -> Result<[Outcomes; 2], E>,
    ) -> Result<GateDecision, E> {
        let mut compare = |stage, repeats| Ok(Comparison::of(&trials(stage, repeats)?, repeats));
        let validation = compare(Stage::Validation, self.repeats)?;
        let shortfall = papers_rule(&[validation]);
        if shortfall.is_some() || self.confirmations == 0 {
            return Ok(GateDecision { validation, confirmation: None, shortfall });
        }
        let fresh = compare(Stage::Confirmation, self.confirmations)?;
        // The test pools the splits, so a gain in one could hide a loss in the other.
        let shortfall = (fresh.p > SIGNIFICANCE)
            .then_some(Shortfall::Unconfirmed)
            .or_else(|| papers_rule(&[validation, fresh]));
        Ok(GateDecision { validation, confirmation: Some(fresh), shortfall })
    }
}

fn papers_rule(stages: &[Comparison]) -> Option<Shortfall> {
    let held_in: i64 = stages.iter().map(|stage| stage.held_in.change()).sum();
    let held_out: i64 = stages.iter().map(|stage| stage.held_out.change()).sum();
    match (held_in, held_out) {
        (..0, _) => Some(Shortfall::HeldInFell),
        (_, ..0) => Some(Shortfall::HeldOutFell),
        (0, 0) => Some(Shortfall::NoGain),
        _ => None,
    }
}

impl GateDecision {
    /// The decision in words.
    pub fn reason(&self) -> String {
        let conclusion = match self.shortfall {
            None if self.confirmation.is_some() => "its gain held on fresh trials",
            None => "it gained, and neither split fell",
            Some(Shortfall::HeldInFell) => "held-in passes fell",
            Some(Shortfall::HeldOutFell) => "held-out passes fell",
            Some(Shortfall::NoGain) => "it gained on neither split",
            Some(Shortfall::Unconfirmed) => "chance could explain its gain",
        };
        format!("{conclusion} ({})", self.figures())
    }

    /// The change in passes at each stage, with the fresh trials first.
    pub fn figures(&self) -> String {
        let changes = |Comparison { held_in, held_out, .. }| {
            format!("held-in {:+}, held-out {:+}", held_in.change(), held_out.change())
        };
        let validation = changes(self.validation);
        let Some(fresh @ Comparison { wins, losses, p, .. }) = self.confirmation else {
            return validation;
        };
        format!(
            "fresh trials: {}, won {wins} and lost {losses}, p = {p:.3}; validation: {validation}",
            changes(fresh)
        )
    }
}

impl Passes {
    fn of(before: &[bool], after: &[bool]) -> Self {
        assert_eq!(before.len(), after.len(), "trials come in pairs");
        let passes = |trials: &[bool]| trials.iter().filter(|passed| **passed).count() as u32;
        Self { before: passes(before), after: passes(after), trials: before.len() as u32 }
    }

    /// The paper's Δ.
    pub fn change(&self) -> i64 {
        i64::from(self.after) - i64::from(self.before)
    }
}

impl Comparison {
    fn of([before, after]: &[Outcomes; 2], repeats: u32) -> Self {
        let pairs = (before.held_in.iter().zip(&after.held_in))
            .chain(before.held_out.iter().zip(&after.held_out));
        let wins = pairs.clone().filter(|(before, after)| before < after).count() as u32;
        let losses = pairs.filter(|(before, after)| before > after).count() as u32;
        Self {
            repeats,
            held_in: Passes::of(&before.held_in, &after.held_in),
            held_out: Passes::of(&before.held_out, &after.held_out),
            wins,
            losses,
            p: sign_flip(wins, losses),
        }
    }

    /// The change in passes over both splits.
    pub fn gain(&self) -> i64 {
        self.held_in.change() + self.held_out.change()
    }
}

/// The share of all ways to flip the pairs' signs that leave at most so many losses.
fn sign_flip(wins: u32, losses: u32) -> f64 {
    let flips = Binomial::new(0.5, (wins + losses).into()).expect("a half is a probability");
    let (p, ways) = (flips.cdf(losses.into()), f64::from(wins + losses).exp2());
    // `p` is stored and printed, so small cases are rounded to their exact fraction.
    if wins + losses <= 32 { (p * ways).round() / ways } else { p }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each stage is "BEFORE AFTER", and each harness "HELD-IN/HELD-OUT" with a 1 for a pass.
    fn shortfall(stages: &[&str]) -> Option<Shortfall> {
        let outcomes = |text: &str| {
            let passed = |digits: &str| digits.chars().map(|digit| digit == '1').collect();
            let (held_in, held_out) = text.split_once('/').unwrap();
            Outcomes { held_in: passed(held_in), held_out: passed(held_out) }
        };
        let gate = Gate { repeats: 1, confirmations: stages.len() as u32 - 1 };
        let verdict = gate.judge(|stage, _| {
            stages[stage as usize].split_once(' ').map(|(a, b)| [a, b].map(outcomes)).ok_or(())
        });
        verdict.unwrap().shortfall
    }

    #[test]
    fn the_papers_rule_wants_a_gain_and_no_loss() {
        assert_eq!(shortfall(&["00/1 10/1"]), None);
        assert_eq!(shortfall(&["01/0 10/1"]), None);
        assert_eq!(shortfall(&["01/1 10/1"]), Some(Shortfall::NoGain));
        assert_eq!(shortfall(&["00/1 11/0"]), Some(Shortfall::HeldOutFell));
        assert_eq!(shortfall(&["1/00 0/11"]), Some(Shortfall::HeldInFell));
    }

    #[test]
    fn only_fresh_trials_confirm_and_they_may_not_hide_a_loss() {
        assert_eq!(shortfall(&["000/0 100/0", "000/0 111/1"]), None);
        assert_eq!(shortfall(&["000/0 111/1", "000/0 111/0"]), Some(Shortfall::Unconfirmed));
        assert_eq!(shortfall(&["0/0 1/0", "0000000/1 1111111/0"]), Some(Shortfall::HeldOutFell));
        assert_eq!(shortfall(&["0/0 0/0", "never-asked-for"]), Some(Shortfall::NoGain));
    }

    #[test]
    fn the_test_agrees_with_flipping_every_sign() {
        for (wins, losses) in (0..7).flat_map(|wins| (0..7).map(move |losses| (wins, losses))) {
            let flips = 1u32 << (wins + losses);
            let as_good = (0..flips).filter(|flip| flip.count_ones() >= wins).count();
            assert_eq!(sign_flip(wins, losses), as_good as f64 / f64::from(flips));
        }
        assert_eq!(sign_flip(30, 2), 529.0 / 32f64.exp2());
        assert!((sign_flip(2000, 2000) - 0.5063).abs() < 1e-4);
        let fewest = Gate::FEWEST_PAIRS as u32;
        assert!(sign_flip(fewest, 0) <= SIGNIFICANCE && sign_flip(fewest - 1, 0) > SIGNIFICANCE);
    }
}

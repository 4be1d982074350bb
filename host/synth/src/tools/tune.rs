//! The tool `tune`: coordinate ascent over the values that the model lists for its constants.

use std::collections::HashMap;

use roundpen_arena::{FUEL_PER_SECOND, HostError, Language};
use roundpen_edit::{ItemKind, Outline};
use roundpen_model::Arguments;
use serde::Serialize;
use serde_json::json;

use super::play::{Batch, COMPILE_FUEL, MAX_EPISODES, Opponent};
use super::{ToolError, Workbench, new_name};
use crate::prompts::render;

/// About what one call may burn on trying values, before the best version is played.
const TUNE_FUEL: u64 = 90 * FUEL_PER_SECOND;
const MAX_VALUES: usize = 80;
const MAX_VALUE_BYTES: usize = 200;
const PASSES: usize = 3;
const USUAL_EPISODES: u32 = 200;
const FEWEST_EPISODES: u64 = 4;
/// Tuning has episodes of its own, so that those of `play` judge its result fairly.
const FIRST_EPISODE: u64 = 1 << 13;

/// A constant, and the values to try for it.
type Axis<'a> = (&'a str, Vec<&'a str>);

/// How one version of the code fared. Fewer failures come before a higher reward.
#[derive(Clone, Copy, Serialize)]
struct Trial {
    failures: usize,
    reward: Option<f64>,
}

impl Trial {
    fn beats(self, other: Self) -> bool {
        self.failures < other.failures
            || self.failures == other.failures && self.reward > other.reward
    }
}

impl Workbench<'_> {
    pub(super) fn tune(&mut self, arguments: &Arguments<'_>) -> Result<String, ToolError> {
        let (name, language) = (new_name(arguments.text("name")?)?, self.problem.config.language);
        let mut code = self.drafts[self.find(arguments.text("base")?)?].code.clone();
        let (axes, opponents) = (axes(arguments.text("values")?)?, self.opponents(arguments)?);
        for (constant, values) in &axes {
            with_value(&code, language, constant, values[0])?;
        }
        let wanted = arguments.count("episodes")?.unwrap_or(USUAL_EPISODES).clamp(1, MAX_EPISODES);
        let (before, floor) = (self.fuel_left, self.fuel_left.saturating_sub(TUNE_FUEL));
        if self.trial(&code, &opponents, FEWEST_EPISODES)?.reward.is_none() {
            return Err("the base does not run: `play` it to see why".to_owned().into());
        }
        // The episodes are sized for two passes, since a third mostly meets versions that are known.
        let trials = 2 * axes.iter().map(|(_, values)| values.len() as u64).sum::<u64>();
        let each = (before - self.fuel_left).saturating_sub(COMPILE_FUEL).max(1);
        let affordable = FEWEST_EPISODES * (TUNE_FUEL.min(before) / trials) / each;
        let episodes = (affordable / 2 * 2).max(FEWEST_EPISODES).min(wanted.into());

        let start = self.trial(&code, &opponents, episodes)?;
        let (mut best, mut known) = (start, HashMap::from([(code.clone(), start)]));
        let (mut rows, mut is_cut_short) = (vec![Vec::new(); axes.len()], false);
        let mut chosen = vec![None; axes.len()];
        'passes: for _ in 0..PASSES {
            for (axis, (constant, values)) in axes.iter().enumerate() {
                let (base, mut row) = (code.clone(), Vec::new());
                for value in values {
                    let version = with_value(&base, language, constant, value)?;
                    let trial = match known.get(&version) {
                        Some(trial) => *trial,
                        None if self.fuel_left <= floor => {
                            is_cut_short = true;
                            break;
                        }
                        None => self.trial(&version, &opponents, episodes)?,
                    };
                    if trial.beats(best) {
                        (best, code, chosen[axis]) = (trial, version.clone(), Some(value));
                    }
                    known.insert(version, trial);
                    row.push((value, trial));
                }
                if row.len() >= rows[axis].len() {
                    rows[axis] = row;
                }
                if is_cut_short {
                    break 'passes;
                }
            }
        }
        let constants = axes.iter().zip(rows).zip(chosen).map(|((axis, trials), chosen)| {
            json!({ "name": axis.0, "trials": trials, "chosen": chosen })
        });
        let draft = self.define(name, code);
        let context = json!({
            "name": name,
            "episodes": episodes,
            "start": start,
            "best": best,
            "is_cut_short": is_cut_short,
            "constants": Vec::from_iter(constants),
            "played": self.play_draft(draft, &opponents, None)?,
        });
        Ok(render("tools/tuned", context))
    }

    fn trial(
        &mut self,
        code: &str,
        opponents: &[Opponent],
        episodes: u64,
    ) -> Result<Trial, HostError> {
        let unfit = Trial { failures: usize::MAX, reward: None };
        let (Ok(harness), mut batch) = (self.compile(code)?, Batch::default()) else {
            return Ok(unfit);
        };
        let (pilot, end) = (FIRST_EPISODE + episodes.min(2), FIRST_EPISODE + episodes);
        for numbers in [FIRST_EPISODE..pilot, pilot..end].into_iter().filter(|it| !it.is_empty()) {
            for &opponent in opponents {
                self.add_episodes(&mut batch, &harness, opponent, numbers.clone(), TUNE_FUEL / 4)?;
                if batch.is_hopeless() {
                    return Ok(unfit);
                }
            }
        }
        Ok(Trial { failures: batch.failures().count(), reward: batch.reward().map(|it| it.value) })
    }
}

/// Reads lines such as `DEPTH = 2 | 3 | 4`.
fn axes(text: &str) -> Result<Vec<Axis<'_>>, String> {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let axes = lines.map(|line| {
        let (name, values) = line.split_once('=')?;
        let values = Vec::from_iter(values.split('|').map(str::trim));
        let are_fit = values.iter().all(|it| (1..=MAX_VALUE_BYTES).contains(&it.len()));
        are_fit.then_some((name.trim(), values))
    });
    let axes = axes.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty());
    let axes = axes.ok_or("each line of `values` must be like NAME = 1 | 2 | 3")?;
    match axes.iter().map(|(_, values)| values.len()).sum::<usize>() {
        ..=MAX_VALUES => Ok(axes),
        _ => Err(format!("one call may list at most {MAX_VALUES} values")),
    }
}

/// The code with another value for a top-level constant.
fn with_value(code: &str, language: Language, name: &str, value: &str) -> Result<String, String> {
    let (mut outline, is_rust) = (Outline::of(code, language), language == Language::Rust);
    let lacking =
        || format!("the base has no top-level constant {name:?} in a statement of its own");
    let mut items = outline.items.iter_mut().filter(|item| item.kind == ItemKind::Definition);
    let item = items.rfind(|item| item.name.as_deref() == Some(name)).ok_or_else(lacking)?;
    // An item has the comments before it and the blank lines after it.
    let is_lead_in = |line: &&str| line.trim().is_empty() || line.starts_with(['#', '/']);
    let start: usize = item.text.split_inclusive('\n').take_while(is_lead_in).map(str::len).sum();
    let equals = start + item.text[start..].find('=').ok_or_else(lacking)?;
    let (head, gap) = (&item.text[..=equals], &item.text[item.text.trim_end().len()..]);
    item.text = format!("{head} {value}{}{gap}", if is_rust { ";" } else { "" });
    Ok(outline.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_gets_its_value_and_the_rest_of_the_file_stays() {
        let python = "# a = b\nA: int = [\n    1,\n]\nB = 2\n\ndef f():\n    A = 0\n";
        let changed = with_value(python, Language::Python, "A", "(3, 4)");
        assert_eq!(changed.unwrap(), "# a = b\nA: int = (3, 4)\nB = 2\n\ndef f():\n    A = 0\n");
        assert!(with_value(python, Language::Python, "f", "1").is_err());
        let rust = "/// a = b\nconst A: i32 = 1;\n\nfn f() {}\n";
        assert_eq!(with_value(rust, Language::Rust, "A", "7").unwrap(), rust.replace('1', "7"));
    }
}

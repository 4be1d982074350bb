//! Reads the rewards that a task's tests wrote, and picks the one that counts.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

/// The key of the number in `reward.txt`.
const USUAL_KEY: &str = "reward";
const QUOTED_BYTES: usize = 300;

/// Which of a task's rewards counts, and how much of it passes.
#[derive(Clone, Debug, PartialEq)]
pub struct Scoring {
    /// By default `reward`, or else the only key.
    pub reward_key: Option<String>,
    /// The least reward that passes. Default 1.
    pub pass_at: f64,
}

impl Default for Scoring {
    fn default() -> Self {
        Self { reward_key: None, pass_at: 1.0 }
    }
}

impl Scoring {
    /// The reward that counts, and all of them. `file` is `reward.json` or `reward.txt`.
    pub(crate) fn read(
        &self,
        file: &str,
        text: &str,
    ) -> Result<(f64, BTreeMap<String, f64>), String> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let unreadable =
            |fault: &str| format!("/logs/verifier/{file} {fault}. It holds `{}`", start_of(text));
        let written: Map<String, Value> = if file == "reward.json" {
            serde_json::from_str(text).map_err(|_| unreadable("is not a JSON object"))?
        } else {
            let number = text.parse().ok().filter(|it: &f64| it.is_finite());
            let number = number.ok_or_else(|| unreadable("is not a number"))?;
            Map::from_iter([(USUAL_KEY.into(), number.into())])
        };
        let number = |value: &Value| value.as_f64().or(value.as_bool().map(f64::from));
        let numbers = written.iter().filter_map(|(key, it)| Some((key.clone(), number(it)?)));
        let rewards = BTreeMap::from_iter(numbers);
        let only = written.keys().next().filter(|_| written.len() == 1);
        let key = self.reward_key.as_ref().or(only).map_or(USUAL_KEY, String::as_str);
        match rewards.get(key) {
            Some(&reward) => Ok((reward, rewards)),
            None if rewards.is_empty() => Err(unreadable("has no number")),
            None => {
                let keys = start_of(&Vec::from_iter(rewards.into_keys()).join(", "));
                Err(unreadable(&format!("has no number named `{key}`"))
                    + &format!("; --reward-key can choose among {keys}"))
            }
        }
    }
}

fn start_of(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(QUOTED_BYTES)];
    format!("{start}{}", if start.len() < text.len() { "…" } else { "" })
}

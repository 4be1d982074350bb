//! Figures as people read them, alike in reports and in the commands' own output.

use indicatif::HumanCount;
use roundpen_arena::{Estimate, Report};
use serde::Serialize;
use serde_json::json;

/// With commas between the thousands.
pub fn count(count: impl Into<u64>) -> String {
    HumanCount(count.into()).to_string()
}

/// Such as `1 trial` or `2,000 trials`.
pub fn counted(number: impl Into<u64>, unit: &str) -> String {
    let number = number.into();
    let plural = if unit.ends_with("ch") { "es" } else { "s" };
    format!("{} {unit}{}", count(number), if number == 1 { "" } else { plural })
}

/// Such as `81.2k`.
pub fn short(number: u64) -> String {
    match number {
        ..10_000 => count(number),
        10_000..999_950 => format!("{:.1}k", number as f64 / 1e3),
        _ => format!("{:.1}M", number as f64 / 1e6),
    }
}

/// Rounding up could show a flawed harness as perfect.
pub fn rounded_down(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale + 1e-9).floor() / scale
}

/// A score, which reads 1 only if it is.
pub fn score(score: f64) -> String {
    format!("{:.4}", rounded_down(score, 4))
}

/// A share of legal actions, which reads 100% only if it is.
pub fn legal_rate(share: f64) -> String {
    format!("{}%", rounded_down(100.0 * share, 2))
}

/// Any other share, which reads 0% or 100% only if it is.
pub fn percent(share: f64) -> String {
    let is_between = share > 1e-9 && share < 1.0 - 1e-9;
    format!("{:.1}%", 100.0 * if is_between { share.clamp(0.001, 0.999) } else { share })
}

/// A game's reward.
pub fn reward(reward: f64) -> String {
    // Adding zero drops the sign of a mean that rounds to nothing.
    format!("{:.3}", (reward * 1e3).round() / 1e3 + 0.0)
}

/// A mean, and its interval in brackets.
pub fn with_interval(estimate: Option<Estimate>, spell: fn(f64) -> String) -> String {
    match estimate {
        Some(Estimate { value, interval: Some([low, high]) }) => {
            format!("{} [{}, {}]", spell(value), spell(low), spell(high))
        }
        Some(Estimate { value, interval: None }) => spell(value),
        None => "-".into(),
    }
}

/// What a report's mean reward rests on, such as `over 20 episodes, 2 of them distinct`.
pub fn reward_basis(report: &Report) -> String {
    let mut text = format!("over {}", counted(report.scored(), "episode"));
    text += &distinct(report.distinct_episodes, report.scored());
    if report.varied_openings {
        text += ", from random openings";
    }
    match report.episodes - report.scored() {
        0 => text,
        others => {
            format!("{text}; without {} that the game broke or --steps cut short", count(others))
        }
    }
}

/// Such as `, 2 of them distinct`, or nothing if all are.
pub fn distinct(distinct: Option<u64>, all: u64) -> String {
    let fewer = distinct.filter(|&distinct| distinct < all);
    fewer.map(|distinct| format!(", {} of them distinct", count(distinct))).unwrap_or_default()
}

/// Players go by letters, since numbers name seats.
pub fn letter(player: usize) -> String {
    let first = if player < 26 { String::new() } else { letter(player / 26 - 1) };
    format!("{first}{}", char::from(b'A' + (player % 26) as u8))
}

/// A variant, as the JSON spells it.
pub fn word(variant: &impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().into()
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

//! Figures and verdicts as people read them, alike in reports and in the commands' own output.

use indicatif::HumanCount;
use roundpen_arena::Estimate;
use roundpen_model::Usage;
use roundpen_synth::{Challenge, Difference, Origin, Verdict};
use serde::Serialize;
use serde_json::json;

/// A whole number of any type, with commas between the thousands.
pub fn count(number: impl TryInto<u64>) -> String {
    HumanCount(number.try_into().unwrap_or(0)).to_string()
}

/// Such as `1 trial` or `2,000 trials`.
pub fn counted(number: impl TryInto<u64>, unit: &str) -> String {
    let number = count(number);
    let plural = if unit.ends_with("ch") { "es" } else { "s" };
    format!("{number} {unit}{}", if number == "1" { "" } else { plural })
}

/// Such as `81.2k`.
pub fn short(number: u64) -> String {
    match number {
        ..10_000 => count(number),
        10_000..999_950 => format!("{:.1}k", number as f64 / 1e3),
        _ => format!("{:.1}M", number as f64 / 1e6),
    }
}

/// Rounds down, because rounding up could show a flawed harness as perfect.
fn rounded_down(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale + 1e-9).floor() / scale
}

/// A score, which reads 1 only if it is exactly 1.
pub fn score(score: f64) -> String {
    format!("{:.4}", rounded_down(score, 4))
}

/// The rate of legal actions, which reads 100% only if all were legal.
pub fn legal_rate(rate: f64) -> String {
    format!("{}%", rounded_down(100.0 * rate, 2))
}

/// Any other rate. One that is strictly between 0 and 1 never reads 0% or 100%.
pub fn percent(rate: f64) -> String {
    let is_between = rate > 1e-9 && rate < 1.0 - 1e-9;
    format!("{:.1}%", 100.0 * if is_between { rate.clamp(0.001, 0.999) } else { rate })
}

/// A game's reward.
pub fn reward(reward: f64) -> String {
    // Adding zero drops the sign of a mean that rounds to nothing.
    format!("{:.3}", (reward * 1e3).round() / 1e3 + 0.0)
}

/// The ends of a mean's interval in brackets, if it has one.
pub(crate) fn interval(mean: Estimate, spell: fn(f64) -> String) -> Option<String> {
    mean.interval.map(|[low, high]| format!("[{}, {}]", spell(low), spell(high)))
}

/// Such as `1,200 tokens sent and 80 received`, with the cost if it is known.
pub(crate) fn tokens(usage: &Usage) -> String {
    let (sent, received) = (count(usage.input_tokens), count(usage.output_tokens));
    let about = if usage.estimated { "about " } else { "" };
    let cost = if usage.cost > 0.0 { format!(", costing {:.4}", usage.cost) } else { "".into() };
    let cached = match usage.cached_tokens {
        0 => String::new(),
        tokens => format!(" ({} cached)", count(tokens)),
    };
    format!("{about}{sent} tokens sent{cached} and {received} received{cost}")
}

/// The model calls and their tokens.
pub fn spent(usage: &Usage) -> String {
    format!("{}, {}", counted(usage.calls, "call"), tokens(usage))
}

/// Where a node of a search came from.
pub fn origin_in_words(origin: &Origin) -> String {
    match origin {
        Origin::Stub => "the stub".into(),
        Origin::Given => "the given harness".into(),
        Origin::Sibling(game) => format!("the harness for {game}"),
        Origin::Iteration(number) => format!("iteration {number}"),
    }
}

/// Such as `+0.012 ± 0.003 over 640 episodes`, with one standard error.
pub(crate) fn difference(Difference { mean, error, episodes, .. }: Difference) -> String {
    // Small rewards get the decimals that it takes to show two digits.
    let size = if error > 0.0 { error } else { mean.abs() };
    let decimals =
        if size > 0.0 { (1.0 - size.log10().floor()).clamp(3.0, 9.0) as usize } else { 3 };
    format!("{mean:+.decimals$} ± {error:.decimals$} over {}", counted(episodes, "episode"))
}

/// How a policy compared with the best before it. None for the root, and for one that never played.
pub fn challenge(challenge: &Challenge) -> Option<String> {
    let best = format!("node {}", challenge.best?);
    let verdict = match challenge.verdict {
        Verdict::First => return Some("the first that can play".into()),
        Verdict::Better => format!("replaces {best}"),
        Verdict::OpensBetter => format!("replaces {best}, from the game's own start"),
        Verdict::Mends => format!("replaces {best}, which has a failure"),
        Verdict::FullScore => format!("replaces {best} with a full score"),
        Verdict::Worse if challenge.own.is_none() => return None,
        Verdict::Worse => format!("worse than {best}"),
        Verdict::Fails => format!("fails where {best} does not"),
        Verdict::NoBetter => format!("no better than {best}"),
        Verdict::Unconfirmed => format!("not shown to be better than {best}"),
        Verdict::LosesTo(champion) => format!("gains on {best}, but loses to node {champion}"),
    };
    Some(match (challenge.fresh, challenge.own) {
        (Some(fresh), _) => format!("{verdict}: {} on {FRESH_SEEDS}", difference(fresh)),
        (None, Some(own)) => format!("{verdict}: {}", difference(own)),
        (None, None) => verdict,
    })
}

/// How a harness did on unseen seeds.
pub(crate) fn held(held: bool) -> &'static str {
    if held { "held" } else { "fell short" }
}

/// The three sets of seeds of a search, as its figures are labelled.
pub(crate) const OWN_SEEDS: &str = "the search's own seeds";
pub(crate) const FRESH_SEEDS: &str = "fresh seeds";
pub(crate) const UNSEEN_SEEDS: &str = "unseen seeds";

pub(crate) const CLAIRVOYANT: &str =
    "clairvoyant: its copies of the game hold secrets or future dice";
/// The footnote to a game that is marked with a star.
pub(crate) const CORRECTED: &str = "* Roundpen corrects faults of this game that the paper left in, so the figures may not compare.";

/// Moves a text's later lines to the right, so that none can pass for a line of Roundpen's own.
pub fn indented(text: &str, columns: usize) -> String {
    text.replace('\n', &format!("\n{:columns$}", ""))
}

/// A player's letter: A, B and so on. Numbers are left to seats.
pub fn letter(player: usize) -> String {
    let first = if player < 26 { String::new() } else { letter(player / 26 - 1) };
    format!("{first}{}", char::from(b'A' + (player % 26) as u8))
}

/// An enum's variant, as the JSON spells it.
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
        // A width in `format!` panics above 65,535, and a guest's text can be longer.
        let pad = |cell: &String, width: usize| {
            cell.clone() + &" ".repeat(width + 3 - cell.chars().count())
        };
        let cells = row.iter().zip(&widths).map(|(cell, &width)| pad(cell, width));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

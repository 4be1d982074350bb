//! Several games in one table.

use indicatif::HumanCount;
use roundpen_arena::paper_figures;
use roundpen_play::{Average, Forecast, GameResult, Overall, Standing};
use roundpen_report::words::{aligned, letter, percent, reward, with_interval};

const CORRECTED: &str = "* Roundpen corrects faults of this game, which the paper played as it is.";
const CAVEAT: &str = "The paper's figures are means over its 16 two-player and 16 one-player games,\n\
    and its win rates are of its first two players against each other. Your models may differ from its.";

pub fn games(results: &[GameResult], overall: &Overall) -> String {
    let (alone, opposed): (Vec<_>, Vec<_>) = results.iter().partition(|result| result.seats == 1);
    let wins = |it: &Standing| with_interval(it.outcomes.and_then(|it| it.win_rate), percent);
    let rewards = |it: &Standing| with_interval(it.mean_reward, reward);
    let mut parts = vec![by_game("Wins", &opposed, wins), by_game("Reward", &alone, rewards)];

    let row = |name: String, it: &Average| {
        vec![name, with_interval(it.wins(), percent), with_interval(it.reward(), reward)]
    };
    let mut means = vec![vec![
        "Means".into(),
        format!("Wins in {} games", overall.games_with_opponents),
        format!("Reward in {} games", overall.games_alone),
    ]];
    let ours = overall.players.iter().enumerate();
    means.extend(ours.map(|(index, it)| row(format!("{}: {}", letter(index), it.player), it)));
    means.extend(overall.paper.iter().map(|it| row(format!("Paper: {}", it.player), it)));
    parts.push(aligned(&means));
    parts.extend(results.iter().any(|it| !it.corrections.is_empty()).then(|| CORRECTED.into()));
    parts.extend((!overall.paper.is_empty()).then(|| CAVEAT.into()));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

pub fn forecasts(forecasts: &[Forecast]) -> String {
    let count = |count: u64| HumanCount(count).to_string();
    let row = |name: &str, games: &[Forecast]| {
        let known: Vec<u64> = games.iter().filter_map(|it| it.estimated_calls).collect();
        let estimate = match known.len() {
            0 => "unknown".into(),
            all if all == games.len() => count(known.iter().sum()),
            some => format!("{} in {some} games", count(known.iter().sum())),
        };
        vec![
            name.to_owned(),
            count(games.iter().map(|it| u64::from(it.matches)).sum()),
            estimate,
            count(games.iter().map(|it| it.most_calls).fold(0, u64::saturating_add)),
        ]
    };
    let mut rows = vec![["Game", "Matches", "Calls, about", "At most"].map(String::from).to_vec()];
    rows.extend(forecasts.chunks(1).map(|one| row(&one[0].game, one)));
    rows.extend((forecasts.len() > 1).then(|| row("In all", forecasts)));
    format!(
        "{}\n\nThe estimate comes from trial matches by code, and has no retries.",
        aligned(&rows)
    )
}

fn by_game(title: &str, results: &[&GameResult], figure: impl Fn(&Standing) -> String) -> String {
    let Some(first) = results.first() else { return String::new() };
    let policy = |result: &GameResult| paper_figures(&result.game)?.policy_reward;
    let mut head = vec![title.to_owned()];
    head.extend((0..first.players.len()).map(letter));
    head.extend(results.iter().any(|it| policy(it).is_some()).then(|| "Paper's policy".into()));
    let rows = results.iter().map(|result| {
        let mark = if result.corrections.is_empty() { "" } else { " *" };
        let cut_short = if result.stopped.is_some() { " (cut short)" } else { "" };
        let mut row = vec![format!("{}{mark}{cut_short}", result.game)];
        row.extend(result.players.iter().map(&figure).chain(policy(result).map(reward)));
        row
    });
    aligned(&[head].into_iter().chain(rows).collect::<Vec<_>>())
}

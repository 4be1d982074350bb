//! Results over several games, beside the paper's.

use roundpen_arena::{Estimate, paper_figures};
use serde::Serialize;

use crate::{GameResult, Standing};

/// Means over games, each of which counts once. A game that was cut short is left out.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Overall {
    /// Games with several seats.
    pub games_with_opponents: usize,
    /// Games with one.
    pub games_alone: usize,
    /// In the order in which they were named.
    pub players: Vec<Average>,
    /// The paper's players, if any game is among its 32.
    pub paper: Vec<Average>,
}

/// One player's means.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Average {
    /// Its name.
    pub player: String,
    /// Over the games with several seats.
    pub win_rate: Option<f64>,
    /// Its 95% interval, on these very games.
    pub win_interval: Option<[f64; 2]>,
    /// Over the games with one.
    pub mean_reward: Option<f64>,
    /// Its 95% interval, on these very games.
    pub reward_interval: Option<[f64; 2]>,
}

impl Average {
    fn new(player: &str, wins: Option<Estimate>, reward: Option<Estimate>) -> Self {
        Self {
            player: player.into(),
            win_rate: wins.map(|it| it.value),
            win_interval: wins.and_then(|it| it.interval),
            mean_reward: reward.map(|it| it.value),
            reward_interval: reward.and_then(|it| it.interval),
        }
    }

    /// `win_rate` with its interval.
    pub fn wins(&self) -> Option<Estimate> {
        Some(Estimate { value: self.win_rate?, interval: self.win_interval })
    }

    /// `mean_reward` with its interval.
    pub fn reward(&self) -> Option<Estimate> {
        Some(Estimate { value: self.mean_reward?, interval: self.reward_interval })
    }
}

/// Over 16 two-player and 16 one-player games (Lou et al. 2026).
const PAPER: [(&str, Option<f64>, f64); 3] = [
    ("Gemini-2.5-Flash with its verifier", Some(0.563), 0.745),
    ("Gemini-2.5-Pro alone", Some(0.382), 0.707),
    ("Gemini-2.5-Flash's code policies", None, 0.870),
];

impl Overall {
    /// `results` must have the same players.
    pub fn of(results: &[GameResult]) -> Self {
        let whole = results.iter().filter(|result| result.stopped.is_none());
        let (alone, opposed): (Vec<_>, Vec<_>) = whole.partition(|result| result.seats == 1);
        let standings = results.iter().take(1).flat_map(|result| &result.players);
        let players = standings.enumerate().map(|(index, standing)| {
            let wins = mean(&opposed, index, |it| it.outcomes?.win_rate);
            // Leaving out a game in which it failed would reward the failure.
            let has_means = alone.iter().all(|it| it.players[index].unrewarded.is_none());
            let reward = mean(&alone, index, |it| it.mean_reward).filter(|_| has_means);
            Average::new(&standing.player, wins, reward)
        });
        let evaluated = |it: &GameResult| paper_figures(&it.game).is_some_and(|it| it.evaluated);
        let paper = PAPER.into_iter().filter(|_| results.iter().any(evaluated));
        let quoted = |value| Estimate { value, interval: None };
        let paper = paper.map(|(player, wins, reward)| {
            Average::new(player, wins.map(quoted), Some(quoted(reward)))
        });
        Self {
            games_with_opponents: opposed.len(),
            games_alone: alone.len(),
            players: players.collect(),
            paper: paper.collect(),
        }
    }
}

fn mean(
    games: &[&GameResult],
    player: usize,
    figure: fn(&Standing) -> Option<Estimate>,
) -> Option<Estimate> {
    let figures: Vec<_> = games.iter().filter_map(|game| figure(&game.players[player])).collect();
    Estimate::mean(&figures)
}

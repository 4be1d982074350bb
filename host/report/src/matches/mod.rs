//! Runs of `roundpen play`.

mod episode;
mod game;
mod tournament;

use std::collections::BTreeSet;

pub use episode::MatchView;
pub use game::GameView;
use roundpen_arena::Estimate;
use roundpen_play::{GameResult, MatchRecord, folder_of};
use roundpen_store::Run;
use serde::Deserialize;
use serde_json::Value;
pub use tournament::TournamentView;

use crate::View;
use crate::error::Result;
use crate::page::Cell;
use crate::report::{About, Contents, address, numbered, within};
use crate::words::with_interval;

/// A game's first so many matches are listed, and its incidents.
const MATCHES_LISTED: usize = 2000;

pub(crate) struct Matches(Vec<Game>);

struct Game {
    /// Empty in a run of one game.
    address: String,
    result: GameResult,
    listed: BTreeSet<u32>,
}

impl Matches {
    pub fn read(run: &Run, settings: &Value) -> Result<Self> {
        let [names, players] = ["game", "player"]
            .map(|it| Vec::<String>::deserialize(&settings[it]).unwrap_or_default());
        let games = names.iter().map(|name| {
            let result = GameResult::so_far(run, name, &players)?;
            let first = run.numbers::<MatchRecord>(name)?.into_iter().take(MATCHES_LISTED);
            let listed = first.chain(result.incidents.iter().map(|it| it.number)).collect();
            let address = match names.iter().filter(|it| folder_of(it) == folder_of(name)).count() {
                _ if names.len() == 1 => String::new(),
                1 => folder_of(name),
                _ => name.clone(),
            };
            Ok(Game { address, result, listed })
        });
        Ok(Self(games.collect::<Result<_>>()?))
    }
}

impl Contents for Matches {
    fn addresses(&self, _: &Run) -> Result<Vec<String>> {
        let mut matches = Vec::new();
        for Game { address: game, result, listed } in &self.0 {
            for &number in listed {
                let went_well = result.incidents.iter().all(|it| it.number != number);
                matches.push(((went_well, number), address(game, "match", number)));
            }
        }
        matches.sort_by_key(|(rank, _)| *rank);
        let games = self.0.iter().map(|game| game.address.clone()).filter(|it| !it.is_empty());
        Ok(games.chain(matches.into_iter().map(|(_, address)| address)).collect())
    }

    fn overview(&self, run: &Run, about: &About) -> Result<View> {
        Ok(match &self.0[..] {
            games if games.iter().all(|it| it.listed.is_empty()) => {
                View::Empty { run: about.clone() }
            }
            [game] => View::Game(GameView::read(run, game, Some(about))?.into()),
            games => View::Tournament(TournamentView::of(games, about).into()),
        })
    }

    fn view(&self, run: &Run, address: &str) -> Result<Option<View>> {
        let found = self.0.iter().find_map(|game| {
            let name = &game.result.game;
            let short = if game.address.is_empty() { &folder_of(name) } else { &game.address };
            Some((game, within(address, &[name, short], self.0.len() == 1)?))
        });
        Ok(match found {
            Some((game, "")) => Some(View::Game(GameView::read(run, game, None)?.into())),
            Some((game, rest)) if let Some(number) = numbered(rest, &["match", "episode", ""]) => {
                MatchView::read(run, game, number)?.map(|view| View::Match(view.into()))
            }
            _ => None,
        })
    }
}

/// A mean with its interval, drawn on a scale from `least` to `most`.
fn estimate(estimate: Option<Estimate>, spell: fn(f64) -> String, [least, most]: [f64; 2]) -> Cell {
    let place = |value: f64| ((value - least) / (most - least)).clamp(0.0, 1.0);
    let range = estimate.map(|Estimate { value, interval }| {
        let [low, high] = interval.unwrap_or([value; 2]);
        [low, value, high].map(place)
    });
    let value = estimate.map(|it| it.value);
    Cell { value, range, ..with_interval(estimate, spell).into() }
}

/// A scale that holds 0, 1 and every player's interval. If it goes below 0, that is its middle.
fn reward_scale(result: &GameResult) -> [f64; 2] {
    let means = result.players.iter().filter_map(|it| it.mean_reward);
    let ends = means.flat_map(|it| it.interval.unwrap_or([it.value; 2]));
    let [least, most] = ends.fold([0.0, 1.0], |[least, most], end| [end.min(least), end.max(most)]);
    let reach = most.max(-least);
    if least < 0.0 { [-reach, reach] } else { [least, most] }
}

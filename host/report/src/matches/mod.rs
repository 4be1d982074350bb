//! Runs of `roundpen play`.

mod episode;
pub(crate) mod game;
mod incidents;
mod round_robin;
mod standings;
pub(crate) mod tournament;

use episode::MatchView;
use game::GameView;
use roundpen_play::{GameResult, MatchRecord, folder_of};
use roundpen_store::Run;
use serde::Deserialize;
use serde_json::Value;
use standings::StoredGame;
use tournament::TournamentView;

use crate::about::About;
use crate::address::{Aliases, address, numbered, within};
use crate::error::Result;
use crate::view::{Contents, View};

/// A report lists this many of a game's first matches, and its incidents besides.
const MATCHES_LISTED: usize = 2000;
const NOUNS: [&str; 3] = ["match", "episode", ""];

pub(crate) struct Matches(Vec<StoredGame>);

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
            Ok(StoredGame { address, result, listed })
        });
        Ok(Self(games.collect::<Result<_>>()?))
    }
}

impl Contents for Matches {
    fn addresses(&self, _: &Run) -> Result<Vec<String>> {
        let mut matches = Vec::new();
        for StoredGame { address: game, result, listed } in &self.0 {
            for &number in listed {
                let went_well = result.incidents.iter().all(|it| it.number != number);
                matches.push(((went_well, number), address(game, "match", number)));
            }
        }
        matches.sort_by_key(|(rank, _)| *rank);
        let games = self.0.iter().map(|game| game.address.clone()).filter(|it| !it.is_empty());
        Ok(games.chain(matches.into_iter().map(|(_, address)| address)).collect())
    }

    fn overview(&self, run: &Run, about: &About) -> Result<Option<View>> {
        Ok(match &self.0[..] {
            games if games.iter().all(|it| it.listed.is_empty()) => None,
            [game] => Some(View::new(GameView::read(run, game, Some(about))?)),
            games => {
                let games = games.iter().map(|it| (it.result.clone(), it.address.clone()));
                Some(View::new(TournamentView::new(games, Some(about))))
            }
        })
    }

    fn view(&self, run: &Run, address: &str) -> Result<Option<View>> {
        let found = self.0.iter().find_map(|game| {
            let names = [game.result.game.as_str(), &game.short_name()];
            Some((game, within(address, &names, self.0.len() == 1)?))
        });
        Ok(match found {
            Some((game, "")) => Some(View::new(GameView::read(run, game, None)?)),
            Some((game, rest)) if let Some(number) = numbered(rest, &NOUNS) => {
                MatchView::read(run, game, number)?.map(View::new)
            }
            _ => None,
        })
    }

    fn aliases(&self) -> Aliases {
        let mut aliases = Aliases::default();
        for game in &self.0 {
            aliases.add_game(&game.address, &[&game.result.game, &game.short_name()]);
            aliases.add_noun(&game.address, "match", &NOUNS[1..]);
        }
        aliases
    }
}

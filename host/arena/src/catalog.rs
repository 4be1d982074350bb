//! The games that can be named.

use roundpen_compile::{Compiler, Role};
use roundpen_sandbox::{Error, Instance};
use serde::Serialize;

use crate::bindings::catalog;
use crate::game_spec::TEXTARENA;
use crate::{Game, GameSpec};

/// The games of AutoHarness (Lou et al. 2026): a header, then an id and its players in each row.
const PAPER: &str = include_str!("paper-games.tsv");

/// One name for [`GameSpec::new`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Listing {
    /// The name.
    pub name: String,
    /// The fewest players. For a built-in game, the default number.
    pub min_players: u32,
    /// The most players. For a built-in game, the default number.
    pub max_players: u32,
    /// Why it cannot be played, if it cannot.
    pub refusal: Option<String>,
}

/// The names in the set `paper-145`, `paper-1p` or `paper-2p`.
pub fn named_set(name: &str) -> Option<Vec<String>> {
    let players: &[&str] = match name {
        "paper-145" => &["1", "2"],
        "paper-1p" => &["1"],
        "paper-2p" => &["2"],
        _ => return None,
    };
    let ids = PAPER.lines().skip(1).filter_map(|row| {
        let mut columns = row.split('\t');
        let id = columns.next()?;
        players.contains(&columns.next()?).then(|| format!("{TEXTARENA}{id}"))
    });
    Some(ids.collect())
}

pub(crate) fn listings(compiler: &Compiler) -> Result<Vec<Listing>, Error> {
    let mut listings = Vec::new();
    for name in GameSpec::built_in() {
        let players = Game::open(compiler, &GameSpec::new(name))?.description().players;
        listings.push(Listing {
            name: name.into(),
            min_players: players,
            max_players: players,
            refusal: None,
        });
    }
    let guest = compiler.interpreter(Role::Game)?.guest;
    let limits = GameSpec::new(TEXTARENA).limits;
    let (mut instance, catalog) = Instance::new(&guest, &limits, 0, None, |store, instance| {
        catalog::GuestIndices::new(guest.linked())?.load(store, instance)
    })?;
    let hosted = instance.call("listings", |store| catalog.call_listings(store))?;
    listings.extend(hosted.into_iter().map(|listing| Listing {
        name: format!("{TEXTARENA}{}", listing.id),
        min_players: listing.min_players,
        max_players: listing.max_players,
        refusal: listing.refusal,
    }));
    Ok(listings)
}

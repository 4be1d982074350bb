//! The games that can be named.

use roundpen_compile::{Compiler, Role};
use roundpen_runtime::bindings::catalog;
use roundpen_sandbox::{Error, Instance};
use serde::Serialize;

use crate::paper::TEXTARENA;
use crate::{Game, GameSpec};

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

pub(crate) fn listings(compiler: &Compiler) -> Result<Vec<Listing>, Error> {
    let mut listings = Vec::new();
    for name in GameSpec::built_in() {
        let players = Game::open(compiler, &GameSpec::new(name))?.description().players;
        let name = name.into();
        listings.push(Listing { name, min_players: players, max_players: players, refusal: None });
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

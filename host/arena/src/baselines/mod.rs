//! The built-in players `random` and `mcts:N`.

mod action_source;
mod clairvoyance;
mod mcts;
mod seat;

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;
use std::sync::OnceLock;

use roundpen_sandbox::HostError;
use seat::BaselineSeat;

use crate::game_facts::ActionSource;
use crate::{AnyPlayer, Game, PlayerFactory};

/// Each simulation adds a node to a tree in the host's memory.
const MAX_SIMULATIONS: u32 = 1_000_000;

/// A built-in player, as a user names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    /// `random`: any legal action.
    Random,
    /// `mcts:N`: Monte Carlo tree search on copies of the game, with N simulations a move.
    Mcts(NonZeroU32),
}

impl Baseline {
    /// Whether a PLAYER is meant as one, even if it does not parse.
    pub fn is_meant(text: &str) -> bool {
        matches!(text, "random" | "mcts") || text.starts_with("mcts:")
    }

    /// Makes it ready for a game. The inner error says why the game cannot have it.
    ///
    /// The first call for a game plays a few trial episodes, always the same ones.
    pub fn open(self, game: &Game) -> Result<Result<BaselinePlayer, String>, HostError> {
        let refuse = |why: &str| Ok(Err(format!("{self} cannot play {}: {why}", game.name())));
        let facts = game.facts();
        let actions = match cached(&facts.actions, || ActionSource::discover(game))? {
            Ok(actions) => actions.clone(),
            Err(why) => return refuse(why),
        };
        let is_clairvoyant = match self {
            Self::Random => false,
            Self::Mcts(_) if let Some(why) = actions.why_unsearchable() => return refuse(why),
            Self::Mcts(_) => {
                *cached(&facts.has_secrets, || clairvoyance::has_secrets(game, &actions))?
            }
        };
        Ok(Ok(BaselinePlayer { baseline: self, game: game.clone(), actions, is_clairvoyant }))
    }
}

impl FromStr for Baseline {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.strip_prefix("mcts:").and_then(|it| it.parse::<NonZeroU32>().ok()) {
            Some(simulations) if simulations.get() <= MAX_SIMULATIONS => {
                Ok(Self::Mcts(simulations))
            }
            _ if text == "random" => Ok(Self::Random),
            _ => {
                Err(format!("write mcts:N, with N from 1 to {MAX_SIMULATIONS} simulations a move"))
            }
        }
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random => f.write_str("random"),
            Self::Mcts(simulations) => write!(f, "mcts:{simulations}"),
        }
    }
}

/// A [`Baseline`] that is ready for one game. In an `Arc`, it can be a plan's opponent.
#[derive(Clone)]
pub struct BaselinePlayer {
    baseline: Baseline,
    game: Game,
    actions: ActionSource,
    is_clairvoyant: bool,
}

impl PlayerFactory for BaselinePlayer {
    fn new_player(&self) -> Box<dyn AnyPlayer + '_> {
        let simulations = match self.baseline {
            Baseline::Random => 0,
            Baseline::Mcts(simulations) => simulations.get(),
        };
        Box::new(BaselineSeat::new(&self.game, &self.actions, simulations))
    }

    fn is_clairvoyant(&self) -> bool {
        self.is_clairvoyant
    }
}

/// A host's error, such as an interrupt, says nothing of the game and is not kept.
fn cached<T>(
    cell: &OnceLock<T>,
    find: impl FnOnce() -> Result<T, HostError>,
) -> Result<&T, HostError> {
    match cell.get() {
        Some(known) => Ok(known),
        None => find().map(|found| cell.get_or_init(|| found)),
    }
}

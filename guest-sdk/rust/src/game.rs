use crate::Options;
pub use crate::game_export::environment::{Description, Ending, Rejection};

/// A turn-based text game. One value plays many episodes, one at a time.
pub trait Game: Sized + 'static {
    /// A game with the user's options, or what is wrong with them.
    fn new(options: &mut Options) -> Result<Self, String>;

    /// The rules, the number of players and the range of rewards.
    fn describe(&self) -> Description;

    /// Starts an episode. All its randomness must come from `seed`.
    fn reset(&mut self, seed: u64);

    /// Who moves next, counted from 0.
    fn player(&self) -> u32 {
        0
    }

    /// What any player sees now, also after the end. It should not list the legal
    /// actions: they are added when the user asks for hints.
    fn observe(&self, player: u32) -> String;

    /// Plays an action, which may be any text. `Ok(None)` means that play goes on.
    fn step(&mut self, action: &str) -> Result<Option<Ending>, Rejection>;

    /// One spelling of each legal action, if the game can tell.
    fn legal_actions(&self) -> Option<Vec<String>> {
        None
    }

    /// An independent copy, if the game can make one: usually `Some(self.clone())`.
    fn copy(&self) -> Option<Self> {
        None
    }
}

impl Description {
    /// A game for one player, with rewards from 0 to 1.
    pub fn solo(name: impl Into<String>, rules: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            rules: rules.into(),
            players: 1,
            min_reward: 0.0,
            max_reward: 1.0,
        }
    }

    /// A game between `players` players, with rewards from -1 to 1.
    pub fn contest(name: impl Into<String>, rules: impl Into<String>, players: u32) -> Self {
        Self { players, min_reward: -1.0, ..Self::solo(name, rules) }
    }
}

impl Ending {
    /// An ending with one reward for each player.
    pub fn new(rewards: impl Into<Vec<f64>>, reason: impl Into<String>) -> Self {
        Self { rewards: rewards.into(), reason: reason.into() }
    }

    /// In a two-player game, 1 for the winner and -1 for the other.
    pub fn won_by(player: u32, reason: impl Into<String>) -> Self {
        Self::new(if player == 0 { [1.0, -1.0] } else { [-1.0, 1.0] }, reason)
    }

    /// In a two-player game, 0 for both.
    pub fn drawn(reason: impl Into<String>) -> Self {
        Self::new([0.0, 0.0], reason)
    }
}

impl Rejection {
    /// A rejection that the player could have foreseen from the observation.
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), hidden: false }
    }

    /// A rejection that rests on something the player cannot see.
    pub fn hidden(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), hidden: true }
    }
}

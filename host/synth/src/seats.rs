//! Which seat is a policy's, so that prompts show no other player's view.

use roundpen_arena::{Blame, Description, Failure, Mode};

/// Whether the game broke on the turn of a policy's opponent, whose board and move are its secret.
pub(crate) fn is_on_opponents_turn(failure: &Failure, mode: Mode, game: &Description) -> bool {
    let seat = seat_of(failure.seed, game);
    mode == Mode::Policy
        && failure.blame == Blame::Game
        && failure.player.is_some_and(|player| player != seat)
}

/// The seat that a policy has under this seed.
pub(crate) fn seat_of(seed: u64, game: &Description) -> u32 {
    (seed % u64::from(game.players)) as u32
}

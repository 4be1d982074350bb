//! The rewards of an episode that the game did not end, alike in evaluations and in matches.

use crate::Description;

/// The offender gets the lowest reward, and the others the highest. With no offender the steps
/// ran out: a lone player gets the lowest reward, and several draw.
pub(crate) fn awards(game: &Description, offender: Option<u32>) -> Vec<f64> {
    let award = |seat| match offender {
        _ if game.players == 1 || offender == Some(seat) => game.min_reward,
        Some(_) => game.max_reward,
        None => game.min_reward.midpoint(game.max_reward),
    };
    (0..game.players).map(award).collect()
}

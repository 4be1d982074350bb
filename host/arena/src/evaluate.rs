//! Runs a plan's rollouts and adds them up.

use std::time::Instant;

use roundpen_sandbox::HostError;

use crate::opponents::Opponents;
use crate::parallel::in_parallel;
use crate::rollout::Rollout;
use crate::tally::Tally;
use crate::{Game, Harness, Interpreters, Plan, Report};

/// Plays a compiled harness in every seat of a game, or against the plan's opponent.
///
/// `progress` is called from several threads with units of work just done, of
/// [`Plan::work`] in all.
pub fn evaluate(
    harness: &Harness,
    game: &Game,
    plan: &Plan,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<Report, HostError> {
    plan.validate()?;
    let threads = threads(game, plan)?;
    let started = Instant::now();
    let tallies = in_parallel(game, threads, plan.rollouts(), |index| {
        Rollout::new(harness, game, plan, progress).run(index)
    })?;
    let seconds = started.elapsed().as_secs_f64();

    // In the rollouts' order, because sums of floats depend on it.
    let mut total = Tally::default();
    tallies.into_iter().for_each(|tally| total.add(tally));
    total.check_opponent(plan)?;
    let interpreters =
        Interpreters { harness: harness.0.program.interpreter.clone(), game: game.interpreter() };
    Ok(total.into_report(plan, interpreters, seconds))
}

fn threads(game: &Game, plan: &Plan) -> Result<Option<usize>, HostError> {
    let Some(opponent) = &plan.opponent else { return Ok(plan.threads) };
    game.require_opponents()?;
    let room = game.sandbox().capacity() / Opponents::instances(game.description().players);
    Ok(Some(opponent.pace().threads(plan.threads).unwrap_or(game.threads()).min(room)))
}

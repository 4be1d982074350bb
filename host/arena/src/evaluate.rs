//! Runs a plan's rollouts and adds them up.

use std::ops::Range;
use std::time::Instant;

use roundpen_sandbox::HostError;

use crate::opponents::Opponents;
use crate::parallel::in_parallel;
use crate::rollout::Rollout;
use crate::{Concurrency, Game, Harness, Interpreters, Openings, Plan, Report, Shard};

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
    let play = |plan: &Plan, progress: &(dyn Fn(u64) + Sync)| {
        evaluate_shard(harness, game, plan, plan.rollouts(), progress)
    };
    let with_openings = Plan { openings: Openings::Always, ..plan.clone() };
    let opponent_is_free =
        plan.opponent.as_ref().is_some_and(|it| it.pace() == Concurrency::Computes);
    if plan.replay.is_some() && plan.openings == Openings::Auto && opponent_is_free {
        // Only the whole run shows whether it had openings.
        let whole = Plan { replay: None, probes: Some(0), ..plan.clone() };
        let repeats = Shard::need_openings(&[play(&whole, &|_| {})?]);
        return Shard::merge([play(if repeats { &with_openings } else { plan }, progress)?], plan);
    }
    let mut shares = [play(plan, progress)?];
    if Shard::need_openings(&shares) {
        shares = [play(&with_openings, &|_| {})?];
    }
    Shard::merge(shares, plan)
}

/// Plays some of the plan's [rollouts](Plan::rollouts), just as [`evaluate`] plays them.
/// Ask [`Shard::need_openings`] before you merge the shares.
pub fn evaluate_shard(
    harness: &Harness,
    game: &Game,
    plan: &Plan,
    rollouts: Range<u64>,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<Shard, HostError> {
    plan.validate()?;
    if rollouts.start < plan.rollouts().start || rollouts.end > plan.rollouts().end {
        return Err(HostError::new("the plan has no such rollouts"));
    }
    let threads = threads(game, plan)?;
    let started = Instant::now();
    let tallies = in_parallel(game, threads, rollouts.clone(), |index| {
        Rollout::new(harness, game, plan, progress).run(index)
    })?;
    let seconds = started.elapsed().as_secs_f64();
    let interpreters =
        Interpreters { harness: harness.0.program.interpreter.clone(), game: game.interpreter() };
    Ok(Shard::new(rollouts, tallies, interpreters, seconds))
}

fn threads(game: &Game, plan: &Plan) -> Result<Option<usize>, HostError> {
    let Some(opponent) = &plan.opponent else { return Ok(plan.threads) };
    game.require_opponents()?;
    let room = game.sandbox().capacity() / Opponents::instances(game.description().players);
    Ok(Some(opponent.pace().threads(plan.threads).unwrap_or(game.threads()).min(room)))
}

//! Runs a plan's rollouts and adds them up.

use std::ops::Range;
use std::time::Instant;

use roundpen_sandbox::HostError;

use crate::first_step::FirstStep;
use crate::parallel::in_parallel;
use crate::rollout::Rollout;
use crate::shard::Content;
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
    Shard::merge([evaluate_whole(harness, game, plan, progress)?], plan)
}

/// Plays all of a plan's rollouts, with openings if they turn out to need them.
pub(crate) fn evaluate_whole(
    harness: &Harness,
    game: &Game,
    plan: &Plan,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<Shard, HostError> {
    plan.validate()?;
    let play = |plan: &Plan, progress: &(dyn Fn(u64) + Sync)| {
        evaluate_shard(harness, game, plan, plan.rollouts(), progress)
    };
    // Only the whole run shows whether it had openings. So a replay plays it first, unless that
    // would mean asking a model or a person for the opponent's moves.
    let opponent_computes =
        plan.opponent.as_ref().is_some_and(|it| it.concurrency() == Concurrency::Computes);
    let plays_whole = plan.replay.is_some() && plan.openings == Openings::Auto && opponent_computes;
    let shard = match plays_whole {
        true => {
            play(&Plan { replay: None, probes: Some(0), profile: false, ..plan.clone() }, &|_| {})?
        }
        false => play(plan, progress)?,
    };
    let repeats = Shard::need_openings(std::slice::from_ref(&shard));
    if repeats || plays_whole {
        let openings = if repeats { Openings::Always } else { plan.openings };
        let progress = |work| {
            if plays_whole {
                progress(work)
            }
        };
        return play(&Plan { openings, ..plan.clone() }, &progress);
    }
    Ok(shard)
}

/// Plays some of the plan's [rollouts](Plan::rollouts), just as [`evaluate`] plays them.
/// Ask [`Shard::need_openings`] before you merge the shards.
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
    if plan.profile && harness.0.profiled.is_none() {
        return Err(HostError::new("a profile needs a harness from `Executor::harness_for`"));
    }
    let threads = threads(game, plan)?;
    let started = Instant::now();
    let first_step = FirstStep::new(harness, game, plan, &rollouts)?;
    let tallies = in_parallel(game, threads, rollouts.clone(), |it| first_step.play(it, progress))?;
    let seconds = started.elapsed().as_secs_f64();
    let interpreters =
        Interpreters { harness: harness.0.program.interpreter.clone(), game: game.interpreter() };
    Ok(Shard(Content::Played { rollouts, tallies, interpreters, seconds }))
}

fn threads(game: &Game, plan: &Plan) -> Result<Option<usize>, HostError> {
    let players = game.description().players;
    let (wanted, instances) = match &plan.opponent {
        Some(opponent) => {
            game.require_opponents()?;
            (
                opponent.concurrency().threads(plan.threads),
                Rollout::instances_with_opponents(players),
            )
        }
        None => (plan.threads, players as usize + 1),
    };
    let shadows = if plan.profile { players as usize } else { 0 };
    match game.sandbox().capacity() / (instances + shadows) {
        0 => Err(HostError::new(format!("a game of {players} players is too large to profile"))),
        room => Ok(Some(wanted.unwrap_or(game.threads()).min(room))),
    }
}

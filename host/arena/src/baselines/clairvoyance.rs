//! Finds out whether a copy of a game knows more than its players can.
//!
//! Games declare no such thing, so trial episodes look for its two signs: the same actions lead
//! elsewhere under another seed, or two actions look alike to the next other player and lead apart later.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use roundpen_sandbox::{Error, HostError};

use crate::game_facts::ActionSource;
use crate::rewindable::RewindableTable;
use crate::{Choice, Env, Game, Outcome, Table, Turn, catch_fault, play_episode, replay_episode};

const TRIAL_EPISODES: u64 = 4;
const TRIAL_STEPS: u64 = 100;
const OTHER_SEEDS: u64 = 2;
/// At each of an episode's first steps, a few other actions are held against the played one.
const BRANCHED_STEPS: usize = 12;
const BRANCHES: usize = 3;
/// As many as `mcts:1000` can try in one state.
const ACTIONS_TRIED: usize = 1000;

/// A game that fails in a trial has not been shown to be free of secrets.
pub(super) fn has_secrets(game: &Game, actions: &ActionSource) -> Result<bool, HostError> {
    let env = RewindableTable::new(Table::new(game));
    let mut trial = Trial { env, actions, rng: Xoshiro256PlusPlus::seed_from_u64(0) };
    for seed in 0..TRIAL_EPISODES {
        if catch_fault(trial.shows_secrets(seed))?.unwrap_or(true) {
            return Ok(true);
        }
    }
    Ok(false)
}

struct Trial<'a> {
    env: RewindableTable,
    actions: &'a ActionSource,
    rng: Xoshiro256PlusPlus,
}

impl Trial<'_> {
    fn shows_secrets(&mut self, seed: u64) -> Result<bool, Error> {
        let Self { env, actions, rng } = self;
        let start = env.reset(seed);
        let act = |env: &mut RewindableTable, _, turn: &Turn| {
            actions.pick(env, turn, rng).map(Choice::or_truncate)
        };
        play_episode(env, start, 0..TRIAL_STEPS, act, |_, _| Ok(()))?.next_turn()?;
        let played = env.played().to_vec();
        let views = self.views(seed, &played)?;
        for other in 1..=OTHER_SEEDS {
            if self.views(seed + other * TRIAL_EPISODES, &played)? != views {
                return Ok(true);
            }
        }
        if seed == 0 && self.hides_an_outcome(&played)? {
            return Ok(true);
        }
        for (handover, branch) in self.branches(seed, &played, &views)? {
            let others = self.views(seed, &branch)?;
            if others.get(handover) == views.get(handover)
                && others[handover..] != views[handover..]
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Tries every listed action in a few states, since random play seldom hits a secret that
    /// only one of them reveals.
    fn hides_an_outcome(&mut self, played: &[String]) -> Result<bool, Error> {
        let last = played.len().saturating_sub(1);
        for step in BTreeSet::from([0, last / 2, last]) {
            self.views(0, &played[..step])?;
            let listed = self.env.table.legal_actions()?.unwrap_or_default();
            let mut outcomes = |seed| -> Result<Vec<Outcome>, Error> {
                self.views(seed, &played[..step])?;
                listed.iter().take(ACTIONS_TRIED).map(|it| self.env.attempt(it)).collect()
            };
            let first = outcomes(0)?;
            for other in 1..=OTHER_SEEDS {
                if outcomes(other * TRIAL_EPISODES)? != first {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The first turn, and what came of each action.
    fn views(&mut self, seed: u64, actions: &[String]) -> Result<Vec<Outcome>, Error> {
        let start = self.env.reset(seed)?;
        let mut views = vec![Outcome::Next(start.clone())];
        replay_episode(&mut self.env, Ok(start), actions, |it| views.extend(it.outcome.cloned()))?;
        Ok(views)
    }

    /// The episode with one action changed, wherever the next other player may not see the change.
    /// Each comes with the index of that player's view.
    fn branches(
        &mut self,
        seed: u64,
        played: &[String],
        views: &[Outcome],
    ) -> Result<Vec<(usize, Vec<String>)>, Error> {
        let Self { env, actions, rng } = self;
        let mut branches = Vec::new();
        env.reset(seed)?;
        for (step, pair) in views.windows(2).enumerate().take(BRANCHED_STEPS) {
            let Outcome::Next(turn) = &pair[0] else { break };
            let is_others =
                |&at: &usize| matches!(&views[at], Outcome::Next(it) if it.player != turn.player);
            let Some(handover) = (step + 1..views.len()).find(is_others) else { break };
            for _ in 0..BRANCHES {
                if let Some(other) = actions.pick(env, turn, rng)?.filter(|it| *it != played[step])
                    && (handover > step + 1 || env.attempt(&other)? == pair[1])
                {
                    branches.push((
                        handover,
                        [&played[..step], &[other], &played[step + 1..]].concat(),
                    ));
                }
            }
            env.step(&played[step])?;
        }
        Ok(branches)
    }
}

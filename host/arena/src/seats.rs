//! One harness in every seat of a game.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use roundpen_sandbox::{Error, Fault, FaultKind, OutputTail, Sampler};

use crate::{FuelUse, Harness, Mode, Plan, Player, Turn};

pub(crate) struct Seats {
    players: Vec<Player>,
    mode: Mode,
    /// The fuel for all seats and episodes together.
    budget: Option<u64>,
    seed: u64,
    /// One bit for each seat that has loaded its harness in this episode.
    loaded: u64,
    /// How often any seat has done so, in all episodes.
    pub loads: u64,
    pub are_interpreted: bool,
    /// Stands in for the model that ranks a filter's list.
    rng: Xoshiro256PlusPlus,
}

impl Seats {
    pub fn new(harness: &Harness, count: u32, plan: &Plan) -> Self {
        let players = (0..count).map(|_| Player::new(harness, plan.limits)).collect();
        let rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let budget = plan.budget.map(|total| total / plan.rollout_count().max(1));
        let are_interpreted = harness.0.program.written_in().is_interpreted();
        Self {
            players,
            mode: plan.mode,
            budget,
            seed: 0,
            loaded: 0,
            loads: 0,
            are_interpreted,
            rng,
        }
    }

    pub fn sampled_by(mut self, sampler: &Sampler) -> Self {
        self.players.iter_mut().for_each(|player| player.sampler = Some(sampler.clone()));
        self
    }

    pub fn begin_episode(&mut self, seed: u64) {
        (self.seed, self.loaded) = (seed, 0);
        self.rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    }

    /// A seat loads its harness at its first turn, since it may never get one.
    pub fn load(&mut self, turn: &Turn) -> Result<(), Error> {
        if self.loaded >> turn.player & 1 == 0 {
            self.loads += 1;
            let (seed, mode, player) = (self.seed, self.mode, self.player(turn));
            player.start(seed, turn.player)?;
            player.require(mode)?;
            self.loaded |= 1 << turn.player;
        }
        Ok(())
    }

    pub fn player(&mut self, turn: &Turn) -> &mut Player {
        if let Some(budget) = self.budget {
            let left = budget.saturating_sub(self.fuel().total);
            self.players[turn.player as usize].allow(left);
        }
        &mut self.players[turn.player as usize]
    }

    /// The output of the seat to move, once it has loaded its harness in this episode.
    pub fn output(&self, turn: &Turn) -> Option<&OutputTail> {
        self.players[turn.player as usize].output().filter(|_| self.loaded >> turn.player & 1 == 1)
    }

    /// The end of what the seat to move has printed, for a failure to quote.
    #[inline]
    pub fn printed(&self, turn: &Turn) -> String {
        self.players[turn.player as usize].printed()
    }

    /// The action that the mode plays.
    pub fn choose(&mut self, turn: &Turn) -> Result<String, Error> {
        let board = &turn.observation;
        match self.mode {
            Mode::Verifier => self.player(turn).propose_action(board),
            Mode::Policy => self.player(turn).policy(board),
            Mode::Filter => match self.player(turn).legal_actions(board)?.choose(&mut self.rng) {
                Some(action) => Ok(action.clone()),
                None => self.player(turn).propose_action(board),
            },
        }
    }

    /// Loads the seat's harness if need be, and asks it for an action.
    pub fn propose(&mut self, turn: &Turn) -> Result<String, Error> {
        self.load(turn).and_then(|()| self.choose(turn))
    }

    /// The verdict on what [`choose`](Self::choose) has just returned, if there is a checker.
    #[inline]
    pub fn check_choice(&mut self, turn: &Turn, action: &str) -> Result<Option<bool>, Error> {
        let (mode, player) = (self.mode, self.player(turn));
        match mode {
            _ if !player.has_checker() => Ok(None),
            Mode::Filter => player.is_legal_action(&turn.observation, action).map(Some),
            Mode::Verifier | Mode::Policy => {
                player.is_proposal_legal(&turn.observation, action).map(Some)
            }
        }
    }

    pub fn lift_budget(&mut self) {
        // With `None`, each player would keep the last allowance that it was given.
        self.budget = self.budget.map(|_| u64::MAX);
    }

    pub fn budget_is_spent(&self) -> bool {
        self.budget.is_some_and(|budget| self.fuel().total >= budget)
    }

    pub fn have_checker(&self) -> bool {
        self.players.iter().any(Player::has_checker)
    }

    /// The fuel that was really burnt, without the charges for a loading that was done once.
    pub fn fuel_run(&self) -> u64 {
        self.players.iter().map(Player::fuel_run).fold(0, u64::saturating_add)
    }

    pub fn fuel(&self) -> FuelUse {
        let mut fuel = FuelUse::default();
        self.players.iter().for_each(|player| fuel.add(player.fuel()));
        fuel
    }
}

/// Whether the guest used up its limits, so that meeting the fault again would be slow.
pub(crate) fn is_costly(fault: &Fault) -> bool {
    matches!(fault.kind, FaultKind::OutOfFuel | FaultKind::Timeout)
}

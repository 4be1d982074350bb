use roundpen_runtime::bindings::{environment, faults};
use roundpen_runtime::{FuelUse, Load, Slot, no_episode};
use roundpen_sandbox::{Error, FUEL_PER_SECOND, Fault, FaultKind, HostError, InstanceState};
use wasmtime::Store;

use crate::game::Code;
use crate::{Env, Game, NativeTable, Outcome, RewardRange, Termination, Turn, catch_fault};

/// What a step is taken to cost beyond the fuel that it burns. A native game burns none.
const STEP_EFFORT: u64 = FUEL_PER_SECOND / 1_000_000;
const NATIVE_STEP_EFFORT: u64 = FUEL_PER_SECOND / 5_000;

/// A game being played, in an instance of its own. It holds the game to its description.
///
/// Call [`reset`](Self::reset) before each episode. After an error, nothing else
/// works until it has been called again.
pub struct Table {
    game: Game,
    slot: Slot<environment::Guest>,
    native: Option<Box<dyn NativeTable>>,
    restores: bool,
    steps: u64,
}

impl Table {
    /// Does no work until the first episode starts.
    pub fn new(game: &Game) -> Self {
        Self { game: game.clone(), slot: Slot::empty(), native: None, restores: true, steps: 0 }
    }

    /// A table that leaves it to the game's `reset` to forget an episode, as another host would.
    pub(crate) fn without_restoring(game: &Game) -> Self {
        Self { restores: false, ..Self::new(game) }
    }

    /// Starts the episode of this seed.
    pub fn reset(&mut self, seed: u64) -> Result<Turn, Error> {
        match self.game.code() {
            Code::Compiled(compiled) => {
                let loaded = compiled.loaded.as_ref().filter(|_| self.restores);
                if loaded.is_some() {
                    self.slot.restore();
                }
                if self.slot.running.is_none() {
                    self.slot.running = Some(match loaded {
                        Some(loaded) => loaded.instance(&**compiled)?,
                        None => compiled.load(&mut self.slot.fuel)?,
                    });
                }
            }
            Code::Native(native) if self.native.is_none() => self.native = Some(native.table()?),
            Code::Native(_) => {}
        }
        if let Some(running) = &mut self.slot.running {
            running.instance.reseed(seed);
        }
        let turn = match &mut self.native {
            Some(native) => native.reset(seed)?,
            None => self.call("reset", |game, store| game.call_reset(store, seed))?,
        };
        self.check_turn(&turn)?;
        Ok(turn)
    }

    /// Plays an action for the player to move.
    pub fn step(&mut self, action: &str) -> Result<Outcome, Error> {
        self.steps += 1;
        let outcome = match &mut self.native {
            Some(native) => native.step(action)?,
            None => self.call("step", |game, store| game.call_step(store, action))?,
        };
        match &outcome {
            Outcome::Next(turn) => self.check_turn(turn)?,
            Outcome::Over(ending) => self.check_rewards(&ending.rewards)?,
            Outcome::Illegal(_) => {}
        }
        Ok(outcome)
    }

    /// What any player sees now, also once the episode is over.
    pub fn observe(&mut self, player: u32) -> Result<String, Error> {
        match &mut self.native {
            Some(native) => native.observe(player),
            None => self.call("observe", |game, store| game.call_observe(store, player)),
        }
    }

    /// One spelling of each legal action, if the game can tell.
    pub fn legal_actions(&mut self) -> Result<Option<Vec<String>>, Error> {
        match &mut self.native {
            Some(native) => native.legal_actions(),
            None => self.call("legal_actions", |game, store| game.call_legal_actions(store)),
        }
    }

    /// A random legal action from a native game's own sampler, if it has one.
    pub(crate) fn sample_action(&mut self, seed: u64) -> Result<Option<String>, Error> {
        self.native.as_mut().map_or(Ok(None), |native| native.sample_action(seed))
    }

    /// What a truncated episode has earned, in an unbounded game that pays as it goes.
    pub(crate) fn truncated_rewards(
        &mut self,
        end: &Termination,
    ) -> Result<Option<Vec<f64>>, HostError> {
        match end {
            Termination::Truncated => Ok(catch_fault(self.rewards_so_far())?.unwrap_or_default()),
            _ => Ok(None),
        }
    }

    /// Each player's sum of rewards up to now, if the game is native, unbounded and can tell.
    fn rewards_so_far(&mut self) -> Result<Option<Vec<f64>>, Error> {
        let is_bounded = RewardRange::of(self.game.description()).is_bounded();
        let Some(native) = self.native.as_mut().filter(|_| !is_bounded) else { return Ok(None) };
        let rewards = native.rewards_so_far()?;
        rewards.iter().try_for_each(|it| self.check_rewards(it))?;
        Ok(rewards)
    }

    /// Copies the state into a slot, until the next reset. False if the game cannot.
    pub fn save(&mut self, slot: u32) -> Result<bool, Error> {
        match &mut self.native {
            Some(native) => native.save(slot),
            None => self.call("save", |game, store| game.call_save(store, slot)),
        }
    }

    /// Goes on from a copy of a saved state.
    pub fn restore(&mut self, slot: u32) -> Result<(), Error> {
        match &mut self.native {
            Some(native) => native.restore(slot),
            None => self.call("restore", |game, store| game.call_restore(store, slot)),
        }
    }

    /// The fuel that the game has burnt at this table.
    pub fn fuel(&self) -> FuelUse {
        self.slot.fuel
    }

    /// Its fuel with a flat charge for each step: a measure of time that needs no clock.
    pub fn effort(&self) -> u64 {
        let each = if self.native.is_some() { NATIVE_STEP_EFFORT } else { STEP_EFFORT };
        self.steps.saturating_mul(each).saturating_add(self.slot.fuel.total)
    }

    fn check_turn(&self, &Turn { player, .. }: &Turn) -> Result<(), Fault> {
        let players = self.game.description().players;
        if player < players {
            return Ok(());
        }
        let message =
            format!("the game gave the turn to player {player}, but has {players} players");
        Err(Fault::new(FaultKind::BadReturn, message))
    }

    fn check_rewards(&self, rewards: &[f64]) -> Result<(), Fault> {
        let game = self.game.description();
        let range = game.min_reward..=game.max_reward;
        let is_fit = |reward: &f64| reward.is_finite() && range.contains(reward);
        if rewards.len() == game.players as usize && rewards.iter().all(is_fit) {
            return Ok(());
        }
        let players = game.players;
        let message = format!(
            "the game paid {rewards:?}, but declared {players} finite rewards within {range:?}"
        );
        Err(Fault::new(FaultKind::BadReturn, message))
    }

    #[inline]
    fn call<R>(
        &mut self,
        name: &str,
        call: impl FnOnce(
            &environment::Guest,
            &mut Store<InstanceState>,
        ) -> wasmtime::Result<Result<R, faults::Fault>>,
    ) -> Result<R, Error> {
        let Code::Compiled(compiled) = self.game.code() else { return Err(no_episode()) };
        self.slot.call(&compiled.program, name, call)
    }
}

impl Env for Table {
    fn step(&mut self, action: &str) -> Result<Outcome, Error> {
        Table::step(self, action)
    }
}

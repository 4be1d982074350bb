//! A model's verifier or filter, which may fail without ending anything.

use roundpen_arena::{Error, Fault, HostError, Player, Policy};

/// Code that loops would otherwise burn its whole fuel at every move.
const FAULTS_IN_AN_EPISODE: u32 = 3;

pub(super) struct Guard {
    player: Player,
    seed: u64,
    seat: u32,
    loaded: bool,
    faults_left: u32,
    /// Since they were last taken.
    pub faults: Vec<Fault>,
}

impl Guard {
    pub fn new(code: &Policy) -> Self {
        let player = Player::new(&code.harness, code.limits);
        Self { player, seed: 0, seat: 0, loaded: false, faults_left: 0, faults: Vec::new() }
    }

    pub fn start(&mut self, seed: u64, seat: u32) {
        (self.seed, self.seat, self.loaded) = (seed, seat, false);
        self.faults_left = FAULTS_IN_AN_EPISODE;
    }

    /// None if the harness failed, now or too often before. It is loaded afresh after a fault.
    pub fn call<T>(
        &mut self,
        function: impl FnOnce(&mut Player) -> Result<T, Error>,
    ) -> Result<Option<T>, HostError> {
        if self.faults_left == 0 {
            return Ok(None);
        }
        let loading = if self.loaded { Ok(()) } else { self.player.start(self.seed, self.seat) };
        let result = loading.and_then(|()| function(&mut self.player));
        self.loaded = result.is_ok();
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Error::Guest(fault)) => {
                self.faults_left -= 1;
                self.faults.push(fault);
                Ok(None)
            }
            Err(Error::Host(error)) => Err(error),
        }
    }
}

//! A model's verifier or filter. A checker that fails has refused.

use roundpen_arena::{Error, Fault, HostError, Player, Policy, catch_fault};

pub(super) struct Guard {
    player: Player,
    seed: u64,
    seat: u32,
    loaded: bool,
    /// Since they were last taken.
    pub faults: Vec<Fault>,
}

impl Guard {
    pub fn new(code: &Policy) -> Self {
        let player = Player::new(&code.harness, code.limits);
        Self { player, seed: 0, seat: 0, loaded: false, faults: Vec::new() }
    }

    pub fn start(&mut self, seed: u64, seat: u32) {
        (self.seed, self.seat, self.loaded) = (seed, seat, false);
    }

    /// A filter that fails lists nothing.
    pub fn legal_actions(&mut self, board: &str) -> Result<Vec<String>, HostError> {
        Ok(self.call(|code| code.legal_actions(board))?.unwrap_or_default())
    }

    pub fn propose_action(&mut self, board: &str) -> Result<Result<String, Fault>, HostError> {
        self.call(|code| code.propose_action(board))
    }

    pub fn accepts(&mut self, board: &str, action: &str) -> Result<bool, HostError> {
        Ok(self.call(|code| code.is_legal_action(board, action))?.unwrap_or(false))
    }

    /// The harness is loaded afresh after a fault.
    fn call<T>(
        &mut self,
        function: impl FnOnce(&mut Player) -> Result<T, Error>,
    ) -> Result<Result<T, Fault>, HostError> {
        let loading = if self.loaded { Ok(()) } else { self.player.start(self.seed, self.seat) };
        let result = loading.and_then(|()| function(&mut self.player));
        self.loaded = result.is_ok();
        Ok(catch_fault(result)?.inspect_err(|fault| self.faults.push(fault.clone())))
    }
}

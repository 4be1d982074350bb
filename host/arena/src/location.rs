//! Where in an episode something went wrong, and how much of its text a report keeps.

use roundpen_sandbox::{Fault, clip};

use crate::{Blame, Failure, FailureKind, Move, Turn};

pub(crate) const MAX_OBSERVATION_BYTES: usize = 256 << 10;
pub(crate) const MAX_ACTION_BYTES: usize = 4 << 10;
const MAX_REASON_BYTES: usize = 4 << 10;
const MAX_TRAIL_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Default)]
pub(crate) struct Location<'a> {
    pub seed: u64,
    pub step: u64,
    pub turn: Option<&'a Turn>,
    pub action: Option<&'a str>,
    pub checker_accepted: Option<bool>,
    pub probe: bool,
}

impl Location<'_> {
    pub fn failure(self, kind: FailureKind, blame: Blame, message: String) -> Failure {
        Failure {
            kind,
            blame,
            message,
            seed: self.seed,
            step: self.step,
            player: self.turn.map(|turn| turn.player),
            observation: self.turn.map(|it| clip(&it.observation, MAX_OBSERVATION_BYTES).into()),
            action: self.action.map(|action| clip(action, MAX_ACTION_BYTES).into()),
            checker_accepted: self.checker_accepted,
            hidden: false,
            probe: self.probe,
            trail: None,
        }
    }

    pub fn fault(self, fault: Fault, blame: Blame) -> Failure {
        self.failure(FailureKind::Fault(fault.kind), blame, fault.message)
    }
}

/// `work` is the harness's fuel and output, if the action is its own.
pub(crate) fn recorded_move(turn: &Turn, action: &str, work: Option<(u64, String)>) -> Move {
    let (fuel, printed) = work.unzip();
    Move {
        player: turn.player,
        observation: clip(&turn.observation, MAX_OBSERVATION_BYTES).into(),
        action: clip(action, MAX_ACTION_BYTES).into(),
        fuel,
        printed,
    }
}

/// An episode's accepted actions so far, for as long as they are wanted and fit.
pub(crate) struct Trail {
    actions: Option<Vec<String>>,
    bytes: usize,
}

impl Trail {
    pub fn new(wanted: bool) -> Self {
        Self { actions: wanted.then(Vec::new), bytes: 0 }
    }

    pub fn push(&mut self, action: &str) {
        self.bytes += action.len() + 1;
        self.actions.take_if(|_| self.bytes > MAX_TRAIL_BYTES);
        if let Some(actions) = &mut self.actions {
            actions.push(action.to_owned());
        }
    }

    pub fn actions(&self) -> Option<Vec<String>> {
        self.actions.clone()
    }
}

/// A game's reason for an ending or a rejection, cut to a size that can be kept.
pub(crate) fn recorded_reason(reason: &str) -> String {
    clip(reason, MAX_REASON_BYTES).into()
}

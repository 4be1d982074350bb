//! One call to the harness, as it is asked for and answered.

use roundpen_arena::{Error, Player};
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use crate::refusal::Refusal;

/// As many as a game can have.
const SEATS: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Policy,
    ProposeAction,
    IsLegalAction,
    LegalActions,
}

impl Function {
    pub const ALL: [Self; 4] =
        [Self::Policy, Self::ProposeAction, Self::IsLegalAction, Self::LegalActions];

    pub fn name(self) -> &'static str {
        match self {
            Self::Policy => "policy",
            Self::ProposeAction => "propose_action",
            Self::IsLegalAction => "is_legal_action",
            Self::LegalActions => "legal_actions",
        }
    }

    /// Whether a harness with these functions answers it.
    pub fn is_among(self, functions: &[&str]) -> bool {
        functions.contains(&self.name())
            || self == Self::Policy && Self::ProposeAction.is_among(functions)
    }
}

/// What the harness's randomness derives from, as in an evaluation.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Episode {
    pub seed: u64,
    pub seat: u32,
}

impl Episode {
    pub fn checked(self) -> Result<Self, Refusal> {
        if self.seat >= SEATS {
            return Err(Refusal::BadRequest(format!("`seat` runs from 0 to {}", SEATS - 1)));
        }
        Ok(self)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    board: String,
    action: Option<String>,
    seed: Option<u64>,
    seat: Option<u32>,
}

impl Arguments {
    /// The call, and the episode if any part of one was given.
    pub fn of(self, function: Function) -> Result<(Call, Option<Episode>), Refusal> {
        let Self { board, action, seed, seat } = self;
        if action.is_some() != (function == Function::IsLegalAction) {
            let needs = if action.is_some() { "takes no" } else { "needs an" };
            return Err(Refusal::BadRequest(format!("{} {needs} `action`", function.name())));
        }
        let episode = Episode { seed: seed.unwrap_or(0), seat: seat.unwrap_or(0) }.checked()?;
        let call = Call { function, board, action: action.unwrap_or_default() };
        Ok((call, (seed.is_some() || seat.is_some()).then_some(episode)))
    }
}

pub struct Call {
    function: Function,
    board: String,
    action: String,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Action(String),
    Legal(bool),
    Actions(Vec<String>),
}

pub type Reply<T = Answer> = oneshot::Sender<Result<T, Refusal>>;

pub async fn awaited<T>(reply: oneshot::Receiver<Result<T, Refusal>>) -> Result<T, Refusal> {
    reply.await.map_err(|error| Refusal::internal("the call was lost", error))?
}

impl Call {
    pub fn make(&self, player: &mut Player) -> Result<Answer, Error> {
        let Self { function, board, action } = self;
        match function {
            Function::Policy => player.policy(board).map(Answer::Action),
            Function::ProposeAction => player.propose_action(board).map(Answer::Action),
            Function::IsLegalAction => player.is_legal_action(board, action).map(Answer::Legal),
            Function::LegalActions => player.legal_actions(board).map(Answer::Actions),
        }
    }
}

//! One call to the harness, as it is asked for and answered.

use roundpen_arena::{Error, Player};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Number;
use strum::{IntoStaticStr, VariantArray};
use tokio::sync::oneshot;

use crate::response::ApiError;

/// The most seats that a game can have.
pub const SEATS: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Function {
    Policy,
    ProposeAction,
    IsLegalAction,
    LegalActions,
}

impl Function {
    pub fn name(self) -> &'static str {
        self.into()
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
pub struct EpisodeSeed {
    #[serde(deserialize_with = "whole")]
    pub seed: u64,
    #[serde(deserialize_with = "seat")]
    pub seat: u32,
}

/// To JSON Schema, 7.0 is an integer too. A larger float may have been rounded on its way.
fn whole<'de, D: Deserializer<'de>, T: From<u64>>(json: D) -> Result<T, D::Error> {
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let number = Number::deserialize(json)?;
    let float = number.as_f64().filter(|it| it.fract() == 0.0 && (0.0..EXACT).contains(it));
    let whole = number.as_u64().or(float.map(|it| it as u64)).map(T::from);
    whole.ok_or_else(|| D::Error::custom(format!("{number} is no integer from 0 to {}", u64::MAX)))
}

fn seat<'de, D: Deserializer<'de>, T: From<u32>>(json: D) -> Result<T, D::Error> {
    let seat = u32::try_from(whole::<_, u64>(json)?).ok().filter(|seat| *seat < SEATS);
    let out_of_range = || D::Error::custom(format!("`seat` runs from 0 to {}", SEATS - 1));
    seat.map(T::from).ok_or_else(out_of_range)
}

fn not_null<'de, D: Deserializer<'de>>(json: D) -> Result<Option<String>, D::Error> {
    String::deserialize(json).map(Some)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    board: String,
    #[serde(default, deserialize_with = "not_null")]
    action: Option<String>,
    #[serde(default, deserialize_with = "whole")]
    seed: Option<u64>,
    #[serde(default, deserialize_with = "seat")]
    seat: Option<u32>,
}

impl Arguments {
    /// The call, and the episode if any part of one was given.
    pub fn of(self, function: Function) -> Result<(Call, Option<EpisodeSeed>), ApiError> {
        let Self { board, action, seed, seat } = self;
        if action.is_some() != (function == Function::IsLegalAction) {
            let needs = if action.is_some() { "takes no" } else { "needs an" };
            return Err(ApiError::BadRequest(format!("{} {needs} `action`", function.name())));
        }
        let episode = EpisodeSeed { seed: seed.unwrap_or(0), seat: seat.unwrap_or(0) };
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
pub enum Returned {
    Action(String),
    Legal(bool),
    Actions(Vec<String>),
}

pub type Reply<T = Returned> = oneshot::Sender<Result<T, ApiError>>;

pub async fn awaited<T>(reply: oneshot::Receiver<Result<T, ApiError>>) -> Result<T, ApiError> {
    reply.await.map_err(|error| ApiError::internal("the call was lost", error))?
}

impl Call {
    pub fn make(&self, player: &mut Player) -> Result<Returned, Error> {
        let Self { function, board, action } = self;
        match function {
            Function::Policy => player.policy(board).map(Returned::Action),
            Function::ProposeAction => player.propose_action(board).map(Returned::Action),
            Function::IsLegalAction => player.is_legal_action(board, action).map(Returned::Legal),
            Function::LegalActions => player.legal_actions(board).map(Returned::Actions),
        }
    }
}

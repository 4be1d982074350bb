//! A model as a player: alone, with a verifier or with a filter.

use std::iter::successors;

use roundpen_arena::{AnyPlayer, Error, Fault, FaultKind, Turn, clip};
use roundpen_model::{Conversation, Model, Prompts, Reply, Request, Unusable, Usage};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::guard::Guard;
use crate::reading::{find_listed, other_spelling, read_move, shows_rules, spelled_for};
use crate::{LoadedPlayer, PlayerSpec};

static PROMPTS: Prompts = Prompts::new(&[("move.md", include_str!("move.md"))]);

/// The room for each of the rules, the observation and the list, in bytes.
const MOST_ROOM: usize = 128 << 10;
const LEAST_ROOM: usize = 1 << 10;
/// Of a longer list the model sees an even sample, and may still play any move.
const MOST_LISTED: usize = 200;
const LONGEST_QUOTED_ACTION: usize = 300;

/// How a model came to one move.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Deliberation {
    /// The keys of its calls, in order. All but the first are retries.
    pub calls: Vec<String>,
    /// What they took.
    pub usage: Usage,
    /// The moves that the harness turned down.
    pub refused: Vec<String>,
    /// Whether the harness moved for the model.
    pub fell_back: bool,
    /// The failures of the harness on the way.
    pub faults: Vec<String>,
}

pub(super) struct ModelPlayer<'a> {
    player: &'a LoadedPlayer,
    model: &'a Model,
    guard: Option<Guard>,
    seed: u64,
    /// Shrinks when a prompt does not fit the model's context.
    room: usize,
    /// One for each of its turns in this episode.
    deliberations: Vec<Deliberation>,
}

/// One move being decided.
struct Decision<'a> {
    turn: &'a Turn,
    /// The filter's list. Without one, the checker decides.
    listed: Vec<String>,
    unusable: Option<Unusable>,
    deliberation: Deliberation,
}

impl<'a> ModelPlayer<'a> {
    pub fn new(player: &'a LoadedPlayer, model: &'a Model) -> Self {
        let guard = player.code.as_ref().map(Guard::new);
        Self { player, model, guard, seed: 0, room: MOST_ROOM, deliberations: Vec::new() }
    }

    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<String, Error> {
        let board = &decision.turn.observation;
        if let (Some(guard), PlayerSpec::Filter(..)) = (&mut self.guard, &self.player.spec) {
            decision.listed = guard.legal_actions(board)?;
        }
        if let [only] = &decision.listed[..] {
            return Ok(only.clone());
        }
        for _ in 0..=self.player.retries {
            let answer = self.ask(decision)?.answer();
            decision.unusable = answer.as_ref().err().copied();
            let Ok(answer) = answer else { continue };
            let rules = &self.player.game.description().rules;
            let action = spelled_for(&read_move(&answer), rules, board);
            if let Some(allowed) = self.allowed(decision, &action)? {
                return Ok(allowed);
            }
            decision.deliberation.refused.push(clip(&action, LONGEST_QUOTED_ACTION).into());
        }
        let Some(guard) = &mut self.guard else {
            let why = decision.unusable.unwrap_or(Unusable::Empty);
            let message = format!("the model gave no move: {why}");
            return Err(Fault::new(FaultKind::BadReturn, message).into());
        };
        let proposed = guard.propose_action(board)?;
        let fallback = proposed.or_else(|fault| decision.listed.first().cloned().ok_or(fault));
        decision.deliberation.fell_back = fallback.is_ok();
        Ok(fallback?)
    }

    /// The spelling to play, if the harness accepts one or there is no harness.
    fn allowed(&mut self, decision: &Decision<'_>, action: &str) -> Result<Option<String>, Error> {
        if !decision.listed.is_empty() {
            return Ok(find_listed(&decision.listed, action).cloned());
        }
        let Some(guard) = &mut self.guard else { return Ok(Some(action.into())) };
        for spelling in [action.to_owned()].into_iter().chain(other_spelling(action)) {
            if guard.accepts(&decision.turn.observation, &spelling)? {
                return Ok(Some(spelling));
            }
        }
        Ok(None)
    }

    fn ask(&mut self, decision: &mut Decision<'_>) -> Result<Reply, Error> {
        let (turn, attempt) = (self.deliberations.len(), decision.deliberation.calls.len());
        let place = format!("{}/{}/{turn}/{attempt}", self.seed, decision.turn.player);
        let longest = decision.turn.observation.len();
        let halved =
            |&room: &usize| (room > LEAST_ROOM).then(|| (room.min(longest) / 2).max(LEAST_ROOM));
        let mut sent = Default::default();
        let requests = successors(Some(self.room), halved).map(|room| {
            let prompt = self.prompt(decision, room);
            // The prompt's hash tells positions apart.
            let key = format!("{}/{place}/{:.16x}", self.player.scope, Sha256::digest(&prompt));
            sent = (room, key.clone());
            Request::new(key, "move", prompt)
        });
        let reply = Conversation::new(self.model, self.player.run.as_deref()).ask(requests);
        let reply = reply.map_err(|error| self.player.interrupt(error))?;
        self.room = sent.0;
        decision.deliberation.calls.push(sent.1);
        decision.deliberation.usage += reply.usage;
        Ok(reply)
    }

    fn prompt(&self, decision: &Decision<'_>, room: usize) -> String {
        let Decision { turn, listed, unusable, deliberation } = decision;
        let game = self.player.game.description();
        let rules = Some(&game.rules).filter(|rules| !shows_rules(&turn.observation, rules));
        // Spread over the whole list, whose start is often one piece's moves.
        let count = listed.len().min(MOST_LISTED);
        let sample = (0..count).map(|index| &listed[index * listed.len() / count]);
        let sample: Vec<_> = sample.map(|action| clip(action, LONGEST_QUOTED_ACTION)).collect();
        let context = json!({
            "game": game.name,
            "players": game.players,
            "seat": turn.player,
            "rules": rules.map(|rules| clip(rules, room)),
            "observation": clip(&turn.observation, room),
            "listed": clip(&sample.join("\n"), room),
            "unlisted": listed.len() - count,
            "refused": deliberation.refused.join("\n"),
            "unusable": unusable.map(|why| why.to_string()),
        });
        PROMPTS.render("move.md", context)
    }
}

impl AnyPlayer for ModelPlayer<'_> {
    fn start(&mut self, seed: u64, seat: u32) -> Result<(), Error> {
        (self.seed, self.room) = (seed, MOST_ROOM);
        self.deliberations.clear();
        self.guard.iter_mut().for_each(|guard| guard.start(seed, seat));
        Ok(())
    }

    fn act(&mut self, turn: &Turn) -> Result<String, Error> {
        let mut decision = Decision {
            turn,
            listed: Vec::new(),
            unusable: None,
            deliberation: Deliberation::default(),
        };
        let action = self.decide(&mut decision);
        let faults = self.guard.iter_mut().flat_map(|guard| guard.faults.drain(..));
        decision.deliberation.faults = faults.map(|fault| fault.to_string()).collect();
        self.deliberations.push(decision.deliberation);
        action
    }

    fn take_info(&mut self) -> Option<Box<dyn std::any::Any>> {
        Some(Box::new(std::mem::take(&mut self.deliberations)))
    }
}

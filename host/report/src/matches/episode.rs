//! One match, move by move.

use std::collections::BTreeMap;

use roundpen_arena::{MatchEnd, Transcript};
use roundpen_play::{Deliberation, MatchRecord};
use roundpen_store::{Call, Run};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::incidents;
use super::standings::{StoredGame, outcome};
use crate::address::address;
use crate::calls::exchange;
use crate::error::Result;
use crate::page::{Block, Cell, Page, Tone, Turn};
use crate::view::ToPage;
use crate::words::{counted, letter, reward};

/// Prompts are cut to this size, because each move's may repeat the whole game so far.
const PROMPT_BYTES: usize = 16 << 10;

#[derive(Serialize)]
#[serde(tag = "view", rename = "match")]
pub(super) struct MatchView {
    game: String,
    #[serde(skip)]
    game_address: String,
    #[serde(skip)]
    neighbours: [Option<u32>; 2],
    players: Vec<String>,
    #[serde(flatten)]
    record: MatchRecord,
    #[serde(serialize_with = "with_whole_observations")]
    frames: Transcript,
    /// By the keys that the deliberations name.
    calls: BTreeMap<String, Call>,
}

impl MatchView {
    pub(super) fn read(run: &Run, game: &StoredGame, number: u32) -> Result<Option<Self>> {
        let StoredGame { address, result, listed } = game;
        let Some(mut record) = run.get::<MatchRecord>(&result.game, number)? else {
            return Ok(None);
        };
        let mut calls = BTreeMap::new();
        for key in record.deliberations.iter().flatten().flat_map(|it| &it.calls) {
            calls.extend(run.call(key)?.map(|call| (key.clone(), call)));
        }
        let neighbours = [listed.range(..number).next_back(), listed.range(number + 1..).next()];
        Ok(Some(Self {
            game: result.game.clone(),
            game_address: address.clone(),
            neighbours: neighbours.map(Option::<&_>::copied),
            players: result.players.iter().map(|it| it.player.clone()).collect(),
            frames: record.played.transcript.take().unwrap_or_default(),
            record,
            calls,
        }))
    }

    fn turns(&self) -> Vec<Turn> {
        let MatchRecord { lineup, played, deliberations, .. } = &self.record;
        let mut taken = vec![0; lineup.len()];
        let turns = self.frames.0.iter().enumerate().map(|(index, frame)| {
            let seat = frame.seat as usize;
            let (who, turn) = (letter(lineup[seat]), taken[seat]);
            taken[seat] += 1;
            let title = match frame.action {
                Some(_) => format!("Move {}, by player {who}", index + 1),
                None if turn as u64 >= played.turns[seat] => {
                    format!("The end, as player {who} saw it")
                }
                None => format!("Move {}, which player {who} failed to make", index + 1),
            };
            let deliberation = deliberations.get(seat).and_then(|it| it.get(turn));
            let blocks = deliberation.map(|it| self.deliberation(it)).unwrap_or_default();
            let mut replies = deliberation.map(|it| self.replies(it)).unwrap_or_default();
            let mark = self.mark(index as u64 + 1);
            if mark.is_some() {
                replies.insert(0, Block::quote("Why", &played.reason));
            }
            Turn { title, mark, replies, blocks }
        });
        turns.collect()
    }

    fn mark(&self, number: u64) -> Option<&'static str> {
        let mark = match self.record.played.ending {
            MatchEnd::IllegalAction => "illegal",
            MatchEnd::Void => "the game failed",
            _ => "failed",
        };
        (incidents::last_move(&self.record) == Some(number)).then_some(mark)
    }

    fn calls_of(&self, deliberation: &Deliberation) -> Vec<&Call> {
        deliberation.calls.iter().filter_map(|key| self.calls.get(key)).collect()
    }

    /// The last one comes first, since it led to the move.
    fn replies(&self, deliberation: &Deliberation) -> Vec<Block> {
        let calls = self.calls_of(deliberation);
        let replies = calls.iter().enumerate().rev().map(|(index, call)| {
            let label = match calls.len() {
                1 => "The model's reply".into(),
                all => format!("The model's reply {} of {all}", index + 1),
            };
            let text = &call.reply.text;
            Block::quote(label, if text.trim().is_empty() { "(nothing)" } else { text })
        });
        replies.collect()
    }

    fn deliberation(&self, deliberation: &Deliberation) -> Vec<Block> {
        let mut blocks = vec![Block::facts([
            ("Turned down", deliberation.refused.join(", ").into()),
            ("Fallback", deliberation.fell_back.then_some("its harness moved for it").into()),
            ("Harness faults", deliberation.faults.join("\n").into()),
        ])];
        let calls = (1..).zip(self.calls_of(deliberation));
        blocks
            .extend(calls.map(|(nth, call)| exchange(&format!("Call {nth}"), call, PROMPT_BYTES)));
        blocks.retain(|block| !block.is_empty());
        blocks
    }
}

impl ToPage for MatchView {
    fn page(&self) -> Page {
        let MatchRecord { number, lineup, played, .. } = &self.record;
        let mut page =
            Page::new(format!("Match {number}"), format!("{}, seed {}", self.game, played.seed));
        page.place_under(&self.game_address);
        [page.previous, page.next] =
            self.neighbours.map(|it| it.map(|it| address(&self.game_address, "match", it)));
        let offender =
            played.offender.map(|seat| letter(lineup[seat as usize])).unwrap_or_default();
        let (tone, how) = match played.ending {
            MatchEnd::Finished => (Tone::Plain, String::new()),
            MatchEnd::Capped => (Tone::Plain, ", when the steps ran out".into()),
            MatchEnd::IllegalAction => (Tone::Bad, format!(": {offender} made an illegal move")),
            MatchEnd::Fault => (Tone::Bad, format!(": {offender} failed to move")),
            MatchEnd::Void => (Tone::Bad, ": the game failed".into()),
        };
        page.conclude(tone, format!("{}{how}.", outcome(&self.record)));
        let name = |player: usize| self.players.get(player).map_or("", String::as_str);
        let names = lineup.iter().map(|&it| format!("{} is {}", letter(it), name(it)));
        page.explanation = Vec::from_iter(names).join(", ");
        let seats = lineup.iter().enumerate().map(|(seat, &player)| {
            let turns = counted(played.turns[seat], "turn");
            let earned = played.rewards.as_ref().map(|it| format!(", reward {}", reward(it[seat])));
            let text = format!("{}: {turns}{}", letter(player), earned.unwrap_or_default());
            (format!("Seat {seat}"), Cell::from(text))
        });
        let reason =
            (!played.reason.is_empty()).then(|| ("Reason".into(), played.reason.as_str().into()));
        let opening = Some(played.opening.join(" ")).filter(|moves| !moves.is_empty());
        let opening = opening.map(|moves| ("Random opening".into(), moves.into()));
        page.add(Block::Replay { transcript: self.frames.clone(), turns: self.turns() });
        let facts = Block::Facts { facts: seats.chain(opening).chain(reason).collect() };
        page.add(Block::section("The match", [facts]));
        page
    }
}

fn with_whole_observations<S: Serializer>(
    frames: &Transcript,
    to: S,
) -> std::result::Result<S::Ok, S::Error> {
    to.collect_seq(frames.0.iter().zip(frames.observations()).map(|(frame, observation)| {
        json!({ "seat": frame.seat, "observation": observation, "action": frame.action })
    }))
}

//! An episode that a tool played, kept as its actions and seen from the draft's seat alone.

use std::collections::HashMap;

use roundpen_arena::{
    End, Episode, Game, HostError, Step, Table, Termination, Transcript, TranscriptWriter,
    catch_fault, clip, replay_episode,
};
use serde::Serialize;

use crate::excerpt::{excerpt, news, quoted, without_rules};

/// How much of the list of actions stands in for steps that are not shown.
const SKIPPED_ACTIONS_BYTES: usize = 1000;

pub(super) struct Recording {
    /// With its trail.
    pub episode: Episode,
}

/// What the draft saw and did in a [`Recording`].
pub(super) struct Replayed {
    /// Ends with the last board, which has no action.
    pub transcript: Transcript,
    /// For each of the draft's turns, how many actions of all seats came before it.
    pub offsets: Vec<usize>,
    pub fuel: u64,
}

/// How a [`Recording`] ended, as the model may know it.
#[derive(Serialize)]
pub(super) struct Outcome<'a> {
    reward: Option<f64>,
    ending: End,
    /// An opponent's forfeit has a reason too, but that may quote what only the opponent saw.
    pub reason: &'a str,
    seat: Option<u32>,
    opponent: Option<&'a str>,
    opening: usize,
}

impl Recording {
    pub fn reward(&self) -> Option<f64> {
        self.episode.reward().filter(|reward| reward.is_finite())
    }

    pub fn trail(&self) -> &[String] {
        self.episode.trail.as_deref().unwrap_or_default()
    }

    /// Whether the two began alike, so that their rewards are a pair.
    pub fn pairs_with(&self, other: &Self) -> bool {
        self.episode.seed == other.episode.seed && self.episode.opponent == other.episode.opponent
    }

    pub fn outcome(&self) -> Outcome<'_> {
        let Episode { ending, seat, reason, opening, .. } = &self.episode;
        Outcome {
            reward: self.reward(),
            ending: *ending,
            reason: reason.as_deref().filter(|_| *ending == End::Finished).unwrap_or_default(),
            seat: *seat,
            opponent: self.episode.opponent.as_deref(),
            opening: opening.len(),
        }
    }

    pub fn replay(&self, game: &Game) -> Result<Replayed, HostError> {
        let (&Episode { seed, seat, .. }, mut table) = (&self.episode, Table::new(game));
        let (mut writer, mut offsets) =
            (TranscriptWriter::new(game.description().players as usize), vec![]);
        let is_own = |player| seat.is_none_or(|seat| seat == player);
        let start = table.reset(seed);
        let result = replay_episode(&mut table, start, self.trail(), |step: Step<'_>| {
            if is_own(step.turn.player) {
                writer.write(step.turn.player, &step.turn.observation, Some(step.action));
                offsets.push(step.number as usize);
            }
        })?;
        match (result.termination, result.turn) {
            (Termination::Truncated, Some(turn)) if is_own(turn.player) => {
                writer.write(turn.player, &turn.observation, None);
                offsets.push(self.trail().len());
            }
            (Termination::Finished(_), Some(turn)) => {
                let player = seat.unwrap_or(turn.player);
                if let Ok(board) = catch_fault(table.observe(player))? {
                    writer.write(player, &board, None);
                }
            }
            _ => {}
        }
        let fuel = table.effort();
        Ok(Replayed { transcript: writer.transcript, offsets, fuel })
    }
}

impl Replayed {
    /// The steps from `first` on, each with what is new in its board. Past `bytes`, the middle goes.
    pub fn compact(&self, rules: &str, first: usize, bytes: usize) -> String {
        let frames = &self.transcript.0;
        let has_seats = frames.iter().any(|frame| frame.seat != frames[0].seat);
        let (mut before, mut steps) = (HashMap::new(), Vec::new());
        let boards = self.transcript.observations().map_while(|board| board);
        for (number, (frame, board)) in frames.iter().zip(boards).enumerate().skip(first) {
            let shown = match before.get(&frame.seat).map(String::as_str) {
                None if number == 0 => board.clone(),
                before => without_rules(news(before.unwrap_or_default(), &board), rules),
            };
            let seat = if has_seats { format!(", player {}", frame.seat) } else { String::new() };
            let action = frame.action.as_ref().map(|it| format!("> {}\n", quoted(it)));
            let (shown, action) = (excerpt(shown.trim_end()), action.unwrap_or_default());
            steps.push(format!("--- step {number}{seat}\n{shown}\n{action}"));
            before.insert(frame.seat, board);
        }
        let fitting = |steps: &mut dyn Iterator<Item = &String>, room: usize| {
            let left = |room: &mut usize, step: &String| {
                room.checked_sub(step.len()).map(|left| *room = left)
            };
            steps.scan(room, left).count()
        };
        let head = fitting(&mut steps.iter(), bytes * 3 / 5).max(1).min(steps.len());
        let tail = fitting(&mut steps[head..].iter().rev(), bytes * 2 / 5).max(1);
        let skipped = head..steps.len().saturating_sub(tail);
        if !skipped.is_empty() {
            let (from, to) = (first + skipped.start, first + skipped.end);
            let actions = frames[from..to].iter().filter_map(|it| it.action.as_deref().map(quoted));
            let actions = Vec::from_iter(actions).join(" ");
            let actions = clip(&actions, SKIPPED_ACTIONS_BYTES);
            let gap = format!("--- steps {from} to {}, actions only\n> {actions}\n", to - 1);
            steps.splice(skipped, [gap]);
        }
        steps.concat()
    }
}

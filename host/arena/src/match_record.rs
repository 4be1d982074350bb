//! A played match and its moves. Runs store these types as JSON.

use std::cmp::Ordering;

use roundpen_sandbox::clip;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::Fingerprint;
use crate::location::{MAX_ACTION_BYTES, MAX_OBSERVATION_BYTES};

const MAX_TRANSCRIPT_BYTES: usize = 16 << 20;

/// One played match. Runs store it as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    /// The seed that the game was given.
    pub seed: u64,
    /// How it ended.
    pub ending: MatchEnd,
    /// The game's words on the ending, or what went wrong. It quotes guests.
    pub reason: String,
    /// The seat that lost by an illegal action or a fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offender: Option<u32>,
    /// Whether the illegal action's rejection rested on something that the player cannot see.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// One for each seat, unless the match is void, or the game's range lacks a reward for its end.
    pub rewards: Option<Vec<f64>>,
    /// The random moves that it began with. They are no turns, and not in the transcript.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opening: Vec<String>,
    /// The turns that each seat had.
    pub turns: Vec<u64>,
    /// A hash of its turns. A stored match may lack it, and is then hashed from its transcript.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
    /// If the referee kept one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<Transcript>,
}

impl Match {
    /// How one seat fared against another. None if the match is void.
    pub fn compare(&self, seat: usize, other: usize) -> Option<Ordering> {
        let is_blameless = |seat| self.offender != Some(seat as u32);
        match &self.rewards {
            Some(rewards) => rewards[seat].partial_cmp(&rewards[other]),
            None if self.ending == MatchEnd::Void => None,
            None => Some(is_blameless(seat).cmp(&is_blameless(other))),
        }
    }

    /// A seat loses if another fared better, draws if all fared alike, and else wins.
    pub fn outcome(&self, seat: usize) -> Option<Ordering> {
        let against = (0..self.turns.len()).map(|other| self.compare(seat, other));
        let against: Vec<_> = against.collect::<Option<_>>()?;
        against.iter().copied().find(|it| it.is_lt()).or(against.into_iter().max())
    }

    /// Equal for matches that repeat each other.
    pub fn fingerprint(&self) -> Fingerprint {
        let of_turns = self.fingerprint.or(self.transcript.as_ref().map(Transcript::fingerprint));
        of_turns.unwrap_or_default().with_rewards(self.rewards.as_deref())
    }
}

/// A match's [`Termination`](crate::Termination), without its details.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum MatchEnd {
    /// The game ended it, and gave the rewards.
    Finished,
    /// The steps ran out. A lone player gets the lowest reward, and several draw.
    Capped,
    /// The offender gets the lowest reward, and any others the highest.
    IllegalAction,
    /// The offender gave no action, with the same result.
    Fault,
    /// The game itself failed.
    Void,
}

/// What each player saw and did. Its texts come from guests: escape them before showing them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Transcript(pub Vec<Frame>);

/// One turn, or the position at the end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// Whose view this is.
    pub seat: u32,
    /// The bytes of UTF-8 that the observation starts with from this seat's previous one.
    /// Many games repeat their whole history at each turn.
    pub shared: usize,
    /// The rest of it, cut to 256 KiB. None once a match has 16 MiB of them.
    pub rest: Option<String>,
    /// None at the end, and where the player failed.
    pub action: Option<String>,
}

impl Transcript {
    /// Each frame's whole observation.
    pub fn observations(&self) -> impl Iterator<Item = Option<String>> {
        let mut latest = std::collections::HashMap::<u32, String>::new();
        self.0.iter().map(move |frame| {
            let text = latest.entry(frame.seat).or_default();
            *text = [text.get(..frame.shared)?, frame.rest.as_ref()?].concat();
            Some(text.clone())
        })
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        let mut fingerprint = Fingerprint::default();
        for (frame, observation) in self.0.iter().zip(self.observations()) {
            if frame.action.is_some() {
                fingerprint.add_observation(&observation.unwrap_or_default());
            }
        }
        fingerprint
    }
}

/// Makes a [`Transcript`], turn by turn.
pub struct TranscriptWriter {
    /// The turns so far.
    pub transcript: Transcript,
    /// Each seat's last observation, as far as it can be put together again.
    latest: Vec<String>,
    bytes: usize,
}

impl TranscriptWriter {
    /// For a game with so many seats.
    pub fn new(seats: usize) -> Self {
        Self { transcript: Transcript::default(), latest: vec![String::new(); seats], bytes: 0 }
    }

    /// Adds a [`Frame`].
    pub fn write(&mut self, seat: u32, observation: &str, action: Option<&str>) {
        let latest = &mut self.latest[seat as usize];
        let alike = latest.bytes().zip(observation.bytes()).take_while(|(a, b)| a == b).count();
        let shared = observation.floor_char_boundary(alike);
        let rest = clip(&observation[shared..], MAX_OBSERVATION_BYTES);
        latest.replace_range(shared.., &rest);
        self.bytes += rest.len();
        let rest = (self.bytes <= MAX_TRANSCRIPT_BYTES).then(|| rest.into());
        let action = action.map(|action| clip(action, MAX_ACTION_BYTES).into());
        self.transcript.0.push(Frame { seat, shared, rest, action });
    }
}

#[cfg(test)]
mod tests {
    use super::TranscriptWriter;

    #[test]
    fn observations_are_kept_as_changes_and_come_back_whole() {
        let seen = [(0, "rules é"), (1, "other"), (0, "rules è, more"), (0, "rules"), (1, "")];
        let mut writer = TranscriptWriter::new(2);
        seen.iter().for_each(|(seat, observation)| writer.write(*seat, observation, None));
        assert_eq!(writer.transcript.0[2].rest.as_deref(), Some("è, more"));
        assert!(writer.transcript.observations().eq(seen.map(|(_, it)| Some(it.to_owned()))));
    }
}

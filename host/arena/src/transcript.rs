//! A match move by move. Runs store these types as JSON.

use roundpen_sandbox::clip;
use serde::{Deserialize, Serialize};

use crate::Fingerprint;
use crate::location::{MAX_ACTION_BYTES, MAX_OBSERVATION_BYTES};

const MAX_TRANSCRIPT_BYTES: usize = 16 << 20;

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

pub(crate) struct TranscriptWriter {
    pub transcript: Transcript,
    /// Each seat's last observation, as far as it can be put together again.
    latest: Vec<String>,
    bytes: usize,
}

impl TranscriptWriter {
    pub fn new(seats: usize) -> Self {
        Self { transcript: Transcript::default(), latest: vec![String::new(); seats], bytes: 0 }
    }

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

//! The secret behind the seeds that no candidate may foresee.

use std::path::Path;

use roundpen_model::{Model, ModelSpec};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::cannot;
use crate::{Record, Run, StoreError, export};

/// A run's key. It is exported for replays, and must reach no prompt. Matches draw no seeds from
/// it, but have one unless they are seeded as release 0.1.0 seeded them.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeedKey(String);

impl Record for SeedKey {
    const KIND: &'static str = "seed-key";
}

impl SeedKey {
    /// Whether the run or the export at this path has one.
    pub fn is_in(recording: &Path) -> Result<bool, StoreError> {
        Ok(export::read(recording)?.iter().any(|line| line.seed_key.is_some()))
    }

    /// A number that tells nothing of the key, or of the number for another purpose.
    pub fn number(&self, purpose: &str) -> u64 {
        let digest = Sha256::digest(format!("{}/{purpose}", self.0));
        u64::from_le_bytes(digest[..8].try_into().expect("a digest is longer"))
    }
}

impl Run {
    /// Whether it holds work that was done without a key.
    pub fn is_keyless(&self) -> Result<bool, StoreError> {
        let sql = "SELECT EXISTS (SELECT 1 FROM calls) OR EXISTS (SELECT 1 FROM records)";
        let has_work = self.with(|database| database.query_row(sql, (), |row| row.get(0)))?;
        Ok(has_work && self.get::<SeedKey>("", 0)?.is_none())
    }

    /// The run's key. At first that is the key of what the model replays, or else a random one.
    pub fn seed_key(&self, model: Option<&Model>) -> Result<SeedKey, StoreError> {
        if let Some(key) = self.get("", 0)? {
            return Ok(key);
        }
        let key = match model.and_then(|it| it.name().parse().ok()) {
            Some(ModelSpec::Replay(path)) => {
                let lines = export::read(&path)?;
                // Replies cannot know their own hash, so a recording without a key is its own.
                let mut replies = Sha256::new();
                lines.iter().for_each(|line| replies.update(&line.call.reply.text));
                let recorded = lines.into_iter().find_map(|line| line.seed_key);
                recorded.unwrap_or_else(|| SeedKey(hex::encode(replies.finalize())))
            }
            _ => {
                let mut bytes = [0; 32];
                getrandom::fill(&mut bytes).map_err(cannot("make a key for", self.folder()))?;
                SeedKey(hex::encode(bytes))
            }
        };
        self.put("", 0, &key)?;
        Ok(key)
    }
}

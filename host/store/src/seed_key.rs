//! The secret behind the seeds that no candidate may foresee.

use roundpen_model::{Model, ModelSpec};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::cannot;
use crate::{Record, Run, StoreError, export};

/// A run's key. It is exported for replays, and must reach no prompt.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeedKey(String);

impl Record for SeedKey {
    const KIND: &'static str = "seed-key";
}

impl SeedKey {
    /// A number that tells nothing of the key, or of the number for another purpose.
    pub fn number(&self, purpose: &str) -> u64 {
        let digest = Sha256::digest(format!("{}/{purpose}", self.0));
        u64::from_le_bytes(digest[..8].try_into().expect("a digest is longer"))
    }
}

impl Run {
    /// The run's key. At first that is the key of what the model replays, or else a random one.
    pub fn seed_key(&self, model: &Model) -> Result<SeedKey, StoreError> {
        if let Some(key) = self.get("", 0)? {
            return Ok(key);
        }
        let key = match model.name().parse() {
            Ok(ModelSpec::Replay(path)) => {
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

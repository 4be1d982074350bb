//! The secret behind the seeds that no candidate may foresee.

use roundpen_model::Model;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::cannot;
use crate::{Run, StoreError, records};

/// A run's key. It is exported for replays, and must reach no prompt. Matches draw no seeds from
/// it: in a run of matches, a missing key marks the seeding of release 0.1.0.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeedKey(pub(crate) String);

records!(SeedKey = "seed-key");

impl SeedKey {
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
        let key = match model.and_then(Model::replayed_key) {
            Some(replayed) => SeedKey(replayed.key.clone()),
            None => {
                let mut bytes = [0; 32];
                getrandom::fill(&mut bytes).map_err(cannot("make a key for", self.folder()))?;
                SeedKey(hex::encode(bytes))
            }
        };
        self.put("", 0, &key)?;
        Ok(key)
    }
}

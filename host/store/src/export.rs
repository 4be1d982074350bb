//! A run's calls as lines of JSON, with all that a replay needs.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::cannot;
use crate::folder::EXPORT;
use crate::{Call, Run, SeedKey, StoreError};

/// One line of an export.
#[derive(Serialize, Deserialize)]
pub struct Exported {
    #[serde(flatten)]
    pub(crate) call: Call,
    /// On the first line, if the run has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) seed_key: Option<SeedKey>,
}

impl Run {
    /// Every call, in order of arrival.
    pub fn export(&self) -> Result<Vec<Exported>, StoreError> {
        let mut key = self.get("", 0)?;
        Ok(self.calls()?.into_iter().map(|call| Exported { call, seed_key: key.take() }).collect())
    }
}

/// Takes a run, an export, or a folder that holds one.
pub(crate) fn read(path: &Path) -> Result<Vec<Exported>, StoreError> {
    let file = match path.join(EXPORT) {
        _ if path.is_file() => path.to_owned(),
        export if export.is_file() && !Run::is_in(path) => export,
        _ => return Run::read(path)?.export(),
    };
    let bytes = fs::read(&file).map_err(cannot("read", &file))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let lines = serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>();
    lines.map_err(cannot("read calls from", &file))
}

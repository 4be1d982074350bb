//! The API keys that earlier releases stored, in the names of models and in their options.

use std::fs;

use roundpen_model::Secrets;
use rusqlite::Connection;
use serde_json::Value;

use crate::database::Json;
use crate::error::cannot;
use crate::{Run, StoreError, settings};

/// The tables and columns with JSON that may quote a model's name or its key.
const JSON_COLUMNS: [(&str, &str); 3] =
    [("calls", "request"), ("calls", "reply"), ("records", "body")];
/// The folder with an agent's trajectories, which name their model.
const TRAJECTORIES: &str = "trajectories";

/// What is to change in a run that holds keys.
struct Redaction {
    secrets: Secrets,
    settings: Value,
    /// Each name as it is stored, and as it is to be.
    models: Vec<(String, String)>,
}

impl Run {
    /// Hides the keys from this reader, and leaves the file as it is. SQLite looks among temporary
    /// tables first, so every query goes to a cleaned copy in memory.
    pub(crate) fn mask_keys(&self) -> Result<(), StoreError> {
        let Some(redaction) = self.redaction()? else { return Ok(()) };
        self.with(|database| {
            database.pragma_update(None, "temp_store", "MEMORY")?;
            let copy = database.transaction()?;
            copy.execute_batch(&include_str!("schema.sql").replace("CREATE", "CREATE TEMP"))?;
            for table in ["run", "calls", "records"] {
                copy.execute(&format!("INSERT INTO temp.{table} SELECT * FROM main.{table}"), ())?;
            }
            redaction.apply(&copy)?;
            copy.commit()
        })
    }

    /// Removes the keys from every byte of the run. The database is last, since it alone says what
    /// they are, and a kill in between must not lose that.
    pub(crate) fn erase_keys(&self) -> Result<(), StoreError> {
        let Some(redaction) = self.redaction()? else { return Ok(()) };
        self.erase_from_trajectories(&redaction.secrets)?;
        self.with(|database| {
            let transaction = database.transaction()?;
            redaction.apply(&transaction)?;
            transaction.commit()?;
            // Free pages and the log still hold the old text.
            database.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        })
    }

    fn erase_from_trajectories(&self, secrets: &Secrets) -> Result<(), StoreError> {
        let entries = walkdir::WalkDir::new(self.folder().join(TRAJECTORIES)).into_iter().flatten();
        for file in entries.filter(|it| it.file_type().is_file()).map(|it| it.into_path()) {
            let bytes = fs::read(&file).map_err(cannot("read", &file))?;
            let json = serde_json::from_slice(&bytes).ok();
            if let Some(json) = json.and_then(|json| scrubbed(secrets, &json)) {
                let name = file.strip_prefix(self.folder()).expect("it was found there");
                self.write_file(name, &format!("{json:#}"))?;
            }
        }
        Ok(())
    }

    fn redaction(&self) -> Result<Option<Redaction>, StoreError> {
        let (mut secrets, (_, stored)) = (Secrets::default(), self.origin()?);
        let mut settings = stored.clone();
        settings::hide_keys(&mut settings, &mut secrets);
        let programs = self.models()?.into_iter().filter(|name| name.starts_with("cmd:"));
        let renamed = programs.map(|name| (name.clone(), secrets.hide_in_command(&name)));
        let models: Vec<_> = renamed.filter(|(stored, shown)| stored != shown).collect();
        let holds_keys = settings != stored || !models.is_empty();
        Ok(holds_keys.then_some(Redaction { secrets, settings, models }))
    }
}

impl Redaction {
    fn apply(&self, database: &Connection) -> rusqlite::Result<()> {
        database.execute("UPDATE run SET settings = ?", [Json(&self.settings)])?;
        for (stored, shown) in &self.models {
            database.execute("UPDATE calls SET model = ? WHERE model = ?", [shown, stored])?;
        }
        for (table, column) in JSON_COLUMNS {
            let mut read = database.prepare(&format!("SELECT rowid, {column} FROM {table}"))?;
            let mut write =
                database.prepare(&format!("UPDATE {table} SET {column} = ? WHERE rowid = ?"))?;
            for row in read.query_map((), |row| row.try_into())? {
                let (id, Json(json)): (i64, _) = row?;
                if let Some(json) = scrubbed(&self.secrets, &json) {
                    write.execute((Json(json), id))?;
                }
            }
        }
        Ok(())
    }
}

/// None if it holds no key.
fn scrubbed(secrets: &Secrets, json: &Value) -> Option<Value> {
    let mut clean = json.clone();
    secrets.scrub_value(&mut clean);
    (clean != *json).then_some(clean)
}

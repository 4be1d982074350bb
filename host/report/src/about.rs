//! A run's command, models and settings, which every overview shows.

use roundpen_model::Usage;
use serde::Serialize;
use serde_json::Value;

use crate::page::{Block, Cell};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct About {
    pub command: String,
    pub models: Vec<String>,
    pub usage: Usage,
    pub settings: Value,
}

impl About {
    pub fn model_names(&self) -> String {
        self.models.join(", ")
    }

    pub fn block(&self) -> Block {
        let mut facts = vec![("Command".into(), format!("roundpen {}", self.command).into())];
        facts.extend(self.models.iter().map(|model| ("Model".into(), model.into())));
        flatten("", &self.settings, &mut facts);
        Block::folded("Settings", [Block::Facts { facts }])
    }
}

fn flatten(name: &str, value: &Value, facts: &mut Vec<(String, Cell)>) {
    match value {
        Value::Null => {}
        Value::Array(items) if items.is_empty() => {}
        Value::Object(fields) => {
            for (key, value) in fields {
                flatten(format!("{name} {key}").trim_start(), value, facts);
            }
        }
        Value::String(text) => facts.push((name.into(), text.into())),
        other => facts.push((name.into(), other.to_string().into())),
    }
}

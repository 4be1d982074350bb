//! A harness as the loop knows it: its source, and the value of each surface.

use roundpen_edit::Outline;
use roundpen_hooks::{AgentHarness, Hook};
use roundpen_runtime::{Compiler, Error, Fault, HostError, Language, Limits, Source};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// The tenth surface. Its two hooks share their state, so they count as one.
pub(crate) const MIDDLEWARE: &str = "middleware";

#[derive(Clone)]
pub(crate) struct Version {
    /// The id of the candidate that it came from.
    pub id: String,
    pub source: String,
    pub harness: AgentHarness,
    values: Vec<(&'static str, Value)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    pub compiler: &'a Compiler,
    pub language: Language,
    pub limits: Limits,
}

impl Loader<'_> {
    pub fn load(&self, id: &str, source: &str) -> Result<Result<Version, Fault>, HostError> {
        let file = Source::new(file_name(self.language), self.language, source);
        let harness = match AgentHarness::load(self.compiler, &file, self.limits) {
            Ok(harness) => harness,
            Err(Error::Guest(fault)) => return Ok(Err(fault)),
            Err(Error::Host(error)) => return Err(error),
        };
        let mut values = harness.surfaces().values();
        values.push((MIDDLEWARE, self.middleware(&harness.middleware(), source)));
        Ok(Ok(Version { id: id.into(), source: source.into(), harness, values }))
    }

    /// Middleware has no one value, so its code stands for it.
    fn middleware(&self, hooks: &[&str], source: &str) -> Value {
        let outline = Outline::of(source, self.language);
        match hooks {
            [] => Value::Null,
            _ if hooks.iter().any(|hook| outline.find(hook).is_none()) => source.into(),
            _ => outline.code_behind(&Hook::MIDDLEWARE.map(|it| it.name)).into(),
        }
    }
}

impl Version {
    pub fn value(&self, surface: &str) -> &Value {
        &self.values.iter().find(|(name, _)| *name == surface).expect("it is a surface").1
    }

    /// The surfaces on which the two differ at all.
    pub fn differences(&self, other: &Self) -> Vec<&'static str> {
        let differs = |(name, value): &&(&str, Value)| other.value(name) != value;
        self.values.iter().filter(differs).map(|(name, _)| *name).collect()
    }

    /// Equal for harnesses under which an agent gets the same words.
    pub fn fingerprint(&self) -> String {
        digest(&self.values.iter().map(|(name, _)| self.fingerprint_of(name)).collect::<String>())
    }

    /// Equal for harnesses whose `surface` gives an agent the same words.
    pub fn fingerprint_of(&self, surface: &str) -> String {
        let effect = match self.value(surface) {
            code if surface == MIDDLEWARE => code.clone(),
            policy if policy["enabled"] == false => Value::Null,
            value => without_spacing(value),
        };
        digest(&json!([surface, effect]).to_string())
    }
}

pub(crate) fn file_name(language: Language) -> String {
    format!("harness.{}", language.extension())
}

fn without_spacing(value: &Value) -> Value {
    match value {
        Value::String(text) => text.split_whitespace().collect(),
        Value::Array(items) => items.iter().map(without_spacing).collect(),
        Value::Object(fields) => fields.values().map(without_spacing).collect(),
        other => other.clone(),
    }
}

pub(crate) fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..16])
}

//! A harness as the loop knows it: its source, and the value of each surface.

use roundpen_edit::Outline;
use roundpen_hooks::{AgentHarness, Commands, Hook};
use roundpen_runtime::{Compiler, Error, Language, Source};
use serde_json::{Value, json};

use crate::config::{EvolveConfig, digest};

/// The tenth surface. Its two hooks share their state, so they count as one.
pub(crate) const MIDDLEWARE: &str = "middleware";
pub(crate) const STARTUP: &str = Hook::STARTUP_COMMANDS.name;
/// A harness's own tools, with the code that carries them out.
pub(crate) const TOOLS: &str = "tools";

#[derive(Clone)]
pub(crate) struct Version {
    /// The id of the candidate that it came from.
    pub id: String,
    pub source: String,
    pub harness: AgentHarness,
    values: Vec<(&'static str, Value)>,
}

impl Version {
    pub fn load(
        compiler: &Compiler,
        config: &EvolveConfig,
        id: &str,
        source: &str,
    ) -> Result<Self, Error> {
        let file = Source::new(file_name(config.language), config.language, source);
        let harness = AgentHarness::load(compiler, &file, config.limits)?;
        let outline = Outline::of(source, config.language);
        // A hook that takes arguments has no one value, so its code stands for it.
        let code = |hooks: [Hook; 2]| {
            let (names, mut defined) = (hooks.map(|it| it.name), harness.hooks());
            defined.retain(|name| names.contains(name));
            match &defined[..] {
                [] => Value::Null,
                hooks if hooks.iter().any(|hook| outline.find(hook).is_none()) => source.into(),
                _ => outline.code_behind(&names).into(),
            }
        };
        let Commands { startup, tools } = harness.commands();
        let mut values = harness.surfaces().values();
        values.extend([
            (MIDDLEWARE, code(Hook::MIDDLEWARE)),
            (STARTUP, json!((!startup.is_empty()).then_some(startup))),
            (TOOLS, json!((!tools.is_empty()).then(|| (tools, code(Hook::TOOL_CODE))))),
        ]);
        Ok(Self { id: id.into(), source: source.into(), harness, values })
    }

    pub fn value(&self, surface: &str) -> &Value {
        &self.values.iter().find(|(name, _)| *name == surface).expect("it is a surface").1
    }

    /// The surfaces on which the two differ at all.
    pub fn differences(&self, other: &Self) -> Vec<&'static str> {
        let differs = |(name, value): &&(&str, Value)| other.value(name) != value;
        self.values.iter().filter(differs).map(|(name, _)| *name).collect()
    }

    /// Whether the two run the same code of their own during a trial.
    pub fn has_code_of(&self, other: &Self) -> bool {
        [MIDDLEWARE, TOOLS].iter().all(|surface| self.value(surface) == other.value(surface))
    }

    /// Equal for harnesses under which an agent gets the same words.
    pub fn fingerprint(&self) -> String {
        // Runs store fingerprints, so a harness with no commands must keep the one that it has.
        let counts = |(name, value): &&(&str, Value)| !value.is_null() || *name == MIDDLEWARE;
        let surfaces = self.values.iter().filter(counts);
        digest(&surfaces.map(|(name, _)| self.fingerprint_of(name)).collect::<String>())
    }

    /// Equal for harnesses whose `surface` gives an agent the same words.
    pub fn fingerprint_of(&self, surface: &str) -> String {
        let effect = match self.value(surface) {
            code if [MIDDLEWARE, STARTUP, TOOLS].contains(&surface) => code.clone(),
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

//! Fills options from keywords, as clap fills them from flags.

use clap::{Arg, Args, Command};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::Invalid;

/// Options from keywords, each with its value as JSON. A keyword is the name of a field. Defaults
/// and conflicts are read from the field's `#[arg]`, so that they are those of the flag.
pub fn from_keywords<T: Args + DeserializeOwned>(
    keywords: &[(String, String)],
) -> Result<T, Invalid> {
    let mut command = T::augment_args(Command::new("").disable_help_flag(true));
    command.build();
    let mut fields = Map::from_iter(command.get_arguments().filter_map(default_of));
    // `paper=False` is the same as no `--paper`, so it conflicts with nothing.
    let is_given = |arg: &&Arg| {
        keywords.iter().any(|(name, json)| arg.get_id() == name.as_str() && json != "false")
    };
    for (name, json) in keywords {
        let arg = command.get_arguments().find(|arg| arg.get_id() == name.as_str());
        let arg = arg.ok_or_else(|| Invalid(format!("there is no option {name}")))?;
        if let Some(other) = command.get_arg_conflicts_with(arg).into_iter().find(is_given) {
            return Err(Invalid(format!("{name} cannot be used with {}", other.get_id())));
        }
        // serde's errors do not name a field, so each keyword is checked as it is added.
        let flag = arg.get_long().unwrap_or(name);
        let invalid = |why| Invalid(format!("invalid {name} (--{flag}): {why}"));
        fields.insert(name.clone(), serde_json::from_str(json).map_err(invalid)?);
        T::deserialize(&fields).map_err(invalid)?;
    }
    T::deserialize(&fields).map_err(Invalid::new)
}

fn default_of(arg: &Arg) -> Option<(String, Value)> {
    let text = arg.get_default_values().first()?.to_str()?;
    Some((arg.get_id().to_string(), serde_json::from_str(text).unwrap_or_else(|_| text.into())))
}

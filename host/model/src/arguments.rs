//! A tool call's arguments, as models really write them.

use roundpen_runtime::clip;
use serde_json::{Map, Value};

use crate::{Tool, ToolCall};

const QUOTED_BYTES: usize = 200;

/// The arguments of a [`ToolCall`]. Each error is worded for the model.
pub struct Arguments<'a>(&'a Map<String, Value>);

impl<'a> Arguments<'a> {
    /// Checks that the call is of an offered tool, with no argument that the tool would ignore.
    pub(crate) fn of(call: &'a ToolCall, offered: &[Tool]) -> Result<Self, String> {
        let Some(given) = call.arguments.as_object() else {
            let written = call.arguments.as_str().unwrap_or_default();
            let why = serde_json::from_str::<Value>(written).err().map(|it| format!(" ({it})"));
            let (written, why) = (clip(written, QUOTED_BYTES), why.unwrap_or_default());
            return Err(format!("the call's arguments are not a JSON object{why}: {written}"));
        };
        let Some(tool) = offered.iter().find(|tool| tool.name == call.name) else {
            let names = Vec::from_iter(offered.iter().map(|tool| &*tool.name)).join(", ");
            let name = clip(&call.name, QUOTED_BYTES);
            return Err(format!("there is no tool {name:?}, only {names}"));
        };
        let known = tool.parameters["properties"].as_object().cloned().unwrap_or_default();
        if let Some(unknown) = given.keys().find(|key| !known.contains_key(*key)) {
            let names = Vec::from_iter(known.keys().map(String::as_str)).join(", ");
            let (tool, unknown) = (&tool.name, clip(unknown, QUOTED_BYTES));
            return Err(format!("{tool} has no argument {unknown:?}, only {names}"));
        }
        Ok(Self(given))
    }

    /// A string that must be given.
    pub fn text(&self, name: &str) -> Result<&'a str, String> {
        self.optional_text(name)?.ok_or_else(|| format!("the argument {name} is missing"))
    }

    /// A string.
    pub fn optional_text(&self, name: &str) -> Result<Option<&'a str>, String> {
        self.read(name, "a string", Value::as_str)
    }

    /// A list that must be given. An item that is no string stands for its JSON.
    pub fn texts(&self, name: &str) -> Result<Vec<String>, String> {
        let text = |item: &Value| item.as_str().map_or_else(|| item.to_string(), String::from);
        let list = self.read(name, "a list of strings", Value::as_array)?;
        Ok(list
            .ok_or_else(|| format!("the argument {name} is missing"))?
            .iter()
            .map(text)
            .collect())
    }

    /// A whole number, in quotes or not.
    pub fn count(&self, name: &str) -> Result<Option<u32>, String> {
        self.read(name, "a whole number, 0 or more", |value| {
            let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
            (number >= 0.0 && number.fract() == 0.0).then_some(number as u32)
        })
    }

    /// A boolean, in quotes or not. It is false by default.
    pub fn flag(&self, name: &str) -> Result<bool, String> {
        let read = |value: &Value| value.as_bool().or_else(|| value.as_str()?.parse().ok());
        Ok(self.read(name, "true or false", read)?.unwrap_or(false))
    }

    fn read<T>(
        &self,
        name: &str,
        expected: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let value = self.0.get(name).filter(|value| !value.is_null());
        let wrong = || format!("the argument {name} must be {expected}");
        value.map(|value| read(value).ok_or_else(wrong)).transpose()
    }
}

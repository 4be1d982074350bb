//! `roundpen inspect`

use std::path::Path;

use roundpen_api::{Frontend, InspectOptions};
use roundpen_build::Inspection;
use roundpen_report::words::indented;
use serde_json::Value;

use crate::{Status, terminal};

pub fn run(args: &InspectOptions, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    if args.wit {
        terminal::print(args.read_wit()?.trim_end())?;
        return Ok(Status::Held);
    }
    let found = args.run(frontend)?;
    terminal::print_either(args.json, &found, |found| summary(&args.file, found))?;
    Ok(if found.fault.is_some() { Status::FellShort } else { Status::Held })
}

fn summary(file: &Path, found: &Inspection) -> String {
    // The file's own text is shown as JSON, so that it cannot pass for a line of this summary.
    let pretty = |value: Option<Value>| value.map(|it| format!("{it:#}"));
    let rows = [
        ("world", found.world.map(|world| world.to_string())),
        ("functions", Some(found.functions.join(", "))),
        ("exports", Some(found.exports.join("\n"))),
        ("imports", Some(found.imports.join("\n"))),
        ("claims", pretty(found.provenance.clone())),
        ("hooks", pretty(found.hooks.clone().map(Value::Object))),
        ("game", pretty(found.game.clone())),
        ("fault", found.fault.as_ref().map(ToString::to_string)),
    ];
    let mut text = file.display().to_string();
    for (label, value) in rows {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            text += &format!("\n  {label:<10} {}", indented(&value, 13));
        }
    }
    text
}

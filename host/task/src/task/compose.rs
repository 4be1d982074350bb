//! The part of a compose file that applies to one confined container.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

pub const PATH: &str = "environment/docker-compose.yaml";
/// The limit is low, because the parser's time grows with the square of the nesting.
const MAX_BYTES: usize = 16 << 10;

#[derive(Deserialize)]
struct Compose {
    services: BTreeMap<String, Service>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct Service {
    network_mode: Option<String>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

pub fn allows_network(text: &str) -> Result<bool, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("{PATH} is larger than the limit of {} KiB", MAX_BYTES >> 10));
    }
    // The text is parsed as a value first, since only that refuses a duplicate key.
    let compose = serde_yaml_ng::from_str(text).and_then(serde_yaml_ng::from_value);
    let compose: Compose = compose.map_err(|why| format!("{PATH}: {why}"))?;
    let unsupported = |key| Err(format!("{PATH} sets `{key}`, which is not supported"));
    let is_idle = |key: &str| ["version", "name"].contains(&key) || key.starts_with("x-");
    if let Some(key) = compose.others.keys().find(|key| !is_idle(key)) {
        return unsupported(key.clone());
    }
    let mut network = true;
    for (name, service) in compose.services {
        if name != "main" {
            return Err(format!(
                "{PATH} has the service `{name}`; tasks of several containers are not supported"
            ));
        }
        if let Some(key) = service.others.keys().find(|&key| key != "stop_grace_period") {
            return unsupported(key.clone());
        }
        match service.network_mode.as_deref() {
            None => {}
            Some("none") => network = false,
            Some(mode) => return Err(format!("{PATH}: the network `{mode}` is not supported")),
        }
    }
    Ok(network)
}

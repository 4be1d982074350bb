//! The little of a compose file that fits one confined container.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

pub const PATH: &str = "environment/docker-compose.yaml";

#[derive(Deserialize)]
struct Compose {
    services: BTreeMap<String, Service>,
}

#[derive(Deserialize)]
struct Service {
    network_mode: Option<String>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

pub fn allows_network(text: &str) -> Result<bool, String> {
    let compose: Compose = serde_yaml_ng::from_str(text).map_err(|why| format!("{PATH}: {why}"))?;
    let mut network = true;
    for (name, service) in compose.services {
        if name != "main" {
            return Err(format!(
                "{PATH} has the service `{name}`; tasks of several containers are not supported"
            ));
        }
        if let Some(key) = service.others.keys().find(|&key| key != "stop_grace_period") {
            return Err(format!("{PATH} sets `{key}`, which is not supported"));
        }
        match service.network_mode.as_deref() {
            None => {}
            Some("none") => network = false,
            Some(mode) => return Err(format!("{PATH}: the network `{mode}` is not supported")),
        }
    }
    Ok(network)
}

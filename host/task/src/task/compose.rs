//! A compose file that describes the one container `main`, and nothing beyond it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_yaml_ng::Value;

use super::Refusal;
use super::config::{Config, is_image_name};
use super::interpolation::{LOG_FOLDERS, OWN_IMAGE, Scope};

pub const FILE_NAME: &str = "docker-compose.yaml";
/// The limit is low, because the parser's time grows with the square of the nesting.
const MAX_BYTES: usize = 16 << 10;
/// Keys of a service that change nothing for the commands in it.
const IDLE_KEYS: [&str; 7] =
    ["container_name", "expose", "labels", "pull_policy", "stdin_open", "stop_grace_period", "tty"];
const IDLE_COMMANDS: [&str; 2] = ["sleep infinity", "tail -f /dev/null"];

type Table = BTreeMap<String, Value>;

pub struct Compose {
    pub text: String,
    path: String,
    main: Table,
}

#[derive(Deserialize)]
struct File {
    services: BTreeMap<String, Option<Table>>,
    #[serde(flatten)]
    others: Table,
}

impl Compose {
    pub fn parse(path: String, text: String) -> Result<Self, Refusal> {
        if text.len() > MAX_BYTES {
            let most = MAX_BYTES >> 10;
            return Err(Refusal::unsupported(format!("{path} over the limit of {most} KiB")));
        }
        // The text is parsed as a value first, since only that refuses a duplicate key.
        let file = serde_yaml_ng::from_str(&text).and_then(|mut value: Value| {
            value.apply_merge()?;
            serde_yaml_ng::from_value(value)
        });
        let File { mut services, others } = file.map_err(|why| format!("{path}: {why}"))?;
        let main = services.remove("main").flatten().unwrap_or_default();
        if !services.is_empty() {
            let names = Vec::from_iter(services.into_keys()).join(", ");
            return Err(Refusal::unsupported(format!("several services (main, {names})")));
        }
        let compose = Self { text, path, main };
        let is_idle = |key: &str| ["version", "name"].contains(&key) || key.starts_with("x-");
        compose.refuse(others.keys().filter(|key| !is_idle(key)))?;
        Ok(compose)
    }

    /// Lays `main` over the settings of task.toml.
    pub fn apply(&self, config: &mut Config, has_dockerfile: bool) -> Result<(), Refusal> {
        let is_built =
            has_dockerfile && (config.image.is_none() || self.main.contains_key("build"));
        let mut overlay = Overlay { scope: Scope::of(config), config, is_built };
        let unknown = self.main.iter().filter(|(key, value)| overlay.set(key, value).is_none());
        self.refuse(unknown.map(|(key, _)| key))
    }

    fn refuse<'a>(&self, keys: impl Iterator<Item = &'a String>) -> Result<(), Refusal> {
        match Vec::from_iter(keys.map(|key| format!("`{key}`"))).join(", ") {
            keys if keys.is_empty() => Ok(()),
            keys => Err(Refusal::unsupported(format!("its own {keys} in {}", self.path))),
        }
    }
}

/// Each method gives None for a value that only Compose can honour.
struct Overlay<'a> {
    config: &'a mut Config,
    scope: Scope,
    /// Compose builds `main`, so `image` only names the result.
    is_built: bool,
}

impl Overlay<'_> {
    fn set(&mut self, key: &str, value: &Value) -> Option<()> {
        match key {
            _ if value.is_null() || IDLE_KEYS.contains(&key) || key.starts_with("x-") => {}
            "build" => self.build(value)?,
            "command" => self.command(value)?,
            "cpus" | "mem_limit" => self.limit(key, value)?,
            "deploy" => self.deploy(value)?,
            "environment" => self.environment(value)?,
            "image" => self.image(self.text(value)?)?,
            "network_mode" => match &*self.text(value)? {
                "none" => self.config.network = false,
                mode => require(["bridge", "default"].contains(&mode))?,
            },
            "volumes" => value.as_sequence()?.iter().try_for_each(|it| self.log_mount(it))?,
            "working_dir" => {
                let folder = self.text(value).filter(|it| it.starts_with('/'))?;
                self.config.workdir.get_or_insert(folder);
            }
            _ => return None,
        }
        Some(())
    }

    fn build(&self, value: &Value) -> Option<()> {
        let is = |value, wanted: &[&str]| require(wanted.contains(&&*self.text(value)?));
        let Some(table) = value.as_mapping() else { return is(value, &[".", "./"]) };
        table.iter().try_for_each(|(key, value)| match key.as_str()? {
            "context" => is(value, &[".", "./"]),
            "dockerfile" => is(value, &["Dockerfile", "./Dockerfile"]),
            _ => None,
        })
    }

    fn image(&mut self, name: String) -> Option<()> {
        if self.is_built {
            self.config.image.take_if(|prebuilt| *prebuilt != name);
        } else if name != OWN_IMAGE {
            require(is_image_name(&name))?;
            self.config.image = Some(name);
        }
        Some(())
    }

    fn command(&self, value: &Value) -> Option<()> {
        let words = match value.as_sequence() {
            Some(words) => words.iter().map(|word| self.text(word)).collect::<Option<Vec<_>>>(),
            None => shlex::split(&self.text(value)?),
        };
        let line = words?.join(" ");
        let line = line.trim_start_matches("/bin/");
        let inner = line.strip_prefix("sh -c ").or(line.strip_prefix("bash -c "));
        require(IDLE_COMMANDS.contains(&inner.unwrap_or(line)))
    }

    fn deploy(&mut self, value: &Value) -> Option<()> {
        let resources =
            value.get("resources").filter(|_| keys(value) == Some(vec!["resources"]))?;
        for kind in keys(resources)? {
            for key in keys(&resources[kind])? {
                match kind {
                    "limits" => self.limit(key, &resources[kind][key])?,
                    _ => require(kind == "reservations" && ["cpus", "memory"].contains(&key))?,
                }
            }
        }
        Some(())
    }

    fn limit(&mut self, key: &str, value: &Value) -> Option<()> {
        let amount = self.text(value)?;
        match key {
            "cpus" | "memory" | "mem_limit" if ["", "0"].contains(&&*amount) => {}
            "cpus" => {
                let cpus = amount.parse().ok().filter(|it: &f64| it.is_finite() && *it > 0.0);
                self.config.cpus = Some(cpus?);
            }
            "memory" | "mem_limit" => self.config.memory_mb = Some(megabytes(&amount)?),
            _ => return None,
        }
        Some(())
    }

    fn environment(&mut self, value: &Value) -> Option<()> {
        let entry = |(name, value): (&Value, &Value)| match value {
            Value::Null => scalar(name),
            value => Some(format!("{}={}", scalar(name)?, scalar(value)?)),
        };
        let entries: Option<Vec<_>> = match value.as_sequence() {
            Some(entries) => entries.iter().map(scalar).collect(),
            None => value.as_mapping()?.iter().map(entry).collect(),
        };
        let mut variables = BTreeMap::new();
        for entry in entries? {
            // A bare name asks for the host's variable.
            let (name, pieces) = match entry.split_once('=') {
                Some((name, value)) => (name, self.scope.pieces(value)?),
                None => (&*entry, self.scope.pieces(&format!("${{{entry}}}"))?),
            };
            require(!name.is_empty())?;
            variables.insert(name.to_owned(), pieces);
        }
        // Those of task.toml win, as under Harbor.
        variables.append(&mut self.config.variables.0);
        self.config.variables.0 = variables;
        Some(())
    }

    /// Every environment has the log folders, so mounting one changes nothing.
    fn log_mount(&self, value: &Value) -> Option<()> {
        let mount = match value.as_mapping() {
            Some(it) => {
                format!("{}:{}", self.text(it.get("source")?)?, self.text(it.get("target")?)?)
            }
            None => self.text(value)?,
        };
        let (_, target) = mount.trim_end_matches(":rw").split_once(':')?;
        let is_log_folder = LOG_FOLDERS.iter().any(|(_, folder)| *folder == target);
        require(is_log_folder)
    }

    fn text(&self, value: &Value) -> Option<String> {
        self.scope.text(&scalar(value)?)
    }
}

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

fn keys(table: &Value) -> Option<Vec<&str>> {
    table.as_mapping()?.keys().map(Value::as_str).collect()
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(truth) => Some(truth.to_string()),
        _ => None,
    }
}

/// Compose's sizes are bytes, or have a unit with or without `b`.
fn megabytes(size: &str) -> Option<u64> {
    let size = size.to_uppercase();
    let size = size.trim_end_matches("IB").trim_end_matches('B');
    let of_bytes = || u32::try_from(size.parse::<u64>().ok()? >> 20).ok();
    super::numbers::megabytes(size).or_else(of_bytes).filter(|it| *it > 0).map(u64::from)
}

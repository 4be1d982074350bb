//! task.toml, with Harbor's defaults. As in Harbor, unknown keys are passed over.

use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::numbers::{Amount, Count, Seconds};
use super::variables::Variables;

const TEN_MINUTES: Seconds = Seconds::of::<600>();
const HOUR: Seconds = Seconds::of::<3600>();

pub struct Config {
    pub image: Option<String>,
    /// The host's programs that can stand in for the image, if the task says so.
    pub programs: Option<Vec<String>>,
    pub build_timeout: Duration,
    pub cpus: Option<f64>,
    pub memory_mb: Option<u64>,
    pub storage_mb: Option<u64>,
    pub network: bool,
    pub workdir: Option<String>,
    pub variables: Variables,
    pub healthcheck: Option<Healthcheck>,
    pub agent: Phase,
    pub verifier: Phase,
    pub solution_variables: Variables,
}

pub struct Phase {
    pub timeout: Duration,
    pub user: Option<String>,
    pub variables: Variables,
}

#[derive(Deserialize)]
pub struct Healthcheck {
    pub command: String,
    #[serde(default = "Seconds::of::<5>")]
    pub interval_sec: Seconds,
    #[serde(default = "Seconds::of::<30>")]
    pub timeout_sec: Seconds,
    #[serde(default = "Seconds::of::<0>")]
    pub start_period_sec: Seconds,
    #[serde(default = "Seconds::of::<5>")]
    pub start_interval_sec: Seconds,
    pub retries: Option<Count>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    metadata: Metadata,
    environment: EnvironmentTable,
    agent: PhaseTable,
    verifier: PhaseTable,
    solution: PhaseTable,
    steps: Vec<IgnoredAny>,
}

#[derive(Default, Deserialize)]
struct Metadata {
    roundpen: Option<OwnTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OwnTable {
    programs: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct EnvironmentTable {
    docker_image: Option<String>,
    build_timeout_sec: Option<Seconds>,
    cpus: Option<Amount>,
    memory_mb: Option<Count>,
    storage_mb: Option<Count>,
    network_mode: Option<Network>,
    workdir: Option<String>,
    env: Variables,
    healthcheck: Option<Healthcheck>,
    // Terminal-Bench 2.0's spellings.
    memory: Option<String>,
    storage: Option<String>,
    allow_internet: Option<bool>,
    // Read only to be refused.
    os: Option<String>,
    gpus: Count,
    allowed_hosts: Vec<IgnoredAny>,
    tpu: Option<IgnoredAny>,
    mcp_servers: Vec<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PhaseTable {
    timeout_sec: Option<Seconds>,
    user: Option<User>,
    env: Variables,
    network_mode: Option<Network>,
    environment_mode: Option<String>,
    environment: Option<IgnoredAny>,
    collect: Vec<IgnoredAny>,
    allowed_hosts: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum User {
    Name(String),
    Id(u32),
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Network {
    Public,
    #[serde(rename = "no-network")]
    Off,
    Allowlist,
}

impl Config {
    pub fn parse(text: &str) -> Result<Self, String> {
        let file: File = toml::from_str(text).map_err(|why| why.to_string())?;
        if let Some(what) = file.unsupported() {
            return Err(format!("tasks with {what} are not supported"));
        }
        let network = file.network() == Network::Public;
        let table = file.environment;
        let image = table.docker_image.filter(|image| !image.is_empty());
        if image.as_ref().is_some_and(|it| !it.starts_with(|c: char| c.is_ascii_alphanumeric())) {
            return Err("docker_image is not the name of an image".into());
        }
        if table.workdir.as_ref().is_some_and(|path| !path.starts_with('/')) {
            return Err("workdir must be an absolute path".into());
        }
        Ok(Self {
            image,
            programs: file.metadata.roundpen.map(|own| own.programs),
            build_timeout: table.build_timeout_sec.unwrap_or(TEN_MINUTES).0,
            cpus: table.cpus.map(|it| it.0),
            memory_mb: megabytes("memory", table.memory_mb, table.memory)?,
            storage_mb: megabytes("storage", table.storage_mb, table.storage)?,
            network,
            workdir: table.workdir,
            variables: table.env,
            healthcheck: table.healthcheck,
            agent: Phase { variables: Variables::default(), ..file.agent.into_phase(HOUR) },
            verifier: file.verifier.into_phase(TEN_MINUTES),
            solution_variables: file.solution.env,
        })
    }
}

impl File {
    fn network(&self) -> Network {
        let older = self.environment.allow_internet == Some(false);
        let older = if older { Network::Off } else { Network::Public };
        self.environment.network_mode.unwrap_or(older)
    }

    fn unsupported(&self) -> Option<&'static str> {
        let Self { environment, agent, verifier, .. } = self;
        let differs =
            |phase: &PhaseTable| phase.network_mode.is_some_and(|it| it != self.network());
        let is_separate = verifier.environment_mode.as_ref().is_some_and(|mode| mode != "shared");
        let is_linux = environment.os.as_ref().is_none_or(|os| os.eq_ignore_ascii_case("linux"));
        let hosts = [&environment.allowed_hosts, &agent.allowed_hosts, &verifier.allowed_hosts];
        let lists_hosts = hosts.iter().any(|hosts| !hosts.is_empty());
        let needs = [
            (environment.gpus.0 > 0 || environment.tpu.is_some(), "a GPU or TPU"),
            (!is_linux, "a system other than Linux"),
            (!environment.mcp_servers.is_empty(), "MCP servers"),
            (!self.steps.is_empty(), "several steps"),
            (is_separate || verifier.environment.is_some(), "a separate verifier environment"),
            (!verifier.collect.is_empty(), "collect hooks"),
            (self.network() == Network::Allowlist || lists_hosts, "a network allowlist"),
            (differs(agent) || differs(verifier), "a network that changes between phases"),
        ];
        needs.into_iter().find_map(|(needed, what)| needed.then_some(what))
    }
}

impl PhaseTable {
    fn into_phase(self, usual: Seconds) -> Phase {
        let user = self.user.map(|user| match user {
            User::Name(name) => name,
            User::Id(id) => id.to_string(),
        });
        Phase { timeout: self.timeout_sec.unwrap_or(usual).0, user, variables: self.env }
    }
}

/// Whether `USER` or `USER:GROUP` means root.
pub fn is_root(user: &str) -> bool {
    user.split(':').all(|part| ["", "0", "root"].contains(&part))
}

/// A size, given as `KEY_mb = 2048` or as `KEY = "2G"`.
fn megabytes(key: &str, new: Option<Count>, old: Option<String>) -> Result<Option<u64>, String> {
    let parse = |text: String| {
        let upper = text.trim().to_uppercase();
        let units = [('G', 1024.0), ('M', 1.0), ('K', 1.0 / 1024.0)];
        let size = units.iter().find_map(|&(unit, factor)| {
            Some((upper.strip_suffix(unit)?.trim().parse::<f64>().ok()? * factor) as u32)
        });
        size.ok_or(format!("{key} = {text:?} is not a size like \"2G\" or \"512M\""))
    };
    match (new.map(|it| it.0), old.map(parse).transpose()?) {
        (Some(new), Some(old)) if new != old => Err(format!("{key} and {key}_mb disagree")),
        (Some(0), _) | (_, Some(0)) => Err(format!("{key} must be 1 MB or more")),
        (new, old) => Ok(new.or(old).map(u64::from)),
    }
}

//! task.toml, with Harbor's defaults. As in Harbor, unknown keys are passed over.

use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::variables::Variables;

const TEN_MINUTES: f64 = 600.0;
const HOUR: f64 = 3600.0;
const YEAR: f64 = 365.0 * 24.0 * HOUR;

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
    pub retries: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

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
    cpus: Option<f64>,
    memory_mb: Option<u32>,
    storage_mb: Option<u32>,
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
    gpus: u32,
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
        if table.cpus.is_some_and(|cpus| !cpus.is_finite() || cpus <= 0.0) {
            return Err("cpus must be above 0".into());
        }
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
            build_timeout: Seconds::or(table.build_timeout_sec, TEN_MINUTES),
            cpus: table.cpus,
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
        let needs = [
            (environment.gpus > 0 || environment.tpu.is_some(), "a GPU or TPU"),
            (!is_linux, "a system other than Linux"),
            (!environment.mcp_servers.is_empty(), "MCP servers"),
            (!self.steps.is_empty(), "several steps"),
            (is_separate || verifier.environment.is_some(), "a separate verifier environment"),
            (!verifier.collect.is_empty(), "collect hooks"),
            (self.network() == Network::Allowlist, "a network allowlist"),
            (differs(agent) || differs(verifier), "a network that changes between phases"),
        ];
        needs.into_iter().find_map(|(needed, what)| needed.then_some(what))
    }
}

impl PhaseTable {
    fn into_phase(self, default_seconds: f64) -> Phase {
        let user = self.user.map(|user| match user {
            User::Name(name) => name,
            User::Id(id) => id.to_string(),
        });
        Phase { timeout: Seconds::or(self.timeout_sec, default_seconds), user, variables: self.env }
    }
}

impl Seconds {
    fn of<const SECONDS: u64>() -> Self {
        Self(Duration::from_secs(SECONDS))
    }

    fn or(given: Option<Self>, default: f64) -> Duration {
        given.map_or(Duration::from_secs_f64(default), |it| it.0)
    }
}

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        // The cap keeps sums with the present time from overflowing.
        let duration = (seconds >= 0.0).then(|| Duration::from_secs_f64(seconds.min(YEAR)));
        duration.map(Self).ok_or("a time must be 0 seconds or more")
    }
}

/// Whether `USER` or `USER:GROUP` means root.
pub fn is_root(user: &str) -> bool {
    user.split(':').all(|part| ["", "0", "root"].contains(&part))
}

/// A size, given as `KEY_mb = 2048` or as `KEY = "2G"`.
fn megabytes(key: &str, new: Option<u32>, old: Option<String>) -> Result<Option<u64>, String> {
    let parse = |text: String| {
        let upper = text.trim().to_uppercase();
        let units = [('G', 1024.0), ('M', 1.0), ('K', 1.0 / 1024.0)];
        let size = units.iter().find_map(|&(unit, factor)| {
            Some((upper.strip_suffix(unit)?.trim().parse::<f64>().ok()? * factor) as u32)
        });
        size.ok_or(format!("{key} = {text:?} is not a size like \"2G\" or \"512M\""))
    };
    match (new, old.map(parse).transpose()?) {
        (Some(new), Some(old)) if new != old => Err(format!("{key} and {key}_mb disagree")),
        (Some(0), _) | (_, Some(0)) => Err(format!("{key} must be 1 MB or more")),
        (new, old) => Ok(new.or(old).map(u64::from)),
    }
}

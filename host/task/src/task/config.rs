//! task.toml, with Harbor's defaults. As in Harbor, unknown keys are passed over.

use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Refusal;
use super::artifact::{Artifact, Declared};
use super::numbers::{self, Amount, Count, Seconds};
use super::variables::Variables;

const MINUTE: Seconds = Seconds::of::<60>();
const TEN_MINUTES: Seconds = Seconds::of::<600>();
const HOUR: Seconds = Seconds::of::<3600>();

/// One environment's settings.
#[derive(Default)]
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
    pub skills_dir: Option<String>,
    pub hooks: Vec<CollectHook>,
    pub artifacts: Vec<Artifact>,
    /// Those of a separate verifier. Its `image` is set only if its own table names one.
    pub separate: Option<Box<Config>>,
}

pub struct CollectHook {
    pub command: String,
    pub timeout: Duration,
    pub user: Option<String>,
}

#[derive(Default)]
pub struct Phase {
    pub timeout: Duration,
    pub user: Option<String>,
    pub variables: Variables,
}

#[derive(Clone, Deserialize)]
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
    artifacts: Vec<Declared>,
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

#[derive(Clone, Default, Deserialize)]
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
    skills_dir: Option<String>,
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
    environment_mode: Option<Mode>,
    environment: Option<EnvironmentTable>,
    collect: Vec<HookTable>,
    allowed_hosts: Vec<IgnoredAny>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Shared,
    Separate,
}

#[derive(Deserialize)]
struct HookTable {
    command: String,
    service: Option<String>,
    timeout_sec: Option<Seconds>,
    user: Option<User>,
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
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let in_file = |why: String| Refusal::Broken(format!("task.toml: {why}"));
        let file: File = toml::from_str(text).map_err(|why| in_file(why.to_string()))?;
        if file.tables().flat_map(|it| &it.os).any(|os| !os.eq_ignore_ascii_case("linux")) {
            return Err("it needs a system other than Linux, where the agent cannot work".into());
        }
        match file.unsupported() {
            features if features.is_empty() => file.into_config().map_err(in_file),
            features => Err(Refusal::Unsupported(features)),
        }
    }
}

impl File {
    fn into_config(mut self) -> Result<Config, String> {
        let (is_separate, [agent_network, verifier_network]) =
            (self.is_separate(), self.networks());
        let own_table = self.verifier.environment.take();
        if own_table.is_some() && self.verifier.environment_mode == Some(Mode::Shared) {
            return Err(
                "[verifier.environment] cannot go with environment_mode = \"shared\"".into()
            );
        }
        let programs = self.metadata.roundpen.map(|own| own.programs);
        let hooks = std::mem::take(&mut self.verifier.collect);
        let mut config = Config {
            programs: programs.clone(),
            agent: Phase { variables: Variables::default(), ..self.agent.into_phase(HOUR) },
            solution_variables: self.solution.env,
            hooks: hooks.into_iter().map(HookTable::into_hook).collect(),
            artifacts: Artifact::all(self.artifacts)?,
            ..self.environment.clone().into_config(agent_network)?
        };
        let verifier = self.verifier.into_phase(TEN_MINUTES);
        if is_separate {
            let table =
                own_table.unwrap_or(EnvironmentTable { docker_image: None, ..self.environment });
            let base = table.into_config(verifier_network);
            let base = base.map_err(|why| format!("[verifier.environment]: {why}"))?;
            config.separate = Some(Config { programs, verifier, healthcheck: None, ..base }.into());
        } else {
            config.verifier = verifier;
        }
        Ok(config)
    }

    fn is_separate(&self) -> bool {
        self.verifier.environment.is_some()
            || self.verifier.environment_mode == Some(Mode::Separate)
    }

    fn tables(&self) -> impl Iterator<Item = &EnvironmentTable> {
        std::iter::once(&self.environment).chain(&self.verifier.environment)
    }

    /// The agent's and the verifier's.
    fn networks(&self) -> [Network; 2] {
        let verifiers_table = self.verifier.environment.as_ref().unwrap_or(&self.environment);
        [(&self.agent, &self.environment), (&self.verifier, verifiers_table)]
            .map(|(phase, table)| phase.network_mode.unwrap_or(table.network()))
    }

    fn unsupported(&self) -> Vec<String> {
        let Self { environment, agent, verifier, .. } = self;
        let networks = self.networks();
        let mut hosts = self.tables().map(|table| &table.allowed_hosts);
        let has_allowlist = networks.contains(&Network::Allowlist)
            || hosts.any(|hosts| !hosts.is_empty())
            || [agent, verifier].iter().any(|phase| !phase.allowed_hosts.is_empty());
        let changes = networks[0] != networks[1] && !self.is_separate();
        let hooks = verifier.collect.iter().map(|hook| hook.service.as_deref());
        let mut services = self.artifacts.iter().map(Declared::service).chain(hooks).flatten();
        let needs = [
            (self.tables().any(|it| it.gpus.0 > 0 || it.tpu.is_some()), "a GPU or TPU"),
            (!environment.mcp_servers.is_empty(), "MCP servers"),
            (!self.steps.is_empty(), "several steps"),
            (has_allowlist, "a network allowlist"),
            (changes && !has_allowlist, "a network that changes between phases"),
            (services.any(|name| name != "main"), "artifacts or hooks outside `main`"),
        ];
        needs.into_iter().filter(|(needed, _)| *needed).map(|(_, what)| what.into()).collect()
    }
}

impl EnvironmentTable {
    fn network(&self) -> Network {
        let older = if self.allow_internet == Some(false) { Network::Off } else { Network::Public };
        self.network_mode.unwrap_or(older)
    }

    fn into_config(self, network: Network) -> Result<Config, String> {
        let image = self.docker_image.filter(|image| !image.is_empty());
        if image.as_ref().is_some_and(|it| !is_image_name(it)) {
            return Err("docker_image is not the name of an image".into());
        }
        if self.workdir.as_ref().is_some_and(|path| !path.starts_with('/')) {
            return Err("workdir must be an absolute path".into());
        }
        Ok(Config {
            image,
            build_timeout: self.build_timeout_sec.unwrap_or(TEN_MINUTES).0,
            cpus: self.cpus.map(|it| it.0),
            memory_mb: megabytes("memory", self.memory_mb, self.memory)?,
            storage_mb: megabytes("storage", self.storage_mb, self.storage)?,
            network: network == Network::Public,
            workdir: self.workdir,
            variables: self.env,
            healthcheck: self.healthcheck,
            skills_dir: self.skills_dir.filter(|path| !path.is_empty()),
            ..Config::default()
        })
    }
}

impl PhaseTable {
    fn into_phase(self, usual: Seconds) -> Phase {
        let timeout = self.timeout_sec.unwrap_or(usual).0;
        Phase { timeout, user: self.user.map(User::into_name), variables: self.env }
    }
}

impl HookTable {
    fn into_hook(self) -> CollectHook {
        let timeout = self.timeout_sec.unwrap_or(MINUTE).0;
        CollectHook { command: self.command, timeout, user: self.user.map(User::into_name) }
    }
}

impl User {
    fn into_name(self) -> String {
        match self {
            Self::Name(name) => name,
            Self::Id(id) => id.to_string(),
        }
    }
}

/// Whether an engine would take the text for an image, and not for an option.
pub fn is_image_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
}

/// Whether `USER` or `USER:GROUP` means root.
pub fn is_root(user: &str) -> bool {
    user.split(':').all(|part| ["", "0", "root"].contains(&part))
}

/// A size, given as `KEY_mb = 2048` or as `KEY = "2G"`.
fn megabytes(key: &str, new: Option<Count>, old: Option<String>) -> Result<Option<u64>, String> {
    let parse = |text: String| {
        let size = numbers::megabytes(&text);
        size.ok_or(format!("{key} = {text:?} is not a size like \"2G\" or \"512M\""))
    };
    match (new.map(|it| it.0), old.map(parse).transpose()?) {
        (Some(new), Some(old)) if new != old => Err(format!("{key} and {key}_mb disagree")),
        (Some(0), _) | (_, Some(0)) => Err(format!("{key} must be 1 MB or more")),
        (new, old) => Ok(new.or(old).map(u64::from)),
    }
}

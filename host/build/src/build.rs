use std::path::Path;

use roundpen_arena::{
    Blame, Error, Executor, Fault, FaultKind, Game, GameSpec, HostError, Language, Mode, Plan,
    Report, Role, Source,
};
use roundpen_compile::{Measurement, Standalone, World};
use serde_json::{Map, json};

use crate::{Subject, inspect};

/// A component that has not been written yet.
pub struct Built {
    /// The component, with its provenance.
    pub component: Standalone,
    /// The one world that it exports.
    pub world: World,
    /// The functions or hooks that it has.
    pub functions: Vec<&'static str>,
}

/// Whom a component was measured against.
pub struct Opponent {
    /// As a PLAYER, with no folder and no key in it.
    pub name: String,
    /// The hash of its harness, if it has one.
    pub sha256: Option<String>,
}

/// Checks in the sandbox that a source loads, and packs it.
pub fn build(
    executor: &Executor,
    subject: &Subject,
    allows_commands: bool,
) -> Result<Built, Error> {
    let name = subject.source.name();
    if subject.source.language() == Language::Component {
        return Err(HostError::new(format!("{name} is a component already")).into());
    }
    let found = inspect(executor, subject)?;
    found.fault.map_or(Ok(()), Err)?;
    found.commands.require_consent(name, allows_commands)?;
    let (world, mut functions) = (found.world.expect("what loads has a world"), found.functions);
    if world == World::Policy {
        functions.retain(|function| *function == "policy");
        if functions.is_empty() {
            let message = format!("{name} has no function policy, so build it as a harness");
            return Err(Fault::new(FaultKind::CompileError, message).into());
        }
    }
    let component = Standalone::of(executor.compiler(), &subject.source, world)?;
    Ok(Built { component, world, functions })
}

impl Built {
    /// The mode that its functions suggest.
    pub fn mode(&self) -> Mode {
        let has = |function| self.functions.contains(&function);
        if has("is_legal_action") && !has("policy") { Mode::Verifier } else { Mode::Policy }
    }

    /// Evaluates the component itself, and records the result in its provenance.
    pub fn measure(
        &mut self,
        executor: &Executor,
        spec: &GameSpec,
        game: &Game,
        plan: &Plan,
        opponent: Option<Opponent>,
    ) -> Result<Report, HostError> {
        if self.world.role() != Role::Harness {
            let world = self.world;
            let message = format!("only a harness or a policy plays a game; its world is {world}");
            return Err(HostError::new(message));
        }
        let name = self.component.provenance.source.clone();
        let built = Source::new(name, Language::Component, self.component.bytes());
        let report = executor.evaluate(&built, game, plan)?;
        if report.blames(Blame::Game) && !report.blames(Blame::Harness) {
            return Err(HostError::because("the game failed", &report.failures[0].message));
        }
        self.component.provenance.measured = Some(measurement(spec, plan, opponent, &report));
        Ok(report)
    }
}

/// Holds no time and no folder's name, so that a build can be repeated and handed on.
fn measurement(
    spec: &GameSpec,
    plan: &Plan,
    opponent: Option<Opponent>,
    report: &Report,
) -> Measurement {
    let path = Path::new(&spec.name);
    let file = Language::of(path).and(path.file_name());
    let details = [
        ("game_options", json!(spec.options)),
        ("keep_hints", json!(spec.keep_hints)),
        ("mode", json!(plan.mode)),
        ("opponent", json!(opponent.as_ref().map(|it| &it.name))),
        ("opponent_sha256", json!(opponent.and_then(|it| it.sha256))),
        ("varied_openings", json!(report.varied_openings)),
        ("seed", json!(plan.seed)),
        ("episodes", json!(report.episodes)),
        ("step_limit", json!(plan.steps)),
        ("fuel_limit", json!(plan.limits.fuel)),
        ("memory_limit", json!(plan.limits.memory)),
        ("steps", json!(report.steps)),
        ("legal_rate", json!(report.legal_rate)),
        ("mean_reward", json!(report.mean_reward)),
        ("reward_interval", json!(report.reward_interval)),
        ("distinct_episodes", json!(report.distinct_episodes)),
        ("inconclusive", json!(report.inconclusive)),
        ("failures", json!(report.failures.len())),
    ];
    Measurement {
        game: file.map_or(spec.name.clone(), |name| name.to_string_lossy().into_owned()),
        score: report.score,
        details: Map::from_iter(details.map(|(name, value)| (name.into(), value))),
    }
}

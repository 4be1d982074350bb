use roundpen_arena::{
    Error, Executor, Fault, FaultKind, GameSpec, HostError, Language, Limits, Mode, Player, Role,
    Source, catch_fault,
};
use roundpen_compile::{Labelled, World};
use roundpen_hooks::{AgentHarness, Commands};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::guess;

/// A file to build or inspect, and what loading it takes.
pub struct Subject {
    /// Its content.
    pub source: Source,
    /// By default it is told from a source's text and functions, or from a component's exports.
    pub world: Option<World>,
    /// For a harness of either kind.
    pub limits: Limits,
    /// Its settings, should it be a game.
    pub as_game: GameSpec,
}

/// What a file is. All its text comes from the file, so escape it before showing it.
#[derive(Debug, Default, Serialize)]
pub struct Inspection {
    /// What the file itself is written in.
    pub language: Language,
    /// None for a component of no world of Roundpen's.
    pub world: Option<World>,
    /// A component's exports. A source has none.
    pub exports: Vec<String>,
    /// A component's imports.
    pub imports: Vec<String>,
    /// As the component carries it, in whichever format. A string if it is not JSON.
    pub provenance: Option<Value>,
    /// The functions or hooks that its author wrote.
    pub functions: Vec<&'static str>,
    /// The value of each of an agent harness's `build_*` hooks, the absent ones included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hooks: Option<Map<String, Value>>,
    /// What an agent harness has run in a task. `hooks` shows it.
    #[serde(skip)]
    pub commands: Commands,
    /// What a game says of itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<Value>,
    /// Why it does not load.
    pub fault: Option<Fault>,
}

/// Loads a file in the sandbox, and reports all that could be learnt before any fault.
pub fn inspect(executor: &Executor, subject: &Subject) -> Result<Inspection, HostError> {
    let (language, world) = (subject.source.language(), subject.world);
    let mut found = Inspection { language, world, ..Inspection::default() };
    found.fault = catch_fault(found.fill(executor, subject))?.err();
    Ok(found)
}

/// The WIT that a built component carries.
pub fn wit_of(Subject { source, .. }: &Subject) -> Result<String, Error> {
    let wit = Labelled::read(source.bytes()?).wit.ok_or_else(|| {
        HostError::new(format!(
            "{} carries no WIT: `roundpen build` did not make it",
            source.name()
        ))
    })?;
    Ok(String::from_utf8_lossy(wit).into_owned())
}

impl Inspection {
    fn fill(&mut self, executor: &Executor, subject: &Subject) -> Result<(), Error> {
        let Subject { source, limits, .. } = subject;
        if self.language == Language::Component {
            self.read_component(executor, source)?;
        }
        let role = match self.world {
            Some(world) => world.role(),
            None => guess::role(&source.text()?, self.language),
        };
        match role {
            Role::Harness => {
                let mut player = Player::new(&executor.harness(source)?, *limits);
                player.start(0, 0)?;
                self.functions = player.function_names();
                if self.functions.is_empty() {
                    player.require(Mode::Verifier)?;
                }
                let is_policy = self.functions == ["policy"];
                self.world.get_or_insert(if is_policy { World::Policy } else { World::Harness });
            }
            Role::Agent => {
                self.world = Some(World::Agent);
                let harness = AgentHarness::load(executor.compiler(), source, *limits)?;
                let values =
                    harness.surfaces().values().into_iter().chain(harness.commands().values());
                self.hooks = Some(values.map(|(name, value)| (name.into(), value)).collect());
                (self.functions, self.commands) = (harness.hooks(), harness.commands().clone());
            }
            Role::Game => {
                self.world = Some(World::Game);
                let game = executor.game(&subject.as_game)?;
                let it = game.description();
                self.game = Some(json!({
                    "name": it.name,
                    "players": it.players,
                    "min_reward": it.min_reward,
                    "max_reward": it.max_reward,
                    "rules": it.rules,
                }));
            }
        }
        Ok(())
    }

    fn read_component(&mut self, executor: &Executor, source: &Source) -> Result<(), Error> {
        self.provenance = Labelled::read(source.bytes()?).provenance.map(|json| {
            serde_json::from_slice(json).unwrap_or_else(|_| String::from_utf8_lossy(json).into())
        });
        // A component compiles alike in every role.
        let guest = executor.compiler().compile(source, Role::Harness)?.guest;
        (self.exports, self.imports) = (guest.exports(), guest.imports());
        self.world = self.world.or(World::of_exports(&self.exports));
        if self.world.is_none() {
            let message = format!("{} exports none of Roundpen's worlds", source.name());
            return Err(Fault::new(FaultKind::CompileError, message).into());
        }
        Ok(())
    }
}

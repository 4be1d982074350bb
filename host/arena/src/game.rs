use std::cmp::Ordering;
use std::sync::Arc;

use roundpen_compile::{Compiler, Program};
use roundpen_runtime::bindings::environment;
use roundpen_runtime::{FuelUse, Load, LoadedState, TypedInstance, wrong_world};
use roundpen_sandbox::{Error, Fault, FaultKind, HostError, Instance, Sandbox};

use crate::game_facts::GameFacts;
use crate::{Description, GameSpec, NativeGame, RewardRange};

/// Each player takes an instance from a pool of at least 128.
const MAX_PLAYERS: u32 = 64;

/// A compiled game whose settings it has accepted. Cheap to clone.
#[derive(Clone)]
pub struct Game(Arc<OpenGame>);

struct OpenGame {
    name: String,
    description: Description,
    sandbox: Sandbox,
    code: Code,
    facts: GameFacts,
}

pub(crate) enum Code {
    Compiled(Arc<CompiledGame>),
    Native(Arc<dyn NativeGame>),
}

pub(crate) struct CompiledGame {
    pub program: Program,
    spec: GameSpec,
    exports: environment::GuestIndices,
    /// None if one instance plays all of a table's episodes.
    pub loaded: Option<LoadedState>,
}

impl Game {
    pub(crate) fn open(compiler: &Compiler, spec: &GameSpec) -> Result<Self, Error> {
        spec.check_data()?;
        let program = spec.compile(compiler)?;
        let exports = environment::GuestIndices::new(program.guest.linked()).map_err(|error| {
            let missing = format!(
                "roundpen:guest/environment@0.1.0 ({error}), which in Rust comes from \
                 `roundpen_guest::export_game!(YourGame);`"
            );
            wrong_world(&program, "game", &missing)
        })?;
        // Our own games forget an episode by themselves, and play faster in a warm instance. One
        // that has opened its data cannot be restored, and would read it all again each time.
        let loaded = (spec.is_module() && spec.data.is_none()).then(LoadedState::default);
        let compiled = CompiledGame { program, spec: spec.clone(), exports, loaded };
        let (_, description) = compiled.instantiate(&mut FuelUse::default())?;
        Self::new(compiler, &spec.name, description, Code::Compiled(compiled.into()))
    }

    pub(crate) fn new(
        compiler: &Compiler,
        name: &str,
        description: Description,
        code: Code,
    ) -> Result<Self, Error> {
        check(&description)?;
        let (name, sandbox) = (name.into(), compiler.sandbox().clone());
        Ok(Self(Arc::new(OpenGame {
            name,
            description,
            sandbox,
            code,
            facts: GameFacts::default(),
        })))
    }

    /// What the game says of itself.
    pub fn description(&self) -> &Description {
        &self.0.description
    }

    /// The name that it was opened by.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Refuses a game that has no seat for an opponent.
    pub fn require_opponents(&self) -> Result<(), HostError> {
        if self.description().players > 1 {
            return Ok(());
        }
        let name = self.name();
        Err(HostError::new(format!("{name} has one player, so it has no seat for an opponent")))
    }

    pub(crate) fn code(&self) -> &Code {
        &self.0.code
    }

    pub(crate) fn facts(&self) -> &GameFacts {
        &self.0.facts
    }

    pub(crate) fn sandbox(&self) -> &Sandbox {
        &self.0.sandbox
    }

    /// The build of Python that it runs in, if any.
    pub(crate) fn interpreter(&self) -> Option<String> {
        match self.code() {
            Code::Compiled(compiled) => compiled.program.interpreter.clone(),
            Code::Native(_) => None,
        }
    }

    /// How many threads play it, unless told.
    pub(crate) fn threads(&self) -> usize {
        match self.code() {
            Code::Native(native) if let Some(threads) = native.threads() => threads,
            _ => self.sandbox().cores(),
        }
    }
}

impl CompiledGame {
    fn instantiate(
        &self,
        fuel: &mut FuelUse,
    ) -> Result<(TypedInstance<environment::Guest>, Description), Error> {
        let Self { program, spec, exports, .. } = self;
        let mut running = TypedInstance::new(
            program,
            &spec.limits,
            0,
            spec.data.as_deref(),
            fuel,
            |store, instance| exports.load(store, instance),
        )?;
        // What the instance cost to make must not show on its clock.
        running.instance.reseed(0);
        let settings = environment::Settings {
            id: spec.id().to_owned(),
            options: spec.options.clone(),
            keep_hints: spec.keep_hints,
        };
        let verdict = running.call(program, "configure", fuel, |game, store| {
            game.call_configure(store, &settings)
        })?;
        Ok((running, verdict.map_err(|why| HostError::because(&spec.name, why))?))
    }
}

impl Load for CompiledGame {
    type Exports = environment::Guest;

    fn blank(&self) -> Result<(Instance, Self::Exports), Error> {
        let Self { program, spec, exports, .. } = self;
        Instance::new(&program.guest, &spec.limits, 0, None, |store, it| exports.load(store, it))
    }

    fn load(&self, fuel: &mut FuelUse) -> Result<TypedInstance<Self::Exports>, Error> {
        Ok(self.instantiate(fuel)?.0)
    }

    /// A game is always configured with the seed 0.
    fn suits_every_episode(&self, _: &Instance) -> bool {
        true
    }
}

fn check(description: &Description) -> Result<(), Fault> {
    let &Description { players, min_reward, max_reward, .. } = description;
    let overflows =
        RewardRange::of(description).is_bounded() && (max_reward - min_reward).is_infinite();
    let problem = if !(1..=MAX_PLAYERS).contains(&players) {
        format!("the game has {players} players; it must have from 1 to {MAX_PLAYERS}")
    } else if overflows || min_reward.partial_cmp(&max_reward) != Some(Ordering::Less) {
        format!("the game's rewards run from {min_reward} to {max_reward}, which is no range")
    } else {
        return Ok(());
    };
    Err(Fault::new(FaultKind::BadReturn, problem))
}

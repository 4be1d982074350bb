use std::path::{Path, PathBuf};

use roundpen_compile::{Compiler, Language, Program, Role, Source};
use roundpen_sandbox::{Error, FUEL_PER_SECOND, HostError, Limits};

use crate::paper::{TEXTARENA, named_set};

/// Each built-in game's name and component.
const BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/games.rs"));

/// The prefixes of the games that the Python package knows, which are also its extras.
const LIBRARIES: [&str; 3] = ["gymnasium", "pettingzoo", "openspiel"];

/// Which game to play, and how.
#[derive(Clone, Debug)]
pub struct GameSpec {
    /// A built-in game, `textarena:ID`, or the path of a `.wasm`, `.rs` or `.py` module.
    pub name: String,
    /// The game's own options.
    pub options: Vec<(String, String)>,
    /// Whether observations may list the legal actions. Default false.
    pub keep_hints: bool,
    /// A folder that the game may read as `/data`.
    pub data: Option<PathBuf>,
    /// As a harness's by default, but for 512 MiB of memory and 32 MiB of return size:
    /// an observation may hold the whole episode. TextArena gets 2·10¹¹ fuel, because some
    /// of its puzzles take seconds to generate.
    pub limits: Limits,
}

impl GameSpec {
    /// The named game with default settings.
    pub fn new(name: impl Into<String>) -> Self {
        let name = name.into();
        let mut limits = Limits { memory: 512 << 20, return_size: 32 << 20, ..Limits::default() };
        if name.starts_with(TEXTARENA) {
            limits.fuel = 20 * FUEL_PER_SECOND;
        }
        Self { name, options: Vec::new(), keep_hints: false, data: None, limits }
    }

    /// The names of the built-in games.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// Whether it is a file of the user's, and neither built in nor TextArena's.
    pub(crate) fn is_module(&self) -> bool {
        !self.name.starts_with(TEXTARENA) && Self::built_in().all(|name| name != self.name)
    }

    /// The game's id within a component that hosts several.
    pub(crate) fn id(&self) -> &str {
        self.name.strip_prefix(TEXTARENA).unwrap_or_default()
    }

    /// A read from a pipe or a device could block where no limit reaches.
    pub(crate) fn check_data(&self) -> Result<(), HostError> {
        let entries = self.data.iter().flat_map(walkdir::WalkDir::new).flatten();
        for entry in entries {
            let kind = entry.file_type();
            if !(kind.is_file() || kind.is_dir() || kind.is_symlink()) {
                let path = entry.path().display();
                return Err(HostError::new(format!(
                    "{path} is no plain file, so it cannot be game data"
                )));
            }
        }
        Ok(())
    }

    pub(crate) fn compile(&self, compiler: &Compiler) -> Result<Program, Error> {
        let name = self.name.as_str();
        if name.starts_with(TEXTARENA) {
            return Ok(compiler.interpreter(Role::Game)?);
        }
        let source = match BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
            Some((_, component)) => Source::new(name, Language::Component, *component),
            None if Language::of(Path::new(name)).is_some() => Source::read(name)?,
            None if named_set(name).is_some() => {
                let message = format!("{name} is a set of games, and one game is wanted here");
                return Err(HostError::new(message).into());
            }
            None => return Err(unknown(name).into()),
        };
        compiler.compile(&source, Role::Game)
    }
}

fn unknown(name: &str) -> HostError {
    let library = name.split_once(':').map_or(name, |(library, _)| library);
    if LIBRARIES.contains(&library) {
        return HostError::new(format!(
            "games named {library}:ID need the Python package, whose command is also `roundpen`. \
             To get it: pip install 'roundpen[{library}]'"
        ));
    }
    let likeness = |known: &&str| strsim::jaro_winkler(&name.to_lowercase(), known);
    let nearest = GameSpec::built_in().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let guess = match nearest.filter(|known| likeness(known) > 0.8) {
        _ if name.contains("-v0") && !name.contains(':') => {
            format!(" Did you mean {TEXTARENA}{name}?")
        }
        Some(known) => format!(" Did you mean {known}?"),
        None => String::new(),
    };
    let built_in = GameSpec::built_in().collect::<Vec<_>>().join(", ");
    HostError::new(format!(
        "there is no game `{name}`.{guess} A game is built in ({built_in}), or {TEXTARENA}ID, \
         or a .wasm, .rs or .py file. The Python package adds {}:ID.",
        LIBRARIES.join(":ID, ")
    ))
}

//! Components that need nothing of Roundpen's: one world, their WIT and their provenance.

mod provenance;
mod script;
mod world;

pub use provenance::{Labelled, Measurement, Provenance};
use regex::Regex;
use roundpen_sandbox::{Error, HostError};
pub use world::World;

use crate::rust::DebugInfo;
use crate::{Compiler, Language, Source};

/// A built component, whose provenance can still be added to.
pub struct Standalone {
    /// Where it came from.
    pub provenance: Provenance,
    code: Vec<u8>,
    world: World,
}

impl Standalone {
    /// Packs a source without running it, so check first that it loads.
    /// The same source, compiler and interpreter give the same bytes.
    pub fn of(compiler: &Compiler, source: &Source, world: World) -> Result<Self, Error> {
        let cannot_pack = |error| HostError::because(format!("cannot pack {}", source.name), error);
        let (whole, interpreter) = match source.language {
            Language::Rust => {
                (compiler.rust_component(source, world.role(), DebugInfo::Stripped)?, None)
            }
            Language::Python => {
                let (python, packages) = compiler.script(source, world.role())?;
                if world == World::Game && imports_chess(&python.text) {
                    let why = "imports python-chess, which is under the GPL and is never bundled";
                    return Err(source.compile_error(why).into());
                }
                let (interpreter, build) = compiler.python_to_embed(world.role(), packages)?;
                let whole = script::embed(&interpreter, &python);
                (whole.map_err(cannot_pack)?, Some(build))
            }
            Language::Component => {
                let message = format!("{} is a component already", source.name);
                return Err(HostError::new(message).into());
            }
        };
        let provenance = Provenance {
            format: Provenance::FORMAT,
            roundpen: env!("CARGO_PKG_VERSION").into(),
            source: source.name.clone(),
            source_sha256: source.digest()?,
            language: source.language,
            interpreter,
            measured: None,
        };
        Ok(Self { provenance, code: world.narrow(&whole).map_err(cannot_pack)?, world })
    }

    /// The content of its `.wasm` file.
    pub fn bytes(&self) -> Vec<u8> {
        provenance::label(&self.code, &self.world.wit(), &self.provenance)
    }
}

/// Such a game loads as source, and would fail only once it is built.
fn imports_chess(text: &str) -> bool {
    let pattern = Regex::new(r"(?m)^\s*(?:import\s[\w .,]*?\b|from\s+)chess\b");
    pattern.expect("the pattern is valid").is_match(text)
}

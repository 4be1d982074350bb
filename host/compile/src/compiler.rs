use std::sync::{Arc, Mutex, PoisonError};

use roundpen_sandbox::{Error, Guest, HostError, Sandbox, clip};

use crate::native::{NativeCompiler, component_bytes};
use crate::python::{Interpreter, Packages, Script, Scripts};
use crate::rust::DebugInfo;
use crate::{Cache, Labelled, Language, Provenance, Source, Worker, python, rust};

const MAX_FILE_NAME: usize = 255;

/// What a source is meant to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Code that plays.
    Harness,
    /// Code that is played.
    Game,
    /// The hooks of a terminal agent.
    Agent,
}

/// A source, ready to be instantiated. Cheap to clone.
#[derive(Clone)]
pub struct Program {
    /// The component. For Python it is the interpreter.
    pub guest: Guest,
    /// The source's file name.
    pub name: String,
    /// What the source was written in.
    pub language: Language,
    /// For Python, what each instance of the interpreter is to be handed.
    pub script: Option<Arc<Script>>,
    /// The SHA-256 of the interpreter's build.
    pub interpreter: Option<String>,
    /// What a built component says of itself.
    pub provenance: Option<Arc<Provenance>>,
}

impl Program {
    /// The language of its source, or of the source that it claims to be built from.
    pub fn written_in(&self) -> Language {
        self.provenance.as_ref().map_or(self.language, |it| it.language)
    }

    /// Puts the source's own name into a message from the running guest.
    pub fn with_file_name(&self, message: &str) -> String {
        let name = self.provenance.as_ref().map_or(&self.name, |it| &it.source);
        match self.written_in() {
            Language::Rust => rust::with_file_name(message, &clip(name, MAX_FILE_NAME)),
            Language::Python | Language::Component => message.to_owned(),
        }
    }
}

/// Compiles sources for one [`Sandbox`], and sets up what that takes on first use.
pub struct Compiler {
    pub(crate) native: NativeCompiler,
    interpreters: [[Mutex<Option<Interpreter>>; 2]; 2],
    scripts: Scripts,
    rust_sdk: Mutex<Option<rust::Sdk>>,
}

impl Compiler {
    /// Does no work yet.
    pub fn new(sandbox: Sandbox, cache: Cache, worker: Worker) -> Self {
        let native = NativeCompiler { sandbox, cache, worker };
        let (interpreters, scripts, rust_sdk) = Default::default();
        Self { native, interpreters, scripts, rust_sdk }
    }

    /// The sandbox that programs are compiled for.
    pub fn sandbox(&self) -> &Sandbox {
        &self.native.sandbox
    }

    /// Compiles a source. Python's syntax errors appear only when an instance loads the text.
    pub fn compile(&self, source: &Source, role: Role) -> Result<Program, Error> {
        let (name, language) = (source.name.clone(), source.language);
        let (guest, provenance) = match language {
            Language::Python => {
                let (script, packages) = self.script(source, role)?;
                let script = Some(script);
                return Ok(Program { name, script, ..self.interpreter_with(role, packages)? });
            }
            Language::Rust => {
                let component = self.rust_component(source, role, DebugInfo::Stripped)?;
                (self.native.load_bytes(&component)?, None)
            }
            Language::Component => {
                let labelled = Labelled::read(component_bytes(source)?);
                (self.native.load_bytes(labelled.code)?, labelled.understood().map(Arc::new))
            }
        };
        Ok(Program { guest, name, language, script: None, interpreter: None, provenance })
    }

    /// The Python interpreter for a role, with no script. The one for games holds TextArena,
    /// and the other serves both kinds of harness.
    pub fn interpreter(&self, role: Role) -> Result<Program, HostError> {
        self.interpreter_with(role, Packages::Standard)
    }

    /// As [`Self::interpreter`], or its twin with numpy.
    pub fn interpreter_with(&self, role: Role, packages: Packages) -> Result<Program, HostError> {
        let Interpreter { guest, build } = self.python(role, packages)?;
        let (name, language) = (String::new(), Language::Python);
        Ok(Program {
            guest,
            name,
            language,
            script: None,
            interpreter: Some(build),
            provenance: None,
        })
    }

    /// An interpreter's key and its component, for a machine that cannot build its own.
    pub fn export_interpreter(
        &self,
        role: Role,
        packages: Packages,
    ) -> Result<(String, Vec<u8>), HostError> {
        python::export(&self.native, role, packages).map_err(set_up_failed)
    }

    /// Puts what [`Self::export_interpreter`] gave into the cache, which trusts it from then on.
    /// `fetch` is called only if this machine lacks the interpreter. Another release's is refused.
    pub fn import_interpreter(
        &self,
        role: Role,
        packages: Packages,
        key: &str,
        fetch: impl FnOnce() -> Result<Vec<u8>, HostError>,
    ) -> Result<(), HostError> {
        python::import(&self.native, role, packages, key, fetch).map_err(set_up_failed)
    }

    /// Builds the libraries that Rust sources are linked with, unless the cache has them.
    pub fn set_up_rust(&self) -> Result<(), HostError> {
        self.rust_sdk().map(drop)
    }

    /// Builds the interpreter that goes into built Python games, unless the cache has it.
    pub fn set_up_built_games(&self, packages: Packages) -> Result<(), HostError> {
        self.python_to_embed(Role::Game, packages).map(drop)
    }

    pub(crate) fn script(
        &self,
        source: &Source,
        role: Role,
    ) -> Result<(Arc<Script>, Packages), Error> {
        let text = source.text()?;
        let packages = Packages::of(&text);
        let interpreter = self.python(role, packages)?;
        let stack = self.sandbox().stack() as u32;
        Ok((self.scripts.compile(&interpreter.guest, &source.name, text, stack)?, packages))
    }

    pub(crate) fn python_to_embed(
        &self,
        role: Role,
        packages: Packages,
    ) -> Result<(Vec<u8>, String), HostError> {
        python::to_embed(&self.native, role, packages).map_err(set_up_failed)
    }

    fn python(&self, role: Role, packages: Packages) -> Result<Interpreter, HostError> {
        let slot = &self.interpreters[usize::from(role == Role::Game)][packages as usize];
        once(slot, || python::interpreter(&self.native, role, packages))
    }

    pub(crate) fn rust_component(
        &self,
        source: &Source,
        role: Role,
        debug_info: DebugInfo,
    ) -> Result<Vec<u8>, Error> {
        let stack = self.sandbox().stack();
        rust::compile(&self.native.cache, || self.rust_sdk(), source, role, stack, debug_info)
    }

    fn rust_sdk(&self) -> Result<rust::Sdk, HostError> {
        once(&self.rust_sdk, || rust::Sdk::install(&self.native.cache))
    }
}

/// Set-up handles trusted code alone, so whatever goes wrong in it is no guest's fault.
fn once<T: Clone>(
    slot: &Mutex<Option<T>>,
    set_up: impl FnOnce() -> Result<T, Error>,
) -> Result<T, HostError> {
    let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
    match &*slot {
        Some(ready) => Ok(ready.clone()),
        None => Ok(slot.insert(set_up().map_err(set_up_failed)?).clone()),
    }
}

fn set_up_failed(error: Error) -> HostError {
    match error {
        Error::Host(error) => error,
        Error::Guest(fault) => HostError::because("set-up failed", fault.message),
    }
}

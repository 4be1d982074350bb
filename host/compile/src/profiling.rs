//! A harness in the form that a profiler can follow.

use std::sync::Arc;

use roundpen_sandbox::{Error, HostError, Locator};

use crate::python::frames::Frames;
use crate::rust::DebugInfo;
use crate::rust::frames::Functions;
use crate::{Compiler, Language, Program, Role, Source};

impl Compiler {
    /// The program to take samples of, and what names its functions. `program` is the source's own.
    pub fn for_profiling(
        &self,
        source: &Source,
        program: &Program,
    ) -> Result<(Program, Locator), HostError> {
        if program.written_in() == Language::Python {
            let file = program.provenance.as_ref().map_or(&program.name, |it| &it.source);
            let frames = Frames::of_file(file);
            return Ok((program.clone(), Arc::new(move |guest| frames.innermost(guest.memory()?))));
        }
        let described =
            (source.language == Language::Rust).then(|| self.described(source, program));
        let (program, functions) = match described {
            Some(Ok(described)) => described,
            Some(Err(Error::Host(error))) => return Err(error),
            // Debug information can take a source past the compiler's limits.
            Some(Err(Error::Guest(_))) | None => (program.clone(), Functions::default()),
        };
        Ok((program, Arc::new(move |guest| functions.innermost(&guest.backtrace()))))
    }

    /// Most of a Rust harness's functions are inlined, and only debug information tells them apart.
    fn described(&self, source: &Source, program: &Program) -> Result<(Program, Functions), Error> {
        let component = self.rust_component(source, Role::Harness, DebugInfo::Kept)?;
        let functions = Functions::read(&component)
            .map_err(|error| HostError::because("cannot read the debug information", error))?;
        Ok((Program { guest: self.native.load_bytes(&component)?, ..program.clone() }, functions))
    }
}

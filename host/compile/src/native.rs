//! Components to native code, through the worker and the cache.

use std::path::Path;

use roundpen_sandbox::{Error, Guest, Sandbox};

use crate::cache::{self, Cache, cannot};
use crate::{Source, Worker, language};

const NATIVE_CODE: &str = "component.cwasm";
/// Several times what the Python interpreter needs.
const CPU_SECONDS: u64 = 90;
const CPU_SECONDS_WHEN_SMALL: u64 = 20;
const SMALL: usize = 4 << 20;

#[derive(Clone)]
pub struct NativeCompiler {
    pub sandbox: Sandbox,
    pub cache: Cache,
    pub worker: Worker,
}

impl NativeCompiler {
    pub fn load_bytes(&self, component: &[u8]) -> Result<Guest, Error> {
        let seconds = if component.len() < SMALL { CPU_SECONDS_WHEN_SMALL } else { CPU_SECONDS };
        self.load(&cache::key(&[component]), |folder, native_code| {
            let file = folder.join("component.wasm");
            cache::write(&file, component)?;
            self.worker.compile(self.sandbox.layout(), &file, native_code, seconds)?;
            Ok(std::fs::remove_file(&file).map_err(cannot("remove", &file))?)
        })
    }

    /// For a large, trusted component whose hash is known, so that a warm start need not read it.
    pub fn load_interpreter(&self, file: &Path, hash: &str, name: &str) -> Result<Guest, Error> {
        self.load(hash, |_, native_code| {
            self.cache.announce(&format!("Compiling {name} for this machine"));
            self.worker.compile(self.sandbox.layout(), file, native_code, 10 * CPU_SECONDS)
        })
    }

    fn load(
        &self,
        hash: &str,
        compile: impl Fn(&Path, &Path) -> Result<(), Error>,
    ) -> Result<Guest, Error> {
        let key = cache::key(&[hash.as_bytes(), &self.sandbox.compatibility().to_le_bytes()]);
        let entry = self.cache.built("native", &key, |to| compile(to, &to.join(NATIVE_CODE)))?;
        // SAFETY: the worker wrote this file, in a folder that nobody else can write to. The cache
        // has checked that it is as it was written, and never changes a file in place.
        unsafe { self.sandbox.load(&entry.path.join(NATIVE_CODE), language::backtrace) }
    }
}

/// The bytes of a ready component, once it is clear that they are meant as one.
pub fn component_bytes(source: &Source) -> Result<&[u8], Error> {
    const HOW: &str = "build it for wasm32-wasip2 against the worlds in wit/";
    match source.bytes()? {
        bytes @ [0, b'a', b's', b'm', _, _, 1, 0, ..] => Ok(bytes),
        [0, b'a', b's', b'm', _, _, 0, 0, ..] => {
            Err(source.compile_error(format!("is a core module, not a component: {HOW}")).into())
        }
        _ => Err(source
            .compile_error(format!("is not a WebAssembly component, as it lacks the header: {HOW}"))
            .into()),
    }
}

//! One Rust file to a component.

pub mod backtrace;
mod confine;
pub mod frames;
pub mod ready;
mod rustc;
mod sdk;
mod toolchain;

use roundpen_sandbox::{Error, Fault, HostError};
pub use rustc::DebugInfo;
pub use sdk::Sdk;

use crate::cache::{self, Cache};
use crate::{Role, Source, bundle};

const COMPONENT: &str = "component.wasm";

/// A cached source needs no toolchain, so `sdk` is called only on a miss.
pub fn compile(
    cache: &Cache,
    sdk: impl FnOnce() -> Result<Sdk, HostError>,
    source: &Source,
    role: Role,
    stack: u64,
    debug_info: DebugInfo,
) -> Result<Vec<u8>, Error> {
    let text = source.text()?;
    let settings =
        format!("{role:?} {stack} {} {:?}", rustc::INITIAL_HEAP, (rustc::FLAGS, debug_info.flag()));
    let key = cache::key(&[bundle::RUST_SDK, settings.as_bytes(), text.as_bytes()]);
    let entry = cache.built("rust", &key, |folder| {
        let compiled = rustc::compile(&sdk()?, &text, role, stack, debug_info);
        let component = compiled.map_err(|error| match error {
            Error::Guest(Fault { kind, message }) => {
                Fault::new(kind, with_file_name(&message, &source.name)).into()
            }
            host => host,
        })?;
        Ok(cache::write(&folder.join(COMPONENT), component)?)
    })?;
    Ok(cache::read(&entry.path.join(COMPONENT))?)
}

/// Every source is compiled under one name, so that the cache goes by content alone.
pub fn with_file_name(message: &str, name: &str) -> String {
    message.replace(&format!(" {}:", rustc::SOURCE), &format!(" {name}:"))
}

//! Source trees that build.rs embedded. They unpack to the paths that they have in the repository.

use std::path::Path;

use roundpen_sandbox::HostError;

pub const RUST_SDK: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rust-sdk.tar"));
pub const PYTHON_SDK: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/python-sdk.tar"));
pub const NUMPY_SDK: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/numpy-sdk.tar"));
pub const TEXTARENA_ADAPTER: &[u8] =
    include_bytes!(concat!(env!("OUT_DIR"), "/textarena-adapter.tar"));

pub fn unpack(bundle: &[u8], folder: &Path) -> Result<(), HostError> {
    tar::Archive::new(bundle).unpack(folder).map_err(crate::cache::cannot("write", folder))
}

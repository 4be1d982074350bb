use std::fmt::Display;
use std::path::Path;

/// Why a run cannot be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub(crate) String);

pub(crate) fn cannot<E: Display>(verb: &str, path: &Path) -> impl Fn(E) -> StoreError {
    move |cause| StoreError(format!("cannot {verb} {}: {cause}", path.display()))
}

//! Native games that are found by name.

use std::sync::Arc;

use roundpen_sandbox::HostError;

use crate::{GameSpec, Listing, NativeGame};

/// Opens native games by names such as `gymnasium:CartPole-v1`, for
/// [`Executor::with_libraries`](crate::Executor::with_libraries).
pub trait Libraries: Send + Sync {
    /// None if the name belongs to none of these libraries.
    fn open(&self, spec: &GameSpec) -> Result<Option<Arc<dyn NativeGame>>, HostError>;

    /// The games of one library. None if there is no library of that name.
    fn listings(&self, library: &str) -> Result<Option<Vec<Listing>>, HostError>;
}

//! The state that each episode of a guest starts from, and the quickest way to an instance in it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use roundpen_sandbox::{Error, FUEL_PER_SECOND, Instance, Snapshot};

use crate::instance::{FuelUse, TypedInstance};

/// A snapshot takes about as long as this. A guest that loads faster gets one only when it is
/// wanted again, since many are called once.
const WORTH_A_SNAPSHOT: u64 = FUEL_PER_SECOND / 500;

/// How a harness or a game is loaded.
pub trait Load {
    /// The functions that are looked up in each instance.
    type Exports;

    /// A new instance that has not been called.
    fn blank(&self) -> Result<(Instance, Self::Exports), Error>;

    /// A new instance in the loaded state, the slow way.
    fn load(&self, fuel: &mut FuelUse) -> Result<TypedInstance<Self::Exports>, Error>;

    /// Whether loading would have given the same for another episode.
    fn suits_every_episode(&self, loaded: &Instance) -> bool;
}

/// Shared by all instances of one guest under the same limits.
#[derive(Default)]
pub struct LoadedState {
    /// None if there can be none.
    snapshot: OnceLock<Option<Arc<Snapshot>>>,
    /// Held while the guest loads for its snapshot, so that other threads do not repeat the work.
    has_loaded: Mutex<bool>,
}

impl LoadedState {
    /// A new instance in the loaded state. It is the same with a snapshot and without.
    pub fn instance<L: Load>(&self, guest: &L) -> Result<TypedInstance<L::Exports>, Error> {
        if self.snapshot.get().is_none()
            && let Some(loaded) = self.load_for_snapshot(guest)?
        {
            return Ok(loaded);
        }
        self.restored(guest)?.map_or_else(|| guest.load(&mut FuelUse::default()), Ok)
    }

    /// A new instance from the snapshot, if there is one.
    pub fn restored<L: Load>(&self, guest: &L) -> Result<Option<TypedInstance<L::Exports>>, Error> {
        let Some(Some(snapshot)) = self.snapshot.get() else { return Ok(None) };
        let (instance, exports) = guest.blank()?;
        Ok(instance.restored_to(snapshot).map(|instance| TypedInstance { instance, exports }))
    }

    /// Returns the instance that was loaded, unless the snapshot has used it up.
    fn load_for_snapshot<L: Load>(
        &self,
        guest: &L,
    ) -> Result<Option<TypedInstance<L::Exports>>, Error> {
        let mut has_loaded = self.has_loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if self.snapshot.get().is_some() {
            return Ok(None);
        }
        let (mut fuel, is_first) = (FuelUse::default(), !std::mem::replace(&mut *has_loaded, true));
        let loaded = guest.load(&mut fuel);
        match loaded {
            Ok(loaded) if is_first && fuel.total < WORTH_A_SNAPSHOT => Ok(Some(loaded)),
            Ok(TypedInstance { instance, .. }) if guest.suits_every_episode(&instance) => {
                self.snapshot.get_or_init(|| instance.into_snapshot());
                Ok(None)
            }
            Ok(loaded) => {
                self.snapshot.get_or_init(|| None);
                Ok(Some(loaded))
            }
            Err(error) => {
                // Giving up on a snapshot lets the other threads fail at once, not one by one.
                if is_first && matches!(error, Error::Guest(_)) {
                    self.snapshot.get_or_init(|| None);
                }
                Err(error)
            }
        }
    }
}

//! Loaded guests: starting one, calling it, and putting it back into its loaded state.
//!
//! It knows the WIT interfaces, but no game and no agent. It also re-exports the names from
//! `roundpen-compile` and `roundpen-sandbox` that it takes to get a guest.

pub mod bindings;
mod instance;
mod loaded;
pub mod pool;

pub use instance::{FuelUse, Slot, TypedInstance, no_episode, wrong_world};
pub use loaded::{Load, LoadedState};
pub use roundpen_compile::{Cache, Compiler, Language, Program, Role, Source, Worker};
pub use roundpen_sandbox::{
    Error, FUEL_PER_SECOND, Fault, FaultKind, HostError, InstanceState, Interrupt, Limits, Sandbox,
    catch_fault, clip,
};

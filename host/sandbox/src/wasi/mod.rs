//! The little WASI that guests get: wasmtime's, with nothing granted, and with
//! clocks, randomness and output of our own.

mod clocks;
mod output;
mod random;

use std::path::Path;

pub(crate) use clocks::ClockOrigins;
pub use output::OutputTail;
pub(crate) use random::Generator;
use wasmtime::Engine;
use wasmtime::component::{HasSelf, Linker};
use wasmtime_wasi::p2::bindings::{clocks as wasi_clocks, random as wasi_random};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};

use crate::meter::FUEL_PER_IMPORT;
use crate::{HostError, InstanceState};

pub(crate) fn linker(engine: &Engine) -> wasmtime::Result<Linker<InstanceState>> {
    type Ours = HasSelf<InstanceState>;
    let mut linker = Linker::new(engine);
    wasmtime_wasi::p2::add_to_linker_sync(&mut linker)?;
    linker.allow_shadowing(true);
    wasi_clocks::monotonic_clock::add_to_linker::<_, Ours>(&mut linker, seeded)?;
    wasi_clocks::wall_clock::add_to_linker::<_, Ours>(&mut linker, seeded)?;
    wasi_random::random::add_to_linker::<_, Ours>(&mut linker, seeded)?;
    wasi_random::insecure::add_to_linker::<_, Ours>(&mut linker, seeded)?;
    wasi_random::insecure_seed::add_to_linker::<_, Ours>(&mut linker, seeded)?;
    Ok(linker)
}

pub(crate) fn context(output: &OutputTail, data: Option<&Path>) -> Result<WasiCtx, HostError> {
    let mut builder = WasiCtx::builder();
    builder
        .stdout(output.clone())
        .stderr(output.clone())
        .allow_tcp(false)
        .allow_udp(false)
        .allow_ip_name_lookup(false)
        .allow_blocking_current_thread(true);
    if let Some(folder) = data {
        builder.preopened_dir(folder, "/data", FsPerms::ReadOnly).map_err(|error| {
            HostError::because(format!("cannot open the data folder {}", folder.display()), error)
        })?;
    }
    Ok(builder.build())
}

/// Every import reaches the state through here, so none is free.
fn charged(state: &mut InstanceState) -> &mut InstanceState {
    state.meter.charge(FUEL_PER_IMPORT);
    state
}

/// For the imports whose answers depend on the seed.
fn seeded(state: &mut InstanceState) -> &mut InstanceState {
    state.has_used_seed = true;
    charged(state)
}

impl WasiView for InstanceState {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let state = charged(self);
        WasiCtxView { ctx: &mut state.wasi, table: &mut state.resources }
    }
}

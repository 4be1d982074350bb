//! The host's side of `accessors.wat`.

use wasmtime::component::{ComponentNamedList, Instance, Lift, Lower, TypedFunc, WasmList};
use wasmtime::{Result, Store, StoreContext, ensure};

use super::instrument::PREFIX;
use super::pages::Pages;
use crate::{InstanceState, meter};

pub(super) const WASM_PAGE: usize = 64 << 10;

pub(super) struct Accessors<'a> {
    pub store: &'a mut Store<InstanceState>,
    pub instance: Instance,
}

/// Reads an instance's memory, even in the middle of a call.
pub(crate) struct MemoryView {
    /// wasmtime looks up a list's memory anew for each read, so this follows a memory that moves.
    first_byte: WasmList<u8>,
}

impl MemoryView {
    pub fn new(store: &mut Store<InstanceState>, instance: Instance) -> Result<Self> {
        let (first_byte,) = Accessors { store, instance }.call("first-byte", ())?;
        Ok(Self { first_byte })
    }

    pub fn bytes<'a>(&self, store: StoreContext<'a, InstanceState>) -> &'a [u8] {
        let size = store.data().memory.size;
        let start = self.first_byte.as_le_slice(store).as_ptr().expose_provenance();
        // SAFETY: only a component with one memory has the accessors, and the budget never counts
        // more of it than there is. The guest cannot run while its store is borrowed.
        unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(start), size) }
    }
}

impl Accessors<'_> {
    /// The memory's length in bytes.
    pub fn size(&mut self) -> Result<usize> {
        let (pages,): (u32,) = self.call("grow", (0u32,))?;
        Ok(pages as usize * WASM_PAGE)
    }

    pub fn grow_to(&mut self, size: usize) -> Result<()> {
        let missing = size.saturating_sub(self.size()?) / WASM_PAGE;
        let _: (u32,) = self.call("grow", (missing as u32,))?;
        ensure!(self.size()? == size, "the memory cannot have {size} bytes");
        Ok(())
    }

    /// # Safety
    ///
    /// The result may be used only between calls, and until the memory grows or is dropped.
    pub unsafe fn memory(&mut self) -> Result<Pages> {
        let size = self.size()?;
        ensure!(size > 0, "the memory is empty");
        let (first_byte,): (WasmList<u8>,) = self.call("first-byte", ())?;
        let start = first_byte.as_le_slice(&*self.store).as_ptr().expose_provenance();
        // SAFETY: `precompile` lets no component but ours have these exports, so this is all of
        // one linear memory, which wasmtime maps privately. The caller vouches for the rest.
        unsafe { Pages::new(start, size) }
    }

    pub fn globals(&mut self) -> Result<Vec<u64>> {
        let (count,): (u32,) = self.call("count-globals", ())?;
        (0..count).map(|index| self.call("get-global", (index,)).map(|(value,)| value)).collect()
    }

    /// Returns the function that sets the globals to these values.
    pub fn keep_globals(&mut self, values: &[u64]) -> Result<TypedFunc<(), ()>> {
        for (index, value) in (0u32..).zip(values) {
            self.call::<_, ()>("keep-global", (index, *value))?;
        }
        self.function("restore-globals")
    }

    fn function<P: ComponentNamedList + Lower, R: ComponentNamedList + Lift>(
        &mut self,
        name: &str,
    ) -> Result<TypedFunc<P, R>> {
        self.instance.get_typed_func(&mut *self.store, format!("{PREFIX}{name}").as_str())
    }

    fn call<P: ComponentNamedList + Lower, R: ComponentNamedList + Lift>(
        &mut self,
        name: &str,
        arguments: P,
    ) -> Result<R> {
        let function = self.function(name)?;
        meter::unmetered(self.store, |store| function.call(store, arguments))
    }
}

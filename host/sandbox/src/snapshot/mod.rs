//! Returns an instance to a recorded state, with no help from the guest's code.
//!
//! A snapshot is the globals, and the pages of memory that differ from their backing. To restore
//! it, every private page is overwritten. Those pages stay private, so after a few episodes a
//! restore is some copying and no page fault.

mod accessors;
mod faults;
pub(crate) mod instrument;
mod overlay;
mod pages;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use accessors::Accessors;
pub(crate) use accessors::MemoryView;
use faults::FaultWatch;
use overlay::{Mapped, Overlay};
use pages::{PAGE_SIZE, Pages};
use wasmtime::component::{Component, Instance, TypedFunc};
use wasmtime::{Result, Store, ensure};

use crate::{InstanceState, meter};

/// How often a restore looks for pages that are private, but are no longer written.
const RESTORES_BETWEEN_TRIMS: u64 = 32;
/// How often those that were written again after all get another chance.
const RESTORES_BETWEEN_RETRIALS: u64 = 1024;
/// So few cost less to copy than one fault does.
const FEW_PAGES: usize = 32;
/// More added pages than this are mapped from a file, and not copied.
const MANY_PAGES: usize = 256;

type Content = Arc<[u8]>;

/// All the state of an [`Instance`](crate::Instance) at one moment, for any instance of its guest.
pub struct Snapshot {
    guest: Component,
    size: usize,
    globals: Vec<u64>,
    overlay: Option<Overlay>,
    changed: BTreeMap<usize, Content>,
    /// The backing of those other pages that some instance has written. It takes a fault to learn.
    unchanged: Mutex<HashMap<usize, Content>>,
}

/// Keeps one instance restorable to one snapshot.
pub(crate) struct Restorer {
    snapshot: Arc<Snapshot>,
    memory: Pages,
    _overlay: Option<Mapped>,
    restore_globals: TypedFunc<(), ()>,
    /// The memory budget's balance. Any other means that the memory has grown, and may have moved.
    bytes_left: u64,
    /// The pages that were private when `watch` began, in order, with the content to restore.
    private: Vec<(usize, Content)>,
    /// The pages that have been given back lately.
    trimmed: HashSet<usize>,
    watch: FaultWatch,
    restores: u64,
}

impl Snapshot {
    /// Leaves the instance's memory spoilt.
    pub(crate) fn take(store: &mut Store<InstanceState>, instance: Instance) -> Result<Self> {
        ensure!(!store.data().has_had_handles, "the guest has had handles");
        ensure!(pages::can_be_tracked(), "this system does not tell which pages are written");
        let mut accessors = Accessors { store, instance };
        let (size, globals) = (accessors.size()?, accessors.globals()?);
        // SAFETY: the store is borrowed for as long as this is used, and is not called.
        let mut memory = unsafe { accessors.memory()? };
        let private = memory.private()?;
        let mut changed: BTreeMap<_, _> =
            private.iter().map(|page| (*page, copy(memory.get(*page)))).collect();
        // The pool leaves pages private from one instance to the next, so many are unchanged.
        memory.discard(&private)?;
        let unchanged = changed.extract_if(.., |page, content| **content == *memory.get(*page));
        let unchanged = Mutex::new(unchanged.collect());
        let added = first_added_page(store, instance).unwrap_or(memory.len())..memory.len();
        let is_large = changed.range(added.clone()).count() > MANY_PAGES;
        let overlay = is_large.then(|| Overlay::new(added.clone(), &changed).ok()).flatten();
        if overlay.is_some() {
            changed.retain(|page, _| !added.contains(page));
        }
        Ok(Self {
            guest: component_of(store, instance),
            size,
            globals,
            overlay,
            changed,
            unchanged,
        })
    }

    /// The content of these pages, which are in order. It may discard them to find out.
    fn contents(&self, pages: &[usize], memory: &mut Pages) -> Result<Vec<(usize, Content)>> {
        let mut unchanged = self.unchanged.lock().unwrap_or_else(PoisonError::into_inner);
        let is_known =
            |page: &usize| self.changed.contains_key(page) || unchanged.contains_key(page);
        let unknown: Vec<_> = pages.iter().copied().filter(|page| !is_known(page)).collect();
        memory.discard(&unknown)?;
        unchanged.extend(unknown.into_iter().map(|page| (page, copy(memory.get(page)))));
        let content = |page| self.changed.get(page).unwrap_or_else(|| &unchanged[page]).clone();
        Ok(pages.iter().map(|page| (*page, content(page))).collect())
    }
}

fn component_of(store: &Store<InstanceState>, instance: Instance) -> Component {
    instance.instance_pre(store).component().clone()
}

/// Where the memory's initial size ends. None outside the pool, where a memory moves as it grows.
fn first_added_page(store: &Store<InstanceState>, instance: Instance) -> Option<usize> {
    let required = component_of(store, instance).resources_required()?;
    let initial = required.max_initial_memory_size? as usize * accessors::WASM_PAGE;
    store.engine().get_pooling_config().map(|_| initial / *PAGE_SIZE)
}

fn copy(page: &[u8]) -> Content {
    static ZEROS: LazyLock<Content> = LazyLock::new(|| vec![0; *PAGE_SIZE].into());
    if *page == **ZEROS { ZEROS.clone() } else { page.into() }
}

impl Restorer {
    /// Puts an instance of the snapshot's guest into its state.
    ///
    /// # Safety
    ///
    /// The result must be used with this store alone, and be dropped before it.
    pub unsafe fn new(
        snapshot: &Arc<Snapshot>,
        store: &mut Store<InstanceState>,
        instance: Instance,
    ) -> Result<Self> {
        ensure!(!store.data().has_had_handles, "the guest has had handles");
        let is_same_guest =
            snapshot.guest.image_range() == component_of(store, instance).image_range();
        ensure!(is_same_guest, "the snapshot is another guest's");
        let mut accessors = Accessors { store, instance };
        accessors.grow_to(snapshot.size)?;
        let restore_globals = accessors.keep_globals(&snapshot.globals)?;
        // SAFETY: this is used only here and in `restore`, which has the same store to itself,
        // and first checks that the memory has not grown.
        let mut memory = unsafe { accessors.memory()? };
        // SAFETY: it is the same guest, so these pages were added to a memory in the pool.
        let _overlay = snapshot.overlay.as_ref().map(|it| unsafe { it.map(&mut memory) });
        let _overlay = _overlay.transpose()?;
        memory.forbid_huge_pages();
        meter::unmetered(store, |store| restore_globals.call(store, ()))?;
        let (snapshot, bytes_left) = (snapshot.clone(), store.data().memory.bytes_left);
        let (private, trimmed, watch) = (Vec::new(), HashSet::new(), FaultWatch::new());
        let mut this = Self {
            snapshot,
            memory,
            _overlay,
            restore_globals,
            bytes_left,
            private,
            trimmed,
            watch,
            restores: 0,
        };
        ensure!(this.snapshot.changed.keys().all(|page| *page < this.memory.len()));
        this.restore_after_faults()?;
        Ok(this)
    }

    #[inline]
    pub fn note_call(&mut self) {
        self.watch.note_call();
    }

    pub fn restore(&mut self, store: &mut Store<InstanceState>) -> Result<()> {
        // wasmtime can neither shrink a memory nor empty its table of handles.
        ensure!(store.data().memory.bytes_left == self.bytes_left, "the memory has grown");
        ensure!(!store.data().has_had_handles, "the guest has had handles");
        meter::unmetered(store, |store| self.restore_globals.call(store, ()))?;
        self.restores += 1;
        if self.restores % RESTORES_BETWEEN_TRIMS == 2 && self.private.len() > FEW_PAGES {
            self.trim()?;
        }
        if !self.watch.is_quiet() {
            return self.restore_after_faults();
        }
        self.overwrite();
        Ok(())
    }

    fn restore_after_faults(&mut self) -> Result<()> {
        let mut pages = self.memory.private()?;
        if self.private.is_empty() || !pages.iter().eq(self.private.iter().map(|(page, _)| page)) {
            pages.extend(self.snapshot.changed.keys());
            pages.sort();
            pages.dedup();
            self.private = self.snapshot.contents(&pages, &mut self.memory)?;
        }
        self.overwrite();
        self.watch = FaultWatch::new();
        Ok(())
    }

    fn overwrite(&mut self) {
        for (page, content) in &self.private {
            self.memory.get(*page).copy_from_slice(content);
        }
    }

    /// Gives back the pages that the last episode left as they were. They come from a rare episode,
    /// or from an earlier instance in the pool, and would be copied for ever. Some were written
    /// and written back, as a count of references is, so one that returns is then left alone.
    fn trim(&mut self) -> Result<()> {
        let Self { snapshot, memory, private, trimmed, restores, .. } = self;
        if *restores % RESTORES_BETWEEN_RETRIALS < RESTORES_BETWEEN_TRIMS {
            trimmed.clear();
        }
        let is_idle = |(page, content): &&(usize, Content)| {
            !snapshot.changed.contains_key(page)
                && !trimmed.contains(page)
                && *memory.get(*page) == **content
        };
        let idle: Vec<_> = private.iter().filter(is_idle).map(|(page, _)| *page).collect();
        if idle.len() > FEW_PAGES {
            memory.discard(&idle)?;
            private.retain(|(page, _)| idle.binary_search(page).is_err());
            trimmed.extend(idle);
        }
        Ok(())
    }
}

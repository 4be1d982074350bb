//! Makes a file the backing of the pages that a guest added while it loaded.
//!
//! Large tables are then shared between instances, and a restore copies only what was written.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use rustix::mm::{MapFlags, ProtFlags, mmap, mmap_anonymous};

use super::Content;
use super::pages::{PAGE_SIZE, Pages};

const ACCESS: ProtFlags = ProtFlags::READ.union(ProtFlags::WRITE);
const IN_PLACE: MapFlags = MapFlags::PRIVATE.union(MapFlags::FIXED);

pub(super) struct Overlay {
    file: File,
    pages: Range<usize>,
}

/// An overlay in one memory. Dropping it puts back the zeros that wasmtime expects there.
pub(super) struct Mapped {
    start: usize,
    size: usize,
}

impl Overlay {
    /// Of those `pages` that have no content, it holds zeros.
    pub fn new(pages: Range<usize>, contents: &BTreeMap<usize, Content>) -> io::Result<Self> {
        let file = file_in_memory()?;
        file.set_len((pages.len() * *PAGE_SIZE) as u64)?;
        for (page, content) in contents.range(pages.clone()) {
            file.write_all_at(content, ((page - pages.start) * *PAGE_SIZE) as u64)?;
        }
        Ok(Self { file, pages })
    }

    /// # Safety
    ///
    /// The memory must stay at its address until the result is dropped, and must have no
    /// backing but zeros for these pages.
    pub unsafe fn map(&self, memory: &mut Pages) -> io::Result<Mapped> {
        assert!(self.pages.end <= memory.len());
        let start = memory.get(self.pages.start).as_mut_ptr();
        // The guard exists before `mmap`, since a failed call may have removed the old mapping.
        let mapped =
            Mapped { start: start.expose_provenance(), size: self.pages.len() * *PAGE_SIZE };
        // SAFETY: the range is within the memory, and stays private and writable.
        unsafe { mmap(start.cast(), mapped.size, ACCESS, IN_PLACE, &self.file, 0)? };
        Ok(mapped)
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        let start = std::ptr::with_exposed_provenance_mut(self.start);
        // SAFETY: `map` has been promised that the memory is still there.
        if let Err(error) = unsafe { mmap_anonymous(start, self.size, ACCESS, IN_PLACE) } {
            // If the file stayed mapped, the pool would hand this guest's data to the next one.
            eprintln!("cannot clear a guest's memory: {error}");
            std::process::abort();
        }
    }
}

#[cfg(target_os = "linux")]
fn file_in_memory() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("roundpen-snapshot", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

#[cfg(not(target_os = "linux"))]
fn file_in_memory() -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

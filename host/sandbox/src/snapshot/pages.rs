//! A private mapping, as the kernel's pages.
//!
//! Until it is written, a page of such a mapping is that of its *backing*: a file, or zeros. The
//! first write makes a *private* copy, which takes a page fault, and Linux lists those copies.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::LazyLock;
use std::{io, ptr, slice};

use rustix::mm::{Advice, MapFlags, ProtFlags, madvise, mmap_anonymous, munmap};
use wasmtime::{Result, ensure};

use super::faults;

pub(super) static PAGE_SIZE: LazyLock<usize> = LazyLock::new(rustix::param::page_size);

pub(super) struct Pages {
    start: usize,
    count: usize,
}

impl Pages {
    /// # Safety
    ///
    /// The bytes must be privately mapped, and writable. Nothing else may use them while a
    /// method runs or its result is borrowed.
    pub unsafe fn new(start: usize, size: usize) -> Result<Self> {
        ensure!((start | size).is_multiple_of(*PAGE_SIZE), "the memory is not of whole pages");
        Ok(Self { start, count: size / *PAGE_SIZE })
    }

    /// In making a huge page, the kernel would make its parts private without a fault.
    pub fn forbid_huge_pages(&mut self) {
        // SAFETY: the advice changes no content. It fails where there are no huge pages.
        #[cfg(target_os = "linux")]
        let _ = unsafe {
            madvise(self.address(0).cast(), self.count * *PAGE_SIZE, Advice::LinuxNoHugepage)
        };
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn get(&mut self, page: usize) -> &mut [u8] {
        assert!(page < self.count);
        // SAFETY: the page is within the mapping, and `new` has been promised the rest.
        unsafe { slice::from_raw_parts_mut(self.address(page), *PAGE_SIZE) }
    }

    /// The private pages, in order. Some that have only been read as zeros may be among them.
    pub fn private(&self) -> io::Result<Vec<usize>> {
        // The flags of an entry, from the kernel's admin-guide/mm/pagemap.
        const PRESENT_OR_SWAPPED: u64 = 0b11 << 62;
        const FILE: u64 = 1 << 61;
        let mut entries = vec![[0; size_of::<u64>()]; self.count];
        let offset = self.start / *PAGE_SIZE * size_of::<u64>();
        // The pagemap is opened each time: after a fork, an open file would describe the parent.
        File::open("/proc/self/pagemap")?
            .read_exact_at(entries.as_flattened_mut(), offset as u64)?;
        let is_private = |entry: u64| entry & PRESENT_OR_SWAPPED != 0 && entry & FILE == 0;
        Ok((0..self.count).filter(|page| is_private(u64::from_ne_bytes(entries[*page]))).collect())
    }

    /// Puts these pages, which are in order, back to their backing.
    pub fn discard(&mut self, pages: &[usize]) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        const DISCARD: Advice = Advice::LinuxDontNeed;
        #[cfg(not(target_os = "linux"))]
        const DISCARD: Advice = Advice::DontNeed;
        for run in pages.chunk_by(|page, next| page + 1 == *next) {
            assert!(run[0] + run.len() <= self.count);
            // SAFETY: the pages are within the mapping, and none is borrowed.
            unsafe { madvise(self.address(run[0]).cast(), run.len() * *PAGE_SIZE, DISCARD)? };
        }
        Ok(())
    }

    fn address(&self, page: usize) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.start + page * *PAGE_SIZE)
    }
}

/// Whether this system lists private pages and counts their faults. Some that pass for Linux do not.
pub(super) fn can_be_tracked() -> bool {
    static WORKS: LazyLock<bool> =
        LazyLock::new(|| cfg!(target_os = "linux") && try_tracking().unwrap_or(false));
    *WORKS
}

fn try_tracking() -> Result<bool> {
    let (size, access) = (2 * *PAGE_SIZE, ProtFlags::READ | ProtFlags::WRITE);
    // SAFETY: the mapping is new, private and writable, and is last used before it is removed.
    unsafe {
        let start = mmap_anonymous(ptr::null_mut(), size, access, MapFlags::PRIVATE)?;
        let works = Pages::new(start.expose_provenance(), size).and_then(|mut pages| {
            pages.forbid_huge_pages();
            let before = faults::count();
            pages.address(1).write_volatile(1);
            let is_seen = faults::count() != before && pages.private()? == [1];
            pages.discard(&[1])?;
            Ok(is_seen && pages.address(1).read_volatile() == 0)
        });
        munmap(start, size)?;
        works
    }
}

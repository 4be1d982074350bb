//! Puts a harness back as it was loaded, many times faster than a new instance.
//!
//! All of a program's state hangs off its statics, the allocator's included. So
//! copying the statics back forgets the heap, provided that the allocator then
//! takes the old pages again and does not grow the memory anew.

use std::arch::wasm32::{memory_grow, memory_size};
use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

const PAGE: usize = 64 << 10;
const FAILED: usize = usize::MAX;

unsafe extern "C" {
    static mut __global_base: u8;
    static mut __data_end: u8;
    static __heap_end: u8;
    static __stack_high: u8;
}

/// Bytes that `sbrk` has given out.
static TAKEN: AtomicUsize = AtomicUsize::new(0);
/// The address of the first copy of the statics, once it exists.
static SNAPSHOT: AtomicUsize = AtomicUsize::new(0);

/// The C library's `sbrk`, for an allocator that never gives pages back.
pub fn sbrk(bytes: isize) -> usize {
    let base = (&raw const __heap_end).expose_provenance();
    let start = base + TAKEN.load(Relaxed);
    let Some(end) = start.checked_add_signed(bytes) else { return FAILED };
    let missing_pages = end.div_ceil(PAGE).saturating_sub(memory_size::<0>());
    if missing_pages > 0 && memory_grow::<0>(missing_pages) == FAILED {
        return FAILED;
    }
    TAKEN.store(end - base, Relaxed);
    start
}

/// The first call records the statics, and each later one puts them back.
///
/// # Safety
///
/// Nothing may be allocated before the first call, and no allocation or
/// reference to a static may be used across any call.
#[inline(never)]
pub unsafe fn rewind() {
    let statics = ptr::with_exposed_provenance_mut::<u8>((&raw mut __global_base).addr());
    let length = (&raw const __data_end).addr() - statics.addr();
    match SNAPSHOT.load(Relaxed) {
        0 => {
            // Roundpen links with a gap above the stack, so that the memory need not grow.
            let gap = (&raw const __stack_high).expose_provenance();
            let snapshot = match statics.addr().saturating_sub(gap) >= length {
                true => gap,
                false => sbrk(length.next_multiple_of(PAGE) as isize),
            };
            assert_ne!(snapshot, FAILED, "no memory for a copy of the statics");
            SNAPSHOT.store(snapshot, Relaxed);
            std::hint::black_box((&SNAPSHOT, &TAKEN));
            // SAFETY: the linker's symbols bound the statics, and `snapshot` has that much room.
            unsafe { ptr::copy(statics, ptr::with_exposed_provenance_mut(snapshot), length) };
        }
        // SAFETY: as above, and the caller holds on to nothing that changes.
        snapshot => unsafe { ptr::copy(ptr::with_exposed_provenance(snapshot), statics, length) },
    }
}

//! Keeps a few freed blocks of each small size. Every call into a guest allocates its
//! arguments and its result, and the way to dlmalloc passes four fuel checks.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

const GRAIN: usize = 16;
const LARGEST: usize = 1024;
/// Few, so that little memory is kept from other sizes.
const KEPT_OF_EACH_SIZE: u32 = 32;

/// A list's first block and its length. A block in a list holds the next one's address.
struct FreeLists([Cell<(*mut u8, u32)>; LARGEST / GRAIN + 1]);

// SAFETY: a component has one thread.
unsafe impl Sync for FreeLists {}

#[global_allocator]
static ALLOCATOR: FreeLists = FreeLists([const { Cell::new((null_mut(), 0)) }; _]);

/// The list that serves a layout, and the layout of that list's blocks.
#[inline(always)]
fn class(layout: Layout) -> Option<(usize, Layout)> {
    if layout.size() > LARGEST || layout.align() > GRAIN {
        return None;
    }
    let index = layout.size().div_ceil(GRAIN);
    Some((index, Layout::from_size_align(index * GRAIN, GRAIN).ok()?))
}

/// Out of line, so that the way to a kept block needs no frame.
#[cold]
#[inline(never)]
unsafe fn take(layout: Layout) -> *mut u8 {
    // SAFETY: the caller's layout has a size.
    unsafe { System.alloc(layout) }
}

// SAFETY: every block comes from `System`, with its class's layout if it has a class, and is
// either in use or in one list. No size is zero, so a block has room for an aligned address.
unsafe impl GlobalAlloc for FreeLists {
    #[inline(always)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        unsafe {
            let Some((index, block)) = class(layout) else { return take(layout) };
            let (first, length @ 1..) = self.0[index].get() else { return take(block) };
            self.0[index].set((first.cast::<*mut u8>().read(), length - 1));
            first
        }
    }

    #[inline(always)]
    unsafe fn dealloc(&self, freed: *mut u8, layout: Layout) {
        // SAFETY: see above.
        unsafe {
            let Some((index, block)) = class(layout) else { return System.dealloc(freed, layout) };
            let (first, length @ ..KEPT_OF_EACH_SIZE) = self.0[index].get() else {
                return System.dealloc(freed, block);
            };
            freed.cast::<*mut u8>().write(first);
            self.0[index].set((freed, length + 1));
        }
    }

    #[inline(always)]
    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: see above; the caller vouches that `size` makes a valid layout.
        unsafe {
            let wanted = Layout::from_size_align_unchecked(size, layout.align());
            match (class(layout), class(wanted)) {
                (None, None) => System.realloc(old, layout, size),
                (from, to) if from == to => old,
                _ => {
                    let new = self.alloc(wanted);
                    if !new.is_null() {
                        new.copy_from_nonoverlapping(old, size.min(layout.size()));
                        self.dealloc(old, layout);
                    }
                    new
                }
            }
        }
    }
}

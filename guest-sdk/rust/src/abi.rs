//! The canonical ABI's layouts, for the functions that are called at every step.
//!
//! Generated bindings free a result in a post-return function, which makes the host enter the
//! guest a second time. The functions built on this keep their result until the next call.
//! With them, Rust harnesses play the built-in games 1.04 to 1.11 times as fast.

use std::cell::Cell;

use crate::harness_export::FaultKind;

/// The address of a result.
pub type Returned = *const u8;

/// A `string` or a `list`, whose owner must outlive the call.
#[repr(C)]
pub struct List(*const u8, usize);

impl List {
    #[inline]
    pub fn of<T>(items: &[T]) -> Self {
        Self(items.as_ptr().cast(), items.len())
    }
}

/// A `result<T, fault>`. This `repr` lays an enum out as the canonical ABI does a variant.
#[repr(C, u8)]
pub enum Answer<T> {
    Ok(T),
    Fault(FaultKind, List),
}

type Area = [u32; 8];

thread_local! {
    static AREA: Cell<Area> = const { Cell::new([0; _]) };
}

impl<T> Answer<T> {
    /// Leaves it where the host can read it once the function has returned.
    #[inline]
    pub fn returned(self) -> Returned {
        const { assert!(size_of::<Self>() <= size_of::<Area>()) };
        const { assert!(align_of::<Self>() <= align_of::<Area>()) };
        let area = AREA.with(Cell::as_ptr);
        // SAFETY: the area fits, as asserted, and nothing refers to it.
        unsafe { area.cast::<Self>().write(self) };
        area.cast()
    }
}

/// A `string` argument.
///
/// # Safety
///
/// The host must have passed these two for a string, and nothing else may take them.
#[inline]
pub unsafe fn text(start: *mut u8, length: usize) -> String {
    // SAFETY: the host has written this much UTF-8 into a block from the global allocator.
    unsafe { String::from_raw_parts(start, length, length) }
}

pub use wit_bindgen::rt::run_ctors_once;

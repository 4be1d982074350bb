//! What numpy's modules expect of Emscripten's runtime, and the interpreter's libc does not export.
//!
//! This is no part of the crate: build.rs compiles it to a shared WebAssembly library, and has
//! that export the 128-bit arithmetic of Rust's own `compiler_builtins` too.

#![no_std]

use core::arch::wasm32::unreachable;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unreachable()
}

/// A `long double` is passed as its two halves.
#[unsafe(no_mangle)]
extern "C" fn __signbitl(_low: u64, high: u64) -> i32 {
    (high >> 63) as i32
}

#[unsafe(no_mangle)]
extern "C" fn __fpclassifyl(low: u64, high: u64) -> i32 {
    const NAN: i32 = 0;
    const INFINITE: i32 = 1;
    const ZERO: i32 = 2;
    const SUBNORMAL: i32 = 3;
    const NORMAL: i32 = 4;
    match (high >> 48 & 0x7fff, low | high << 16) {
        (0, 0) => ZERO,
        (0, _) => SUBNORMAL,
        (0x7fff, 0) => INFINITE,
        (0x7fff, _) => NAN,
        _ => NORMAL,
    }
}

/// Stands in for `clock`, which only seeds the choice of a sort's pivots.
#[unsafe(no_mangle)]
extern "C" fn stopped_clock() -> i32 {
    0
}

/// Each C++ `throw` begins here, and so becomes a trap.
#[unsafe(no_mangle)]
extern "C" fn __cxa_allocate_exception(_size: i32) -> i32 {
    unreachable()
}

// The rest is for exceptions in flight, of which there are none. Only the linker needs it.

#[unsafe(no_mangle)]
extern "C" fn __cxa_free_exception(_: i32) {}

#[unsafe(no_mangle)]
extern "C" fn __cxa_throw(_: i32, _: i32, _: i32) {}

#[unsafe(no_mangle)]
extern "C" fn __cxa_begin_catch(_: i32) -> i32 {
    0
}

#[unsafe(no_mangle)]
extern "C" fn __cxa_end_catch() {}

#[unsafe(no_mangle)]
extern "C" fn _Unwind_CallPersonality(_: i32) -> i32 {
    0
}

#[unsafe(no_mangle)]
static __wasm_lpad_context: [u32; 3] = [0; 3];

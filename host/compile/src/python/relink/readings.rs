//! Erases what the build read from the clock and from randomness before the prelude could hide them.

use anyhow::{Context, Result};

use super::image::Image;

/// The variables that constructors fill: a library's base, an offset from it and a length.
const VARIABLES: [(&str, usize, usize); 4] = [
    // The cookie, keys and generator of mimalloc, which is linked in but never allocates.
    ("libpython3.14.so:memory_base", 2_581_212, 140),
    // When mimalloc started, and how long a reading of the clock took.
    ("libpython3.14.so:memory_base", 3_119_352, 16),
    // `__stack_chk_guard`
    ("libc.so:memory_base", 207_828, 4),
    // The time that `time.process_time` counts from.
    ("libwasi-emulated-process-clocks.so:memory_base", 8, 16),
];

pub fn erase(image: &mut Image<'_>) -> Result<()> {
    let stack = ..image.globals[0] as usize;
    image.memory[stack].fill(0);
    for (base, offset, length) in VARIABLES {
        let base = image.addresses.get(base).with_context(|| format!("there is no {base}"))?;
        image.memory[*base as usize + offset..][..length].fill(0);
    }
    Ok(())
}

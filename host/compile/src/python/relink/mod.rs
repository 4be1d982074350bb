//! Links a built interpreter statically.
//!
//! componentize-py leaves CPython, libc and its own runtime as a dozen shared libraries. Each
//! instance then links them anew, every address is read from a global, and even `malloc` is
//! five calls deep, each with its own fuel check. Once the snapshot is taken none of that can
//! change, so the libraries are merged into one module, with constants for addresses and
//! small or hot functions inlined. This handles the output of the pinned version only.

mod emit;
mod image;
mod inline;
mod optimize;
mod readings;
mod sizes;
mod stack;
mod wiring;

use anyhow::{Result, bail};
use wit_component::{ComponentEncoder, DecodedWasm, StringEncoding};

/// The UTF-8 patches in `text.wat` make Python harnesses play up to 1.18 times as fast.
const PATCHES: [&str; 2] = [include_str!("allocator.wat"), include_str!("text.wat")];
/// Written by bench/hot-calls. It decides only speed, so it may be out of date. Inlining by it
/// makes Python harnesses play 1.02 to 1.25 times as fast.
const PROFILE: &str = include_str!("hot-calls.txt");

/// All that decides the output, for the cache's key.
pub const RECIPE: [&[u8]; 14] = [
    include_bytes!("mod.rs"),
    include_bytes!("emit.rs"),
    include_bytes!("image.rs"),
    include_bytes!("inline.rs"),
    include_bytes!("optimize.rs"),
    include_bytes!("readings.rs"),
    include_bytes!("sizes.rs"),
    include_bytes!("stack.rs"),
    include_bytes!("wiring.rs"),
    sizes::PATCH.as_bytes(),
    stack::PATCH.as_bytes(),
    PATCHES[0].as_bytes(),
    PATCHES[1].as_bytes(),
    PROFILE.as_bytes(),
];

pub fn relink(component: &[u8]) -> Result<Vec<u8>> {
    let patches = PATCHES.iter().map(wat::parse_str).collect::<Result<Vec<_>, _>>()?;
    let (sizes, stack) = (wat::parse_str(sizes::PATCH)?, wat::parse_str(stack::PATCH)?);
    let mut image = image::Image::link(&wiring::Wiring::read(component)?)?;
    readings::erase(&mut image)?;
    patches.iter().try_for_each(|patch| image.patch(patch))?;
    sizes::widen(&mut image, &sizes)?;
    stack::extend(&mut image, &stack)?;
    stack::spend(&mut image, "_Py_Dealloc")?;
    optimize::optimize(&mut image);
    optimize::follow_profile(&mut image, PROFILE);
    componentize_like(component, emit::module(&image))
}

/// Makes a module into a component with the same world as another.
pub fn componentize_like(component: &[u8], mut module: Vec<u8>) -> Result<Vec<u8>> {
    let DecodedWasm::Component(resolve, world) = wit_component::decode(component)? else {
        bail!("the interpreter is not a component");
    };
    wit_component::embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8)?;
    ComponentEncoder::default().validate(true).module(&module)?.encode()
}

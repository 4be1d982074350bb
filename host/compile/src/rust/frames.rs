//! Which of its author's functions a running Rust guest is in, inlined or not.

use std::collections::{BTreeMap, HashMap};

use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian};
use roundpen_sandbox::clip;
use wasmparser::{Parser, Payload, TypeRef};
use wasmtime::{FrameInfo, WasmBacktrace};

/// The crates that every guest is linked with.
const LIBRARIES: [&str; 15] = [
    "__rustc",
    "alloc",
    "compiler_builtins",
    "core",
    "getrandom",
    "hashbrown",
    "ppv_lite86",
    "rand",
    "rand_chacha",
    "rand_core",
    "regex_lite",
    "roundpen_guest",
    "std",
    "wasip2",
    "wit_bindgen",
];
const MAX_NAME_BYTES: usize = 200;

/// What a component's debug information says. With none, only functions that were not inlined
/// are known, by their symbols.
#[derive(Default)]
pub struct Functions {
    /// The address of each function's body, by its index. Addresses count from the code section.
    starts: HashMap<u32, u64>,
    /// The author's innermost function from each address on.
    by_address: BTreeMap<u64, Option<String>>,
}

impl Functions {
    /// Reads the component's first module, which is rustc's. The others only pass calls on.
    pub fn read(component: &[u8]) -> anyhow::Result<Self> {
        let (mut this, mut sections) = (Self::default(), HashMap::new());
        let (mut index, mut code) = (0, 0..0);
        for payload in Parser::new(0).parse_all(component) {
            match payload? {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        index += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::CodeSectionStart { range, .. } => code = range,
                Payload::CodeSectionEntry(body) => {
                    this.starts.insert(index, (body.range().start - code.start) as u64);
                    index += 1;
                }
                Payload::CustomSection(it) => drop(sections.insert(it.name(), it.data())),
                Payload::End(_) if !code.is_empty() => break,
                _ => {}
            }
        }
        let dwarf = Dwarf::load(|id| {
            let bytes = sections.get(id.name()).copied().unwrap_or_default();
            anyhow::Ok(EndianSlice::new(bytes, LittleEndian))
        })?;
        let context = addr2line::Context::from_dwarf(dwarf)?;
        for (address, length, _) in
            context.find_location_range(0, (code.end - code.start) as u64)?
        {
            let (mut frames, mut name) = (context.find_frames(address).skip_all_loads()?, None);
            while let (None, Some(frame)) = (&name, frames.next()?) {
                name = frame.function.and_then(|it| authors_name(&it.raw_name().ok()?));
            }
            this.by_address.insert(address, name);
            this.by_address.entry(address + length).or_default();
        }
        Ok(this)
    }

    /// The innermost function that is not a library's.
    pub fn innermost(&self, backtrace: &WasmBacktrace) -> Option<String> {
        backtrace.frames().iter().find_map(|frame| {
            let symbol = frame.func_name()?;
            self.inlined_at(frame).or_else(|| authors_name(symbol))
        })
    }

    fn inlined_at(&self, frame: &FrameInfo) -> Option<String> {
        if frame.module().name().is_some_and(|name| name.starts_with("wit-component")) {
            return None;
        }
        let address = self.starts.get(&frame.func_index())? + frame.func_offset()? as u64;
        self.by_address.range(..=address).next_back()?.1.clone()
    }
}

/// A closure counts as the function around it.
fn authors_name(symbol: &str) -> Option<String> {
    let name = format!("{:#}", rustc_demangle::try_demangle(symbol).ok()?);
    let (krate, _) = name.trim_start_matches('<').split_once("::")?;
    // A trait's method on a slice, a reference or a number begins with no crate's name.
    let is_crate = krate.chars().all(|it| it.is_alphanumeric() || it == '_');
    if !is_crate || LIBRARIES.contains(&krate) || name.contains("__roundpen") {
        return None;
    }
    let name = name.split("::{").next()?.replace(&format!("{krate}::"), "");
    Some(clip(&name, MAX_NAME_BYTES).into())
}

//! Puts a script into a copy of the interpreter, without running either.
//!
//! Its parts become data segments, and a new function hands them to `load` when the component
//! is instantiated. That function allocates and frees just as a host's call would, so the heap,
//! and with it every `id()`, is as if the host had made the call.

use anyhow::{Context, Result};
use roundpen_sandbox::Limits;
use roundpen_sandbox::binary::{self, HEADER, Section};
use wasm_encoder::{ComponentSectionId, Encode, ExportKind, Function, SectionId, ValType};
use wasmparser::{Parser, Payload};

use crate::python::{Script, componentize_like};

const LOAD: &str = "roundpen:guest/source@0.1.0#load";
/// wit-component has this export called once the imports are ready.
const INITIALIZE: &str = "_initialize";
const NO_PARAMETERS_OR_RESULTS: [u8; 3] = [0x60, 0, 0];
const PASSIVE: u8 = 1;

pub fn embed(interpreter: &[u8], script: &Script) -> Result<Vec<u8>> {
    let parts = binary::sections(interpreter)?;
    let modules = parts.iter().filter(|it| it.id == ComponentSectionId::CoreModule as u8);
    let python = modules.max_by_key(|it| it.content.len()).context("there is no core module")?;
    let bytecode = script.bytecode(&Limits::default());
    let arguments = [script.name.as_bytes(), script.text.as_bytes(), bytecode];
    componentize_like(interpreter, with_loader(python.content, arguments, script.stack)?)
}

/// What the additions must know of the module.
#[derive(Default)]
struct Layout<'a> {
    types: u32,
    functions: u32,
    segments: u32,
    exports: Vec<wasmparser::Export<'a>>,
}

impl<'a> Layout<'a> {
    fn of(module: &'a [u8]) -> Result<Self> {
        let mut layout = Self::default();
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                Payload::TypeSection(types) => layout.types = types.count(),
                // The relinked interpreter imports nothing but functions.
                Payload::ImportSection(imports) => layout.functions += imports.count(),
                Payload::FunctionSection(functions) => layout.functions += functions.count(),
                Payload::DataSection(segments) => layout.segments = segments.count(),
                Payload::ExportSection(exports) => {
                    layout.exports = exports.into_iter().collect::<Result<_, _>>()?;
                }
                _ => {}
            }
        }
        Ok(layout)
    }

    fn function(&self, name: &str) -> Result<u32> {
        let export = self.exports.iter().find(|export| export.name == name);
        Ok(export.with_context(|| format!("the interpreter does not export {name}"))?.index)
    }
}

fn with_loader(module: &[u8], arguments: [&[u8]; 3], stack: u32) -> Result<Vec<u8>> {
    let layout = Layout::of(module)?;
    let export = [encoded(INITIALIZE), encoded(&ExportKind::Func), encoded(&layout.functions)];
    let segments = arguments.map(|bytes| [vec![PASSIVE], encoded(bytes)].concat());
    let additions = [
        (SectionId::Type, 1, NO_PARAMETERS_OR_RESULTS.to_vec()),
        (SectionId::Function, 1, encoded(&layout.types)),
        (SectionId::Export, 1, export.concat()),
        (SectionId::Code, 1, encoded(&loader(&layout, arguments, stack)?)),
        (SectionId::Data, 3, segments.concat()),
    ];
    let mut longer = module[..HEADER].to_vec();
    for Section { id, content, .. } in binary::sections(module)? {
        if id == SectionId::Code as u8 {
            let count = encoded(&(layout.segments + 3));
            binary::push(&mut longer, SectionId::DataCount as u8, &count);
        }
        match additions.iter().find(|(section, ..)| *section as u8 == id) {
            Some((_, count, new)) => {
                binary::push(&mut longer, id, &binary::extended(content, *count, new)?)
            }
            None => binary::push(&mut longer, id, content),
        }
    }
    Ok(longer)
}

fn loader(layout: &Layout<'_>, arguments: [&[u8]; 3], stack: u32) -> Result<Function> {
    let mut function = Function::new([(1, ValType::I32)]);
    let mut code = function.instructions();
    for (segment, bytes) in (layout.segments..).zip(arguments) {
        let length = i32::try_from(bytes.len())?;
        code.i32_const(0).i32_const(0).i32_const(1).i32_const(length);
        code.call(layout.function("cabi_realloc")?).local_tee(0);
        code.i32_const(0).i32_const(length).memory_init(0, segment);
        code.local_get(0).i32_const(length);
    }
    code.i32_const(stack.cast_signed());
    // The first byte of a result is 0 for `ok`.
    let first_byte = wasm_encoder::MemArg { offset: 0, align: 0, memory_index: 0 };
    code.call(layout.function(LOAD)?).local_tee(0).i32_load8_u(first_byte);
    code.if_(wasm_encoder::BlockType::Empty).unreachable().end();
    code.local_get(0).call(layout.function(&format!("cabi_post_{LOAD}"))?).end();
    Ok(function)
}

fn encoded(value: &(impl Encode + ?Sized)) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}

//! Writes the live part of an image as one core module.

use std::collections::HashMap;

use wasm_encoder::{
    CodeSection, ConstExpr, DataSection, ElementSection, Elements, EntityType, ExportKind,
    ExportSection, FunctionSection, GlobalSection, GlobalType, ImportSection, Instruction,
    MemorySection, MemoryType, Module, NameMap, NameSection, RefType, TableSection, TableType,
    TypeSection, ValType,
};

use super::image::Image;
use super::optimize::live_functions;

/// Data segments leave out each block of this many zeros.
const BLOCK: usize = 64;

pub fn module(image: &Image<'_>) -> Vec<u8> {
    let mut live = live_functions(image);
    // Imports come first. The rest keep their order, in which callers lie near their callees.
    live.sort_by_key(|index| (image.functions[*index as usize].host.is_none(), *index));
    let new_index: HashMap<u32, u32> = live.iter().copied().zip(0..).collect();

    // The stack pointer stays the first global, where the sandbox looks for it.
    let mut kept_globals = vec![0];
    let mut new_global = |old: &u32| {
        let known = kept_globals.iter().position(|kept| kept == old);
        known.unwrap_or_else(|| {
            kept_globals.push(*old);
            kept_globals.len() - 1
        }) as u32
    };
    let (mut imports, mut functions) = (ImportSection::new(), FunctionSection::new());
    let (mut bodies, mut function_names) = (CodeSection::new(), NameMap::new());
    for index in &live {
        let function = &image.functions[*index as usize];
        function_names.append(new_index[index], function.name);
        if let Some(interface) = function.host {
            imports.import(interface, function.name, EntityType::Function(function.signature));
            continue;
        }
        let mut body = wasm_encoder::Function::new_with_locals_types(function.locals.clone());
        for instruction in &function.code {
            match instruction {
                Instruction::Call(old) => body.instruction(&Instruction::Call(new_index[old])),
                Instruction::GlobalGet(old) => {
                    body.instruction(&Instruction::GlobalGet(new_global(old)))
                }
                Instruction::GlobalSet(old) => {
                    body.instruction(&Instruction::GlobalSet(new_global(old)))
                }
                other => body.instruction(other),
            };
        }
        functions.function(function.signature);
        bodies.function(&body);
    }

    let mut types = TypeSection::new();
    image.signatures.iter().for_each(|signature| types.ty().func_type(signature));
    let mut globals = GlobalSection::new();
    for old in kept_globals {
        let kind = GlobalType { val_type: ValType::I32, mutable: true, shared: false };
        globals.global(kind, &ConstExpr::i32_const(image.globals[old as usize]));
    }
    let mut exports = ExportSection::new();
    exports.export("memory", ExportKind::Memory, 0);
    for (name, function) in &image.exports {
        exports.export(name, ExportKind::Func, new_index[function]);
    }
    let (table, elements) = table(image, &new_index);
    let (memory, data) = memory(image);
    let mut names = NameSection::new();
    names.functions(&function_names);

    let mut module = Module::new();
    module.section(&types).section(&imports).section(&functions).section(&table).section(&memory);
    module.section(&globals).section(&exports).section(&elements).section(&bodies).section(&data);
    module.section(&names);
    module.finish()
}

/// With a fixed size and constant offsets, wasmtime fills a table lazily and checks it cheaply.
fn table(image: &Image<'_>, new_index: &HashMap<u32, u32>) -> (TableSection, ElementSection) {
    let size = image.table.last_key_value().map_or(0, |(slot, _)| *slot as u64 + 1);
    let (mut table, mut elements) = (TableSection::new(), ElementSection::new());
    let element_type = RefType::FUNCREF;
    table.table(TableType {
        element_type,
        table64: false,
        minimum: size,
        maximum: Some(size),
        shared: false,
    });
    let slots: Vec<_> = image.table.iter().collect();
    for run in slots.chunk_by(|(slot, _), (next, _)| **slot + 1 == **next) {
        let functions = run.iter().map(|(_, function)| new_index[function]).collect();
        elements.active(None, &ConstExpr::i32_const(*run[0].0), Elements::Functions(functions));
    }
    (table, elements)
}

fn memory(image: &Image<'_>) -> (MemorySection, DataSection) {
    let (mut memory, mut data) = (MemorySection::new(), DataSection::new());
    memory.memory(MemoryType {
        minimum: image.pages,
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    });
    let is_zero = |block: &[u8]| block == &[0; BLOCK][..block.len()];
    let blocks: Vec<_> = image.memory.chunks(BLOCK).collect();
    let mut address = 0;
    for run in blocks.chunk_by(|block, next| is_zero(block) == is_zero(next)) {
        if !is_zero(run[0]) {
            data.active(0, &ConstExpr::i32_const(address as i32), run.concat());
        }
        address += run.len() * BLOCK;
    }
    (memory, data)
}

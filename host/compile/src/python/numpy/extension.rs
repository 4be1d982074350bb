//! One of numpy's extension modules, as a shared library that componentize-py can link.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{
    CodeSection, ElementSection, Encode, ExportSection, Function, FunctionSection, ImportSection,
    Instruction, Module, TypeSection, ValType,
};
use wasmparser::{
    CodeSectionReader, ElementSectionReader, ExportSectionReader, FunctionBody,
    FunctionSectionReader, ImportSectionReader, Operator, Parser, Payload, TypeRef,
    TypeSectionReader,
};

use super::edits::{self, Edit, Short};

/// Emscripten's names for what libc or `support.rs` has under another. Its `clock` has another
/// type than WASI's, and the linker allows a name only one.
const RENAMED: [(&str, &str); 2] = [("fiprintf", "fprintf"), ("clock", "stopped_clock")];

pub fn port(name: &str, bytes: &[u8]) -> Result<Vec<u8>> {
    let (edits, short) = edits::of_code(name);
    for Edit { at, old, .. } in edits {
        let found = bytes.get(*at..).is_some_and(|code| code.starts_with(&encoded(old)));
        ensure!(found, "the code at {at:#x} is not {old:?}");
    }
    let mut module = Module::new();
    let mut port = Port { name, own: own_symbols(bytes)?, edits, short, ..Port::default() };
    port.parse_core_module(&mut module, Parser::new(0), bytes)?;
    Ok(module.finish())
}

/// What the module both exports and imports, so that another library could override it.
fn own_symbols(bytes: &[u8]) -> Result<HashSet<&str>> {
    let (mut imported, mut exported) = (HashSet::new(), HashSet::new());
    for payload in Parser::new(0).parse_all(bytes) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    imported.insert(import?.name);
                }
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    exported.insert(export?.name);
                }
            }
            _ => {}
        }
    }
    Ok(&imported & &exported)
}

fn encoded(code: &[Instruction<'_>]) -> Vec<u8> {
    let mut bytes = Vec::new();
    code.iter().for_each(|instruction| instruction.encode(&mut bytes));
    bytes
}

#[derive(Default)]
struct Port<'a> {
    name: &'a str,
    own: HashSet<&'a str>,
    edits: &'a [Edit],
    /// Each gets an adapter that drops the last argument, and takes its place in the table.
    short: &'a [Short],
    /// How many of each the module has. The adapters' come after them.
    types: u32,
    functions: u32,
    is_in_table: bool,
}

impl Port<'_> {
    /// All libraries share one namespace, and several define the same symbols.
    fn private(&self, symbol: &str) -> Option<String> {
        self.own.contains(symbol).then(|| format!("{}:{symbol}", self.name))
    }

    /// wasmtime lacks these older exception instructions. Nothing is thrown, so a `try` is a
    /// plain block, which is left before its handlers.
    fn without_exceptions<'o>(
        &mut self,
        operator: Operator<'o>,
    ) -> Result<Instruction<'o>, reencode::Error> {
        Ok(match operator {
            Operator::Try { blockty } => Instruction::Block(self.block_type(blockty)?),
            Operator::Catch { .. } | Operator::CatchAll => Instruction::Br(0),
            Operator::Delegate { .. } => Instruction::End,
            Operator::Throw { .. } | Operator::Rethrow { .. } => Instruction::Unreachable,
            other => self.instruction(other)?,
        })
    }
}

impl Reencode for Port<'_> {
    type Error = std::convert::Infallible;

    fn parse_type_section(
        &mut self,
        section: &mut TypeSection,
        types: TypeSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        reencode::utils::parse_type_section(self, section, types)?;
        self.types = section.len();
        for short in self.short {
            section
                .ty()
                .function(vec![ValType::I32; short.parameters as usize + 1], [ValType::I32]);
        }
        Ok(())
    }

    fn parse_function_section(
        &mut self,
        section: &mut FunctionSection,
        functions: FunctionSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        reencode::utils::parse_function_section(self, section, functions)?;
        self.functions += section.len();
        for (ty, _) in (self.types..).zip(self.short) {
            section.function(ty);
        }
        Ok(())
    }

    fn parse_element_section(
        &mut self,
        section: &mut ElementSection,
        elements: ElementSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        self.is_in_table = true;
        reencode::utils::parse_element_section(self, section, elements)?;
        self.is_in_table = false;
        Ok(())
    }

    fn function_index(&mut self, function: u32) -> Result<u32, reencode::Error> {
        let mut adapters = (self.functions..).zip(self.short);
        let adapter = adapters.find(|(_, short)| self.is_in_table && short.function == function);
        Ok(adapter.map_or(function, |(index, _)| index))
    }

    fn parse_code_section(
        &mut self,
        section: &mut CodeSection,
        bodies: CodeSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        reencode::utils::parse_code_section(self, section, bodies)?;
        for short in self.short {
            let mut adapter = Function::new([]);
            for parameter in 0..short.parameters {
                adapter.instructions().local_get(parameter);
            }
            adapter.instructions().call(short.function).end();
            section.function(&adapter);
        }
        Ok(())
    }

    fn parse_import_section(
        &mut self,
        section: &mut ImportSection,
        imports: ImportSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        for import in imports.into_imports() {
            let wasmparser::Import { module, name, ty } = import?;
            self.functions += u32::from(matches!(ty, TypeRef::Func(_)));
            if !matches!(ty, TypeRef::Tag(_)) {
                let ours = RENAMED.iter().find(|it| it.0 == name).map_or(name, |it| it.1);
                let private = self.private(name);
                section.import(module, private.as_deref().unwrap_or(ours), self.entity_type(ty)?);
            }
        }
        Ok(())
    }

    fn parse_export_section(
        &mut self,
        section: &mut ExportSection,
        exports: ExportSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        for export in exports {
            let wasmparser::Export { name, kind, index } = export?;
            let is_entry = name.starts_with("PyInit_") || name.starts_with("__wasm_");
            if let Some(name) = self.private(name).or_else(|| is_entry.then(|| name.into())) {
                section.export(&name, self.export_kind(kind)?, index);
            }
        }
        Ok(())
    }

    fn parse_function_body(
        &mut self,
        section: &mut CodeSection,
        body: FunctionBody<'_>,
    ) -> Result<(), reencode::Error> {
        let mut function = self.new_function_with_parsed_locals(&body)?;
        let mut replaced_up_to = 0;
        for operator in body.get_operators_reader()?.into_iter_with_offsets() {
            let (operator, at) = operator?;
            if let Some(edit) = self.edits.iter().find(|edit| edit.at == at) {
                function.raw(encoded(edit.new));
                replaced_up_to = at + encoded(edit.old).len();
            } else if at >= replaced_up_to {
                function.instruction(&self.without_exceptions(operator)?);
            }
        }
        section.function(&function);
        Ok(())
    }
}

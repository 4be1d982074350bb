//! One of numpy's extension modules, as a shared library that componentize-py can link.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{CodeSection, Encode, ExportSection, ImportSection, Instruction, Module};
use wasmparser::{
    ExportSectionReader, FunctionBody, ImportSectionReader, Operator, Parser, Payload, TypeRef,
};

use super::edits::Edit;

/// Emscripten's names for what libc or `support.rs` has under another. Its `clock` has another
/// type than WASI's, and the linker allows a name only one.
const RENAMED: [(&str, &str); 2] = [("fiprintf", "fprintf"), ("clock", "stopped_clock")];

pub fn port(name: &str, bytes: &[u8], edits: &[Edit]) -> Result<Vec<u8>> {
    for Edit { at, old, .. } in edits {
        let found = bytes.get(*at..).is_some_and(|code| code.starts_with(&encoded(old)));
        ensure!(found, "the code at {at:#x} is not {old:?}");
    }
    let mut module = Module::new();
    Port { name, own: own_symbols(bytes)?, edits }.parse_core_module(
        &mut module,
        Parser::new(0),
        bytes,
    )?;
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

struct Port<'a> {
    name: &'a str,
    own: HashSet<&'a str>,
    edits: &'a [Edit],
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

    fn parse_import_section(
        &mut self,
        section: &mut ImportSection,
        imports: ImportSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        for import in imports.into_imports() {
            let wasmparser::Import { module, name, ty } = import?;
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

//! All the modules of an interpreter, in one index space.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;

use anyhow::{Context, Result, bail, ensure};
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{FuncType, Instruction, ValType};
use wasmparser::{
    ConstExpr, DataKind, ElementItems, ElementKind, ExternalKind, KnownCustom, Name, Operator,
    Parser, Payload, TypeRef,
};

use super::wiring::Wiring;

const PAGE: u64 = 64 << 10;

#[derive(Clone, Default)]
pub struct Function<'a> {
    pub name: &'a str,
    pub signature: u32,
    /// The interface that the host provides it from. It then has no code.
    pub host: Option<&'a str>,
    pub locals: Vec<ValType>,
    pub code: Vec<Instruction<'a>>,
}

#[derive(Default)]
pub struct Image<'a> {
    pub signatures: Vec<FuncType>,
    pub functions: Vec<Function<'a>>,
    /// The value of each global. All are `i32`.
    pub globals: Vec<i32>,
    pub table: BTreeMap<i32, u32>,
    pub pages: u64,
    /// The first bytes of memory. All after them are zero.
    pub memory: Vec<u8>,
    /// The value of each exported global.
    pub addresses: HashMap<&'a str, i32>,
    /// Every module's exported functions. Of two with one name, the later is kept.
    pub exports: BTreeMap<&'a str, u32>,
    page_of_patches: Option<u32>,
}

/// One module's indices, in the image's terms.
#[derive(Default)]
struct Indices<'a> {
    signatures: Vec<u32>,
    functions: Vec<u32>,
    globals: Vec<u32>,
    exports: HashMap<&'a str, u32>,
}

impl Reencode for Indices<'_> {
    type Error = Infallible;

    fn type_index(&mut self, index: u32) -> Result<u32, reencode::Error> {
        Ok(self.signatures[index as usize])
    }

    fn function_index(&mut self, index: u32) -> Result<u32, reencode::Error> {
        Ok(self.functions[index as usize])
    }

    fn global_index(&mut self, index: u32) -> Result<u32, reencode::Error> {
        Ok(self.globals[index as usize])
    }
}

impl<'a> Image<'a> {
    pub fn link(wiring: &Wiring<'a>) -> Result<Self> {
        let mut image = Self::default();
        let mut linked: Vec<Indices<'a>> = Vec::new();
        let mut adapter_calls = Vec::new();
        for module in &wiring.modules {
            if module.only_routes_to_the_host() {
                linked.push(Indices::default());
                continue;
            }
            let indices = image.add(module.bytes, |image, from, name, kind| match kind {
                TypeRef::Func(signature) if from.starts_with("wasi") => {
                    let host = Some(from);
                    let known =
                        image.functions.iter().position(|f| f.host == host && f.name == name);
                    Ok(known.unwrap_or_else(|| {
                        image.functions.push(Function {
                            name,
                            signature,
                            host,
                            ..Function::default()
                        });
                        if from == "wasi_snapshot_preview1" {
                            adapter_calls.push(image.functions.len() - 1);
                        }
                        image.functions.len() - 1
                    }) as u32)
                }
                _ => {
                    let (provider, export) = wiring.resolve(module, from, name)?;
                    linked[provider].exports.get(export).copied().context("an export is missing")
                }
            })?;
            linked.push(indices);
        }
        // The adapter is instantiated after a module that calls it.
        for call in adapter_calls {
            image.functions[call] =
                image.functions[image.find(image.functions[call].name)?].clone();
        }
        Ok(image)
    }

    /// Adds a module whose exports replace the functions of the same names. It may import any
    /// function by its name (from "original" if it replaces it), the global "stack pointer", and
    /// the global "page": the address of a page of memory that all patches share.
    pub fn patch(&mut self, module: &'a [u8]) -> Result<()> {
        let exports = self.exports.clone();
        let patch =
            self.add(module, |image, from, name, kind| match kind {
                TypeRef::Global(_) if name == "stack pointer" => Ok(0),
                TypeRef::Global(_) => image.page_of_patches(),
                _ if from == "original" => {
                    image.functions.push(image.functions[image.find(name)?].clone());
                    Ok(image.functions.len() as u32 - 1)
                }
                _ => Ok(exports.get(name).map_or_else(|| image.find(name), |it| Ok(*it as usize))?
                    as u32),
            })?;
        for (name, replacement) in patch.exports {
            let old = exports.get(name).map_or_else(|| self.find(name), |it| Ok(*it as usize))?;
            self.functions[old] = self.functions[replacement as usize].clone();
        }
        self.exports = exports;
        Ok(())
    }

    fn page_of_patches(&mut self) -> Result<u32> {
        if let Some(global) = self.page_of_patches {
            return Ok(global);
        }
        self.globals.push(i32::try_from(self.pages * PAGE)?);
        self.pages += 1;
        Ok(*self.page_of_patches.insert(self.globals.len() as u32 - 1))
    }

    /// The function with code that has this name in the name section.
    pub fn find(&self, name: &str) -> Result<usize> {
        let found = self.functions.iter().position(|it| it.name == name && it.host.is_none());
        found.with_context(|| format!("the interpreter has no function {name}"))
    }

    /// `import` gives the image's index for an imported function or global. The modules
    /// share one memory and one table.
    fn add(
        &mut self,
        module: &'a [u8],
        mut import: impl FnMut(&mut Self, &'a str, &'a str, TypeRef) -> Result<u32>,
    ) -> Result<Indices<'a>> {
        let mut own = Indices::default();
        let first_defined = self.functions.len();
        let mut defined = Vec::new().into_iter();
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                Payload::TypeSection(types) => {
                    for signature in types.into_iter_err_on_gc_types() {
                        let signature = own.func_type(signature?)?;
                        own.signatures.push(self.intern(signature));
                    }
                }
                Payload::ImportSection(imports) => {
                    for item in imports.into_imports() {
                        let wasmparser::Import { module, name, ty } = item?;
                        match ty {
                            TypeRef::Func(signature) => {
                                let kind = TypeRef::Func(own.type_index(signature)?);
                                own.functions.push(import(self, module, name, kind)?);
                            }
                            TypeRef::Global(_) => own.globals.push(import(self, module, name, ty)?),
                            _ => {}
                        }
                    }
                }
                Payload::FunctionSection(signatures) => {
                    let first = self.functions.len();
                    for signature in signatures {
                        own.functions.push(self.functions.len() as u32);
                        let signature = own.type_index(signature?)?;
                        self.functions.push(Function { signature, ..Function::default() });
                    }
                    defined = (first..self.functions.len()).collect::<Vec<_>>().into_iter();
                }
                Payload::MemorySection(memories) => {
                    for memory in memories {
                        self.pages = memory?.initial;
                    }
                }
                Payload::GlobalSection(globals) => {
                    for global in globals {
                        let value = self.evaluate(&global?.init_expr, &own)?;
                        own.globals.push(self.globals.len() as u32);
                        self.globals.push(value);
                    }
                }
                Payload::ExportSection(exports) => {
                    for export in exports {
                        let wasmparser::Export { name, kind, index } = export?;
                        if kind == ExternalKind::Func {
                            own.exports.insert(name, own.functions[index as usize]);
                            self.exports.insert(name, own.functions[index as usize]);
                        } else if kind == ExternalKind::Global {
                            let global = own.globals[index as usize];
                            own.exports.insert(name, global);
                            self.addresses.insert(name, self.globals[global as usize]);
                        }
                    }
                }
                Payload::ElementSection(segments) => {
                    for segment in segments {
                        let wasmparser::Element { kind, items, .. } = segment?;
                        let (
                            ElementKind::Active { offset_expr, .. },
                            ElementItems::Functions(items),
                        ) = (kind, items)
                        else {
                            bail!("a table segment is not a plain list of functions");
                        };
                        for (slot, function) in (self.evaluate(&offset_expr, &own)?..).zip(items) {
                            self.table.insert(slot, own.function_index(function?)?);
                        }
                    }
                }
                Payload::DataSection(segments) => {
                    for segment in segments {
                        let wasmparser::Data { kind, data, .. } = segment?;
                        let DataKind::Active { offset_expr, .. } = kind else {
                            bail!("a data segment has no address");
                        };
                        self.write(self.evaluate(&offset_expr, &own)? as usize, data);
                    }
                }
                Payload::CodeSectionEntry(body) => {
                    let function =
                        &mut self.functions[defined.next().context("too many bodies")?];
                    for group in body.get_locals_reader()? {
                        let (count, kind) = group?;
                        function
                            .locals
                            .extend(std::iter::repeat_n(own.val_type(kind)?, count as usize));
                    }
                    for operator in body.get_operators_reader()? {
                        function.code.push(own.instruction(operator?)?);
                    }
                }
                Payload::StartSection { .. } => bail!("a module still has a start function"),
                Payload::CustomSection(section) => {
                    let KnownCustom::Name(names) = section.as_known() else { continue };
                    for names in names {
                        let Name::Function(names) = names? else { continue };
                        for naming in names {
                            let wasmparser::Naming { index, name } = naming?;
                            let index = own.function_index(index)? as usize;
                            if index >= first_defined && self.functions[index].host.is_none() {
                                self.functions[index].name = name;
                            }
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(own)
    }

    fn write(&mut self, address: usize, bytes: &[u8]) {
        let end = address + bytes.len();
        self.memory.resize(end.max(self.memory.len()), 0);
        self.memory[address..end].copy_from_slice(bytes);
    }

    fn intern(&mut self, signature: FuncType) -> u32 {
        let known = self.signatures.iter().position(|known| *known == signature);
        known.unwrap_or_else(|| {
            self.signatures.push(signature);
            self.signatures.len() - 1
        }) as u32
    }

    /// The linker's constant expressions are sums.
    fn evaluate(&self, expression: &ConstExpr<'_>, own: &Indices<'_>) -> Result<i32> {
        let mut sum = 0;
        for operator in expression.get_operators_reader() {
            match operator? {
                Operator::I32Const { value } => sum += value,
                Operator::GlobalGet { global_index } => {
                    sum += self.globals[own.globals[global_index as usize] as usize];
                }
                other => ensure!(matches!(other, Operator::I32Add | Operator::End), "{other:?}"),
            }
        }
        Ok(sum)
    }
}

//! Gives the host a way to a component's memory and globals, which wasmtime does not offer.
//!
//! The component gains a core module of ours that imports them, and exports that module's
//! functions. Its own code is unchanged, and so is the fuel that it burns. A component that has
//! state anywhere else is refused, and is never restored.

use std::fmt::Write;

use wasm_encoder::{
    Alias, CanonicalFunctionSection, CanonicalOption, ComponentAliasSection, ComponentExportKind,
    ComponentExportSection, ComponentSection, ComponentSectionId, ComponentTypeSection,
    ComponentValType, Encode, ExportKind, InstanceSection, ModuleArg, PrimitiveValType, RawSection,
    SectionId,
};
use wasmparser::types::Types;
use wasmparser::{
    BinaryReader, CanonicalFunction, Operator, Parser, Payload, TypeRef, ValType, ValidPayload,
    Validator,
};
use wasmtime::{Result, bail, ensure};

use crate::limits::MAX_CORE_INSTANCES;

/// Begins the name of each export that is added. No guest may have one of its own.
pub(crate) const PREFIX: &str = "roundpen-state-";
const ACCESSORS: &str = include_str!("accessors.wat");
/// All that decides the output, for a cache's key.
pub(crate) const RECIPE: [&str; 2] = [include_str!("instrument.rs"), ACCESSORS];

/// The magic number and the version.
const HEADER: usize = 8;
const MAX_GLOBALS: usize = 256;

/// What a core module defines that its code can change.
#[derive(Default)]
struct State {
    memories: Vec<u32>,
    globals: Vec<(u32, ValType)>,
}

/// The same component, with the exports of `accessors.wat`.
pub(crate) fn instrument(component: &[u8]) -> Result<Vec<u8>> {
    let (types, instantiated) = survey(component)?;
    let (mut changed, mut modules) = (component[..HEADER].to_vec(), Vec::new());
    for (id, content) in sections(component)? {
        if id == ComponentSectionId::CoreModule as u8 {
            let state = state_of(content)?;
            RawSection { id, data: &with_exports(content, &state)? }
                .append_to_component(&mut changed);
            modules.push(state);
        } else {
            RawSection { id, data: content }.append_to_component(&mut changed);
        }
    }
    ensure!(modules.len() == types.module_count(), "it has modules from elsewhere");
    ensure!(instantiated.len() < MAX_CORE_INSTANCES, "it has no room for another instance");

    let (mut memories, mut globals) = (Vec::new(), Vec::new());
    for &(instance, module) in &instantiated {
        let state = &modules[module as usize];
        memories.extend(state.memories.iter().map(|index| (instance, *index)));
        globals.extend(state.globals.iter().map(|(index, kind)| (instance, *index, *kind)));
    }
    let [memory] = memories[..] else { bail!("it has no memory, or several") };
    ensure!(globals.len() <= MAX_GLOBALS, "it has too many globals");
    let data = &accessors(memory, &globals)?;
    RawSection { id: ComponentSectionId::CoreModule as u8, data }.append_to_component(&mut changed);
    let sources = instantiated.iter().map(|(it, _)| (it.to_string(), ModuleArg::Instance(*it)));
    InstanceSection::new()
        .instantiate(types.module_count() as u32, sources)
        .append_to_component(&mut changed);
    export_accessors(&types, &mut changed);
    // The result can be invalid: an added name may be taken, or a limit of the format passed.
    validated(&changed, |_, _| Ok(()))?;
    Ok(changed)
}

/// Validates all but the code. `inspect` also learns how deeply each payload is nested.
fn validated(
    component: &[u8],
    mut inspect: impl FnMut(Payload<'_>, u32) -> Result<()>,
) -> Result<Types> {
    let (mut validator, mut depth) = (Validator::new(), 0);
    for payload in Parser::new(0).parse_all(component) {
        let payload = payload?;
        let valid = validator.payload(&payload)?;
        inspect(payload, depth)?;
        match valid {
            ValidPayload::End(types) if depth == 0 => return Ok(types),
            ValidPayload::End(_) => depth -= 1,
            ValidPayload::Parser(_) => depth += 1,
            _ => {}
        }
    }
    bail!("it does not end")
}

/// The component's types, and the index and the module of each core instance that has one.
fn survey(component: &[u8]) -> Result<(Types, Vec<(u32, u32)>)> {
    let mut instances = Vec::new();
    let types = validated(component, |payload, depth| {
        match payload {
            Payload::InstanceSection(_) if depth > 0 => bail!("it has instances elsewhere"),
            Payload::InstanceSection(section) => {
                for instance in section {
                    instances.push(match instance? {
                        wasmparser::Instance::Instantiate { module_index, .. } => {
                            Some(module_index)
                        }
                        wasmparser::Instance::FromExports(_) => None,
                    });
                }
            }
            Payload::ComponentCanonicalSection(section) => {
                for function in section {
                    use CanonicalFunction::{Lift, Lower, ResourceDrop};
                    let is_plain =
                        matches!(function?, Lift { .. } | Lower { .. } | ResourceDrop { .. });
                    ensure!(is_plain, "it makes handles of its own");
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    let of_modules = (0..).zip(instances).filter_map(|(index, module)| Some((index, module?)));
    Ok((types, of_modules.collect()))
}

fn state_of(module: &[u8]) -> Result<State> {
    let (mut state, mut memories, mut globals) = (State::default(), 0, 0);
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let kind = import?.ty;
                    memories += u32::from(matches!(kind, TypeRef::Memory(_)));
                    globals += u32::from(matches!(kind, TypeRef::Global(_)));
                }
            }
            Payload::MemorySection(section) => {
                state.memories.extend(memories..memories + section.count());
            }
            Payload::GlobalSection(section) => {
                for (index, global) in (globals..).zip(section) {
                    let kind = global?.ty;
                    state.globals.extend(kind.mutable.then_some((index, kind.content_type)));
                }
            }
            Payload::CodeSectionEntry(body) => {
                for operator in body.get_operators_reader()? {
                    ensure!(!changes_other_state(&operator?), "it changes a table or a segment");
                }
            }
            _ => {}
        }
    }
    Ok(state)
}

/// The engine has no garbage collector, threads or stack switching, which would add to these.
fn changes_other_state(operator: &Operator<'_>) -> bool {
    matches!(
        operator,
        Operator::TableSet { .. }
            | Operator::TableGrow { .. }
            | Operator::TableFill { .. }
            | Operator::TableCopy { .. }
            | Operator::TableInit { .. }
            | Operator::ElemDrop { .. }
            | Operator::DataDrop { .. }
    )
}

/// The module, with all of its state among its exports. One with no exports stays as it is, and
/// fails validation later if it has any state.
fn with_exports(module: &[u8], state: &State) -> Result<Vec<u8>> {
    let memories = state.memories.iter().map(|index| ("memory", ExportKind::Memory, *index));
    let globals = state.globals.iter().map(|(index, _)| ("global", ExportKind::Global, *index));
    let added: Vec<_> = memories.chain(globals).collect();
    let mut changed = module[..HEADER].to_vec();
    for (id, content) in sections(module)? {
        changed.push(id);
        if id != SectionId::Export as u8 {
            content.encode(&mut changed);
            continue;
        }
        let (mut reader, mut exports) = (BinaryReader::new(content, 0), Vec::new());
        (reader.read_var_u32()? as usize + added.len()).encode(&mut exports);
        exports.extend(&content[reader.current_position()..]);
        for (word, kind, index) in &added {
            format!("{PREFIX}{word}{index}").encode(&mut exports);
            kind.encode(&mut exports);
            index.encode(&mut exports);
        }
        exports.encode(&mut changed);
    }
    Ok(changed)
}

/// The id and the content of each outermost section. Modules and components frame them alike.
fn sections(binary: &[u8]) -> Result<Vec<(u8, &[u8])>> {
    let (mut reader, mut sections) = (BinaryReader::new(&binary[HEADER..], 0), Vec::new());
    while !reader.eof() {
        let (id, length) = (reader.read_u8()?, reader.read_var_u32()?);
        sections.push((id, reader.read_bytes(length as usize)?));
    }
    Ok(sections)
}

/// Fills in the template. It imports from each instance under that one's index.
fn accessors((instance, index): (u32, u32), globals: &[(u32, u32, ValType)]) -> Result<Vec<u8>> {
    let mut imports = format!(r#"(import "{instance}" "{PREFIX}memory{index}" (memory 0))"#);
    let [mut copies, mut get, mut keep, mut restore] = [const { String::new() }; 4];
    for (n, (instance, index, kind)) in globals.iter().enumerate() {
        let (widen, narrow) = match kind {
            ValType::I32 => ("i64.extend_i32_u", "i32.wrap_i64"),
            ValType::I64 => ("", ""),
            _ => bail!("it has a global that is no integer"),
        };
        let if_asked = format!("local.get $index i32.const {n} i32.eq if");
        let name = format!("{PREFIX}global{index}");
        writeln!(imports, r#"(import "{instance}" "{name}" (global $global{n} (mut {kind})))"#)?;
        writeln!(copies, "(global $kept{n} (mut i64) (i64.const 0))")?;
        writeln!(get, "{if_asked} global.get $global{n} {widen} return end")?;
        writeln!(keep, "{if_asked} local.get $value global.set $kept{n} end")?;
        writeln!(restore, "global.get $kept{n} {narrow} global.set $global{n}")?;
    }
    let count = globals.len().to_string();
    let parts = [imports, copies, count, get, keep, restore];
    let names = ["{imports}", "{copies}", "{count}", "{get}", "{keep}", "{restore}"];
    let fill = |text: String, (name, part): (&str, String)| text.replace(name, &part);
    Ok(wat::parse_str(names.into_iter().zip(parts).fold(ACCESSORS.to_owned(), fill))?)
}

/// Lifts and exports the functions of the instance that comes after those in `types`.
fn export_accessors(types: &Types, component: &mut Vec<u8>) {
    let [u8, u32, u64] = [PrimitiveValType::U8, PrimitiveValType::U32, PrimitiveValType::U64]
        .map(ComponentValType::Primitive);
    let (instance, types) = (types.core_instance_count() as u32, types.as_ref());
    let (list, memory, first_core_function) =
        (types.component_type_count(), types.memory_count(), types.function_count());
    let (mut aliases, mut signatures) = (ComponentAliasSection::new(), ComponentTypeSection::new());
    let (mut lifts, mut exports) = (CanonicalFunctionSection::new(), ComponentExportSection::new());
    aliases.alias(Alias::CoreInstanceExport { instance, kind: ExportKind::Memory, name: "memory" });
    let mut alias = |name| {
        aliases.alias(Alias::CoreInstanceExport { instance, kind: ExportKind::Func, name });
    };
    alias("after-first-byte");
    signatures.defined_type().list(u8);
    let in_memory =
        [CanonicalOption::Memory(memory), CanonicalOption::PostReturn(first_core_function)];
    let functions: [(&str, &[_], _, &[_]); _] = [
        ("first-byte", &[], Some(ComponentValType::Type(list)), &in_memory),
        ("grow", &[("pages", u32)], Some(u32), &[]),
        ("count-globals", &[], Some(u32), &[]),
        ("get-global", &[("index", u32)], Some(u64), &[]),
        ("keep-global", &[("index", u32), ("value", u64)], None, &[]),
        ("restore-globals", &[], None, &[]),
    ];
    for (n, (name, parameters, result, options)) in (0..).zip(functions) {
        alias(name);
        signatures.function().params(parameters.iter().copied()).result(result);
        lifts.lift(first_core_function + 1 + n, list + 1 + n, options.iter().copied());
        let (name, function) = (format!("{PREFIX}{name}"), types.component_function_count() + n);
        exports.export(name.as_str(), ComponentExportKind::Func, function, None);
    }
    aliases.append_to_component(component);
    signatures.append_to_component(component);
    lifts.append_to_component(component);
    exports.append_to_component(component);
}

//! Gives the host a way to a component's memory and globals, which wasmtime does not offer.
//!
//! The component gains a core module of ours that imports them, and exports that module's
//! functions. Its own code is unchanged, and so is the fuel that it burns. A component that has
//! state anywhere else is refused, and is never restored.

use std::fmt::Write;

use wasm_encoder::{
    Alias, CanonicalFunctionSection, CanonicalOption, ComponentAliasSection, ComponentExportKind,
    ComponentExportSection, ComponentSection, ComponentSectionId, ComponentTypeSection,
    ComponentValType, Encode, ExportKind, InstanceSection, ModuleArg, PrimitiveValType, SectionId,
};
use wasmparser::types::Types;
use wasmparser::{CanonicalFunction, Operator, Parser, Payload, TypeRef, ValType};
use wasmtime::{Result, bail, ensure};

use crate::binary::{self, HEADER, Section, flat_types};
use crate::limits::MAX_CORE_INSTANCES;

/// Begins the name of each export that is added. No guest may have one of its own.
pub(crate) const PREFIX: &str = "roundpen-state-";
const ACCESSORS: &str = include_str!("accessors.wat");
/// All that decides the output, for a cache's key.
pub(crate) const RECIPE: [&str; 3] =
    [include_str!("instrument.rs"), include_str!("../binary.rs"), ACCESSORS];

const MAX_GLOBALS: usize = 256;

/// What a core module defines that its code can change.
#[derive(Default)]
struct State {
    memories: Vec<u32>,
    globals: Vec<(u32, ValType)>,
}

/// The same component, with the exports of `accessors.wat`.
pub(crate) fn instrument(component: &[u8]) -> Result<Vec<u8>> {
    let (types, instantiated) = (flat_types(component)?, instances(component)?);
    let (mut changed, mut modules) = (component[..HEADER].to_vec(), Vec::new());
    for Section { id, content, .. } in binary::sections(component)? {
        if id == ComponentSectionId::CoreModule as u8 {
            let state = state_of(content)?;
            binary::push(&mut changed, id, &with_exports(content, &state)?);
            modules.push(state);
        } else {
            binary::push(&mut changed, id, content);
        }
    }
    ensure!(instantiated.len() < MAX_CORE_INSTANCES, "it has no room for another instance");

    let (mut memories, mut globals) = (Vec::new(), Vec::new());
    for &(instance, module) in &instantiated {
        let state = &modules[module as usize];
        memories.extend(state.memories.iter().map(|index| (instance, *index)));
        globals.extend(state.globals.iter().map(|(index, kind)| (instance, *index, *kind)));
    }
    let [memory] = memories[..] else { bail!("it has no memory, or several") };
    ensure!(globals.len() <= MAX_GLOBALS, "it has too many globals");
    binary::push(&mut changed, ComponentSectionId::CoreModule as u8, &accessors(memory, &globals)?);
    let sources = instantiated.iter().map(|(it, _)| (it.to_string(), ModuleArg::Instance(*it)));
    InstanceSection::new()
        .instantiate(types.module_count() as u32, sources)
        .append_to_component(&mut changed);
    export_accessors(&types, &mut changed);
    // The result can be invalid: an added name may be taken, or a limit of the format passed.
    flat_types(&changed)?;
    Ok(changed)
}

/// The index and the module of each core instance that has a module.
fn instances(component: &[u8]) -> Result<Vec<(u32, u32)>> {
    use CanonicalFunction::{Lift, Lower, ResourceDrop};
    let (mut instances, mut index) = (Vec::new(), 0);
    for payload in Parser::new(0).parse_all(component) {
        match payload? {
            Payload::InstanceSection(section) => {
                for instance in section {
                    if let wasmparser::Instance::Instantiate { module_index, .. } = instance? {
                        instances.push((index, module_index));
                    }
                    index += 1;
                }
            }
            Payload::ComponentCanonicalSection(section) => {
                for function in section {
                    let is_plain =
                        matches!(function?, Lift { .. } | Lower { .. } | ResourceDrop { .. });
                    ensure!(is_plain, "it makes handles of its own");
                }
            }
            _ => {}
        }
    }
    Ok(instances)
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
    let (count, mut added) = (state.memories.len() + state.globals.len(), Vec::new());
    for (word, kind, index) in memories.chain(globals) {
        format!("{PREFIX}{word}{index}").encode(&mut added);
        kind.encode(&mut added);
        index.encode(&mut added);
    }
    let mut changed = module[..HEADER].to_vec();
    for Section { id, content, .. } in binary::sections(module)? {
        match id == SectionId::Export as u8 {
            true => {
                binary::push(&mut changed, id, &binary::extended(content, count as u32, &added)?)
            }
            false => binary::push(&mut changed, id, content),
        }
    }
    Ok(changed)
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

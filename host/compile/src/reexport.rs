//! Spares wasmtime some work at every call into a component.
//!
//! For each call it builds the reference to the lifted core function anew, with three searches,
//! unless the function is one that its instance imported. So the functions are passed through a
//! module that only imports and exports them. It has no code, and burns no fuel.
//!
//! With it, Rust harnesses play the built-in games 1.07 to 1.21 times as fast.

use anyhow::{Context, Result, bail, ensure};
use wasm_encoder::reencode::{Reencode, ReencodeComponent, RoundtripReencoder};
use wasm_encoder::{
    Alias, ComponentAliasSection, ComponentSection, ComponentSectionId, EntityType, ExportKind,
    ExportSection, ImportSection, InstanceSection, Module, ModuleArg, ModuleSection, TypeSection,
};
use wasmparser::types::Types;
use wasmparser::{
    BinaryReader, ComponentAliasSectionReader, FuncType, Parser, Payload, ValidPayload, Validator,
};

use crate::standalone::sections::{self, HEADER};

/// Far enough below the sandbox's limit that one more cannot break it.
const MOST_CORE_INSTANCES: usize = 32;

/// The same component with quicker calls. Fails on any that is not of the usual shape.
pub fn reexport(component: &[u8]) -> Result<Vec<u8>> {
    let (types, instantiated) = survey(component)?;
    ensure!(types.core_instance_count() <= MOST_CORE_INSTANCES);
    let mut relay = Relay::default();
    let mut rest = Vec::new();
    for section in sections::sections(component) {
        let sections::Section { id, content, end } = section?;
        if end <= instantiated {
            continue;
        } else if id != ComponentSectionId::Alias as u8 {
            sections::push(&mut rest, id, content);
            continue;
        }
        let mut aliases = ComponentAliasSection::new();
        for alias in ComponentAliasSectionReader::new(BinaryReader::new(content, 0))? {
            match RoundtripReencoder.component_alias(alias?)? {
                Alias::CoreInstanceExport { instance, kind: kind @ ExportKind::Func, name } => {
                    let name = &relay.pass(instance, name, signature(&types, instance, name)?)?;
                    let instance = types.core_instance_count() as u32;
                    aliases.alias(Alias::CoreInstanceExport { instance, kind, name })
                }
                other => aliases.alias(other),
            };
        }
        aliases.append_to_component(&mut rest);
    }
    let mut changed = component[..instantiated].to_vec();
    relay.instantiate(&types, &mut changed);
    changed.extend(rest);
    // It could be invalid, as where one function is aliased twice.
    survey(&changed)?;
    Ok(changed)
}

/// The component's types, and where its last core module or instance ends. A module and an
/// instance that are put in there move no index.
fn survey(component: &[u8]) -> Result<(Types, usize)> {
    let mut validator = Validator::new();
    let (mut depth, mut counts, mut instantiated) = (0, (0, 0), HEADER);
    for payload in Parser::new(0).parse_all(component) {
        let payload = payload?;
        match (validator.payload(&payload)?, &payload) {
            (ValidPayload::End(types), _) if depth == 0 => return Ok((types, instantiated)),
            (ValidPayload::End(_), _) => depth -= 1,
            (ValidPayload::Parser(_), _) => depth += 1,
            (_, Payload::InstanceSection(_)) if depth > 0 => bail!("it has instances elsewhere"),
            _ => {}
        }
        if depth == 0 {
            let types = validator.types(0).context("it has not begun")?;
            let now = (types.module_count(), types.core_instance_count());
            if std::mem::replace(&mut counts, now) != now {
                instantiated = match payload {
                    Payload::End(end) => end,
                    other => other.as_section().context("it is a section")?.1.end,
                };
            }
        }
    }
    bail!("it does not end")
}

fn signature<'a>(types: &'a Types, instance: u32, name: &str) -> Result<&'a FuncType> {
    let exports = types[types.core_instance_at(instance)].exports(types.as_ref());
    match exports.get(name) {
        Some(wasmparser::types::EntityType::Func(id)) => Ok(types[*id].unwrap_func()),
        _ => bail!("{name} is no plain function"),
    }
}

/// The module that passes functions on. It imports from each instance under that one's index.
#[derive(Default)]
struct Relay {
    signatures: TypeSection,
    imports: ImportSection,
    exports: ExportSection,
    sources: std::collections::BTreeSet<u32>,
}

impl Relay {
    /// Returns the name that it exports the function under.
    fn pass(&mut self, instance: u32, name: &str, signature: &FuncType) -> Result<String> {
        ensure!(
            !signature.params().iter().chain(signature.results()).any(|it| it.is_reference_type())
        );
        let index = self.signatures.len();
        self.signatures.ty().func_type(&RoundtripReencoder.func_type(signature.clone())?);
        self.imports.import(&instance.to_string(), name, EntityType::Function(index));
        self.exports.export(&index.to_string(), ExportKind::Func, index);
        self.sources.insert(instance);
        Ok(index.to_string())
    }

    fn instantiate(self, types: &Types, component: &mut Vec<u8>) {
        let mut module = Module::new();
        module.section(&self.signatures).section(&self.imports).section(&self.exports);
        ModuleSection(&module).append_to_component(component);
        let arguments =
            self.sources.into_iter().map(|it| (it.to_string(), ModuleArg::Instance(it)));
        let mut instances = InstanceSection::new();
        instances
            .instantiate(types.module_count() as u32, arguments)
            .append_to_component(component);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn component(more: &str) -> Vec<u8> {
        let text = format!(
            r#"(component
                (core module $code (func (export "f") (param i32) (result i32) local.get 0))
                (core instance $code (instantiate $code))
                (func (export "f") (param "n" u32) (result u32) (canon lift (core func $code "f")))
                {more})"#
        );
        wat::parse_str(text).unwrap()
    }

    #[test]
    fn a_lifted_function_comes_from_one_more_instance() {
        let changed = reexport(&component("")).unwrap();
        let types = Validator::new().validate_all(&changed).unwrap();
        assert_eq!(types.core_instance_count(), 2);
        assert!(signature(&types, 1, "0").is_ok());
    }

    #[test]
    fn a_component_that_may_be_near_the_limit_on_instances_is_left_alone() {
        let many = "(core instance (instantiate $code))".repeat(MOST_CORE_INSTANCES);
        let nested = "(component (core module $m) (core instance (instantiate $m)))";
        assert!(reexport(&component(&many)).is_err() && reexport(&component(nested)).is_err());
    }
}

//! Spares wasmtime some work at every call into a component.
//!
//! For each call it builds the reference to the lifted core function anew, with three searches,
//! unless the function is one that its instance imported. So the functions are passed through a
//! module that only imports and exports them. It has no code, and burns no fuel.
//!
//! With it, Rust harnesses play the built-in games 1.07 to 1.21 times as fast.

use wasm_encoder::reencode::{Reencode, ReencodeComponent, RoundtripReencoder};
use wasm_encoder::{
    Alias, ComponentAliasSection, ComponentSection, ComponentSectionId, EntityType, ExportKind,
    ExportSection, ImportSection, InstanceSection, Module, ModuleArg, ModuleSection, TypeSection,
};
use wasmparser::types::Types;
use wasmparser::{BinaryReader, ComponentAliasSectionReader, FuncType};
use wasmtime::{Result, bail, ensure};

use crate::binary::{self, HEADER, Section, flat_types};

/// Far enough below the sandbox's limit that one more cannot break it.
const MOST_CORE_INSTANCES: usize = 32;

/// The same component with quicker calls. Fails on any that is not of the usual shape.
pub fn reexport(component: &[u8]) -> Result<Vec<u8>> {
    let (types, sections) = (flat_types(component)?, binary::sections(component)?);
    ensure!(types.core_instance_count() <= MOST_CORE_INSTANCES, "it has too many instances");
    // A module and an instance that are put in after the last of their kinds move no index.
    let kinds = [ComponentSectionId::CoreModule, ComponentSectionId::CoreInstance].map(u8::from);
    let instantiated =
        sections.iter().rfind(|it| kinds.contains(&it.id)).map_or(HEADER, |it| it.end);
    let (mut relay, mut rest) = (Relay::default(), Vec::new());
    for Section { id, content, .. } in sections.into_iter().filter(|it| it.end > instantiated) {
        if id != ComponentSectionId::Alias as u8 {
            binary::push(&mut rest, id, content);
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
    flat_types(&changed)?;
    Ok(changed)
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
        let mut types = signature.params().iter().chain(signature.results());
        ensure!(!types.any(|it| it.is_reference_type()), "{name} takes or gives a reference");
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
        let types = wasmparser::Validator::new().validate_all(&changed).unwrap();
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

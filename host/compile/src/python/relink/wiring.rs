//! Which module's export stands behind each import, as the component connects them.

use std::collections::HashMap;

use anyhow::{Context, Result};
use wasmparser::{CanonicalFunction, ComponentAlias, ExternalKind, Instance, Parser, Payload};

/// A module's number in [`Wiring::modules`], and the name of one of its exports.
pub type Export<'a> = (usize, &'a str);

#[derive(Default)]
pub struct Wiring<'a> {
    /// In the order of instantiation.
    pub modules: Vec<Wired<'a>>,
    instances: Vec<CoreInstance<'a>>,
}

pub struct Wired<'a> {
    pub bytes: &'a [u8],
    /// The instance that is given for each imported module name.
    arguments: HashMap<&'a str, usize>,
}

impl Wired<'_> {
    /// wit-component's fix-up module, which alone imports from "". A new component gets its own.
    pub fn only_routes_to_the_host(&self) -> bool {
        self.arguments.contains_key("")
    }
}

enum CoreInstance<'a> {
    Module(usize),
    /// None stands for what the host provides.
    Bundle(HashMap<&'a str, Option<Export<'a>>>),
}

impl<'a> Wiring<'a> {
    pub fn read(component: &'a [u8]) -> Result<Self> {
        let mut wiring = Self::default();
        let mut definitions = Vec::new();
        let mut items: HashMap<u8, Vec<Option<Export<'a>>>> = HashMap::new();
        let mut depth = 0;
        for payload in Parser::new(0).parse_all(component) {
            match payload? {
                Payload::Version { .. } => depth += 1,
                Payload::End(_) => depth -= 1,
                _ if depth > 1 => {}
                Payload::ModuleSection { unchecked_range, .. } => {
                    definitions.push(&component[unchecked_range]);
                }
                Payload::ComponentAliasSection(aliases) => {
                    for alias in aliases {
                        if let ComponentAlias::CoreInstanceExport { kind, instance_index, name } =
                            alias?
                        {
                            let export = wiring.export(instance_index as usize, name);
                            items.entry(kind as u8).or_default().push(export);
                        }
                    }
                }
                Payload::ComponentCanonicalSection(functions) => {
                    for function in functions {
                        if !matches!(function?, CanonicalFunction::Lift { .. }) {
                            items.entry(ExternalKind::Func as u8).or_default().push(None);
                        }
                    }
                }
                Payload::InstanceSection(instances) => {
                    for instance in instances {
                        wiring.instances.push(match instance? {
                            Instance::Instantiate { module_index, args } => {
                                let arguments = args.iter().map(|it| (it.name, it.index as usize));
                                let bytes = definitions[module_index as usize];
                                wiring
                                    .modules
                                    .push(Wired { bytes, arguments: arguments.collect() });
                                CoreInstance::Module(wiring.modules.len() - 1)
                            }
                            Instance::FromExports(exports) => CoreInstance::Bundle(
                                exports
                                    .iter()
                                    .map(|it| (it.name, items[&(it.kind as u8)][it.index as usize]))
                                    .collect(),
                            ),
                        });
                    }
                }
                _ => {}
            }
        }
        Ok(wiring)
    }

    pub fn resolve(&self, module: &Wired<'a>, from: &str, name: &'a str) -> Result<Export<'a>> {
        let instance = module.arguments.get(from);
        let export = instance.and_then(|instance| self.export(*instance, name));
        export.with_context(|| format!("no module provides {from}.{name}"))
    }

    fn export(&self, instance: usize, name: &'a str) -> Option<Export<'a>> {
        match &self.instances[instance] {
            CoreInstance::Module(module) => Some((*module, name)),
            CoreInstance::Bundle(exports) => *exports.get(name)?,
        }
    }
}

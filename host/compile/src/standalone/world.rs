use std::fmt;

use anyhow::Result;
use roundpen_sandbox::binary::{self, HEADER, Section};
use serde::{Deserialize, Serialize};
use wasm_encoder::{ComponentSection, ComponentSectionId};
use wasmparser::{BinaryReader, ComponentExportSectionReader, ComponentExternalKind};

use crate::Role;

const FAULTS: &str = include_str!("../../../../wit/faults.wit");

/// The worlds of wit/ that an author's code can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum World {
    /// Plays in any mode.
    Harness,
    /// Plays in policy mode alone.
    Policy,
    /// Steers a terminal agent.
    Agent,
    /// Is played.
    Game,
}

impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl World {
    /// Each world, before those that are a part of it.
    pub const ALL: [Self; 4] = [Self::Harness, Self::Policy, Self::Agent, Self::Game];

    /// What its source is compiled as.
    pub fn role(self) -> Role {
        match self {
            Self::Harness | Self::Policy => Role::Harness,
            Self::Agent => Role::Agent,
            Self::Game => Role::Game,
        }
    }

    /// The world of a component with these exports.
    pub fn of_exports(exports: &[String]) -> Option<Self> {
        let has = |wanted: &str| exports.iter().any(|name| interface(name) == Some(wanted));
        // Each world's last interface is the one that tells it from the other worlds.
        Self::ALL.into_iter().find(|world| world.interfaces().last().is_some_and(|it| has(it)))
    }

    /// The interfaces that it may export, such as `strategy`.
    pub fn interfaces(self) -> &'static [&'static str] {
        match self {
            Self::Harness => &["lifecycle", "preloading", "shortcuts", "strategy", "rules"],
            Self::Policy => &["lifecycle", "preloading", "strategy"],
            Self::Agent => &["commands", "hooks"],
            Self::Game => &["environment"],
        }
    }

    /// One WIT document that holds the world and all that it uses.
    pub(super) fn wit(self) -> String {
        let own = match self.role() {
            Role::Harness => include_str!("../../../../wit/harness.wit"),
            Role::Agent => include_str!("../../../../wit/agent.wit"),
            Role::Game => include_str!("../../../../wit/game.wit"),
        };
        let (_package, rest) = own.split_once('\n').expect("the package's line comes first");
        [FAULTS, rest].concat()
    }

    /// Takes all other interfaces out of a component's exports.
    pub(super) fn narrow(self, component: &[u8]) -> Result<Vec<u8>> {
        let mut narrowed = component[..HEADER].to_vec();
        for Section { id, content, .. } in binary::sections(component)? {
            if id != ComponentSectionId::Export as u8 {
                binary::push(&mut narrowed, id, content);
                continue;
            }
            let reader = ComponentExportSectionReader::new(BinaryReader::new(content, 0))?;
            let exports = reader.into_iter_with_offsets().collect::<Result<Vec<_>, _>>()?;
            for (index, (start, export)) in exports.iter().enumerate() {
                let end = exports.get(index + 1).map_or(content.len(), |(next, _)| *next);
                let is_ours = interface(export.name.name).is_some_and(|it| self.has(it));
                if is_ours || export.kind != ComponentExternalKind::Instance {
                    // A section of one export.
                    binary::push(&mut narrowed, id, &[&[1], &content[*start..end]].concat());
                } else {
                    // An export takes up an index, so something must take its place.
                    let mut empty = wasm_encoder::ComponentInstanceSection::new();
                    empty.export_items::<&str, _>([]);
                    empty.append_to_component(&mut narrowed);
                }
            }
        }
        Ok(narrowed)
    }

    fn has(self, interface: &str) -> bool {
        self.interfaces().contains(&interface)
    }
}

fn interface(export: &str) -> Option<&str> {
    export.strip_prefix("roundpen:guest/")?.split('@').next()
}

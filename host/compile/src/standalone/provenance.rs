//! The two custom sections at the end of a built component.
//!
//! Built components must open in every later release: add fields with defaults, and change none.

use roundpen_sandbox::binary::{HEADER, Section, sections};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use wasm_encoder::{ComponentSection, ComponentSectionId, CustomSection};
use wasmparser::{BinaryReader, CustomSectionReader};

use crate::Language;

const WIT: &str = "roundpen:wit";
const PROVENANCE: &str = "roundpen:provenance";
const MAX_LABEL_BYTES: usize = 1 << 20;

/// Where a component came from. Anybody can write this, so it is a claim, and untrusted text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// The version of this record.
    pub format: u32,
    /// The release that built it.
    pub roundpen: String,
    /// The source's file name.
    pub source: String,
    /// Of the source file's bytes.
    pub source_sha256: String,
    /// What the source was written in.
    pub language: Language,
    /// The SHA-256 of the Python interpreter that it holds.
    pub interpreter: Option<String>,
    /// How the built component played.
    pub measured: Option<Measurement>,
}

/// An evaluation, and what it takes to repeat it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    /// The game's name, or the name of its file.
    pub game: String,
    /// The mode's heuristic, from 0 to 1. None for a policy in self-play.
    pub score: Option<f64>,
    /// The evaluation's other settings and figures.
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

impl Provenance {
    pub(super) const FORMAT: u32 = 1;
}

/// A component, taken apart into its code and the labels that a build gave it.
pub struct Labelled<'a> {
    /// All but the labels at its end, which hold no code.
    pub code: &'a [u8],
    /// The WIT that it carries.
    pub wit: Option<&'a [u8]>,
    /// Its provenance, which should be JSON.
    pub provenance: Option<&'a [u8]>,
}

impl<'a> Labelled<'a> {
    /// Takes any bytes. Whether they are a component is for the compiler to say.
    pub fn read(component: &'a [u8]) -> Self {
        let bare = Self { code: component, wit: None, provenance: None };
        let mut found = Self { code: &component[..HEADER.min(component.len())], ..bare };
        let Ok(sections) = sections(component) else { return bare };
        for section in sections {
            match custom(&section) {
                Some((WIT, text)) => found.wit = Some(text),
                Some((PROVENANCE, json)) => found.provenance = Some(json),
                _ => found.code = &component[..section.end],
            }
        }
        found
    }

    /// Its provenance, if this release can read it.
    pub fn understood(&self) -> Option<Provenance> {
        let provenance: Provenance = serde_json::from_slice(self.provenance?).ok()?;
        (provenance.format == Provenance::FORMAT).then_some(provenance)
    }
}

fn custom<'a>(section: &Section<'a>) -> Option<(&'a str, &'a [u8])> {
    if section.id != ComponentSectionId::CoreCustom as u8 || section.content.len() > MAX_LABEL_BYTES
    {
        return None;
    }
    let reader = CustomSectionReader::new(BinaryReader::new(section.content, 0)).ok()?;
    Some((reader.name(), reader.data()))
}

pub fn label(code: &[u8], wit: &str, provenance: &Provenance) -> Vec<u8> {
    let json = serde_json::to_vec(provenance).expect("its keys are strings");
    let mut component = code.to_vec();
    for (name, data) in [(WIT, wit.as_bytes()), (PROVENANCE, &json)] {
        CustomSection { name: name.into(), data: data.into() }.append_to_component(&mut component);
    }
    component
}

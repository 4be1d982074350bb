//! The outermost sections of a module or a component, which both frame alike.

use wasm_encoder::Encode;
use wasmparser::types::Types;
use wasmparser::{BinaryReader, BinaryReaderError, Parser, Payload, ValidPayload, Validator};

/// The length of the magic number and the version.
pub const HEADER: usize = 8;

/// One section.
pub struct Section<'a> {
    /// Its kind.
    pub id: u8,
    /// Its bytes, without the id and the length.
    pub content: &'a [u8],
    /// The offset of the byte after it.
    pub end: usize,
}

/// The sections in their order.
pub fn sections(binary: &[u8]) -> Result<Vec<Section<'_>>, BinaryReaderError> {
    let mut reader = BinaryReader::new(binary.get(HEADER..).unwrap_or_default(), 0);
    let mut sections = Vec::new();
    while !reader.eof() {
        let (id, length) = (reader.read_u8()?, reader.read_var_u32()?);
        let content = reader.read_bytes(length as usize)?;
        sections.push(Section { id, content, end: HEADER + reader.current_position() });
    }
    Ok(sections)
}

/// Appends a section.
pub fn push(binary: &mut Vec<u8>, id: u8, content: &[u8]) {
    binary.push(id);
    content.encode(binary);
}

/// The content of a section that lists items, with `count` more that are encoded in `items`.
pub fn extended(content: &[u8], count: u32, items: &[u8]) -> Result<Vec<u8>, BinaryReaderError> {
    let (mut reader, mut longer) = (BinaryReader::new(content, 0), Vec::new());
    reader.read_var_u32()?.saturating_add(count).encode(&mut longer);
    Ok([&longer, &content[reader.current_position()..], items].concat())
}

/// Validates all but the code. Fails if a nested component has core instances, or if a module is
/// not defined at the top, since adding to such a component could miss them or move an index.
pub(crate) fn flat_types(component: &[u8]) -> wasmtime::Result<Types> {
    let (mut validator, mut depth, mut modules) = (Validator::new(), 0, 0);
    for payload in Parser::new(0).parse_all(component) {
        let payload = payload?;
        modules += usize::from(depth == 0 && matches!(payload, Payload::ModuleSection { .. }));
        match (validator.payload(&payload)?, payload) {
            (ValidPayload::End(types), _) if depth == 0 && types.module_count() == modules => {
                return Ok(types);
            }
            (ValidPayload::End(_), _) => depth -= 1,
            (ValidPayload::Parser(_), _) => depth += 1,
            (_, Payload::InstanceSection(_)) if depth > 0 => break,
            _ => {}
        }
    }
    wasmtime::bail!("it has modules or instances elsewhere")
}

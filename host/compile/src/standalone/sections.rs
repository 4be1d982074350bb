//! The outermost sections of a module or a component, which both frame alike.

use anyhow::Result;
use wasm_encoder::Encode;
use wasmparser::BinaryReader;

/// The magic number and the version.
pub const HEADER: usize = 8;

pub struct Section<'a> {
    pub id: u8,
    pub content: &'a [u8],
    /// The offset of the byte after it.
    pub end: usize,
}

/// Stop at the first error: what follows it is noise.
pub fn sections(binary: &[u8]) -> impl Iterator<Item = Result<Section<'_>>> {
    let mut reader = BinaryReader::new(binary.get(HEADER..).unwrap_or_default(), 0);
    std::iter::from_fn(move || (!reader.eof()).then(|| read(&mut reader)))
}

fn read<'a>(reader: &mut BinaryReader<'a>) -> Result<Section<'a>> {
    let (id, length) = (reader.read_u8()?, reader.read_var_u32()?);
    let content = reader.read_bytes(length as usize)?;
    Ok(Section { id, content, end: HEADER + reader.current_position() })
}

pub fn push(binary: &mut Vec<u8>, id: u8, content: &[u8]) {
    binary.push(id);
    content.encode(binary);
}

/// How many items a section's content lists, and the items.
pub fn items(content: &[u8]) -> Result<(u32, &[u8])> {
    let mut reader = BinaryReader::new(content, 0);
    Ok((reader.read_var_u32()?, &content[reader.current_position()..]))
}

pub fn list(count: u32, parts: &[&[u8]]) -> Vec<u8> {
    let mut content = Vec::new();
    count.encode(&mut content);
    parts.iter().for_each(|part| content.extend_from_slice(part));
    content
}

//! Pages in compressed parts, of which a browser unpacks only those that it shows.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::Page;

/// Neighbouring pages have much in common, so they are compressed together up to this size.
const PART_BYTES: usize = 256 << 10;

/// A part is gzip in base64, and has one line of JSON for each page.
pub(super) struct Archive {
    parts: Vec<String>,
    /// The addresses in each part.
    index: Vec<Vec<String>>,
    bytes: u64,
    waiting: Vec<String>,
    waiting_lines: Vec<u8>,
}

impl Archive {
    /// The overview has a part to itself, and is kept whatever its size.
    pub fn new(overview: &Page) -> Self {
        let (parts, index, waiting, waiting_lines) = Default::default();
        let mut archive = Self { parts, index, bytes: 0, waiting, waiting_lines };
        archive.add("", overview, u64::MAX);
        archive.close_part(u64::MAX);
        archive
    }

    /// Returns whether there is still room.
    pub fn add(&mut self, address: &str, page: &Page, room: u64) -> bool {
        serde_json::to_writer(&mut self.waiting_lines, page).expect("a page is plain data");
        self.waiting_lines.push(b'\n');
        self.waiting.push(address.into());
        self.waiting_lines.len() < PART_BYTES || self.close_part(room)
    }

    /// The parts, after one that lists them, and the number of pages in them.
    pub fn finish(mut self, name: &str, all_pages: usize, room: u64) -> (Vec<String>, usize) {
        self.close_part(room);
        let pages = self.index.iter().map(Vec::len).sum();
        let contents = json!({ "name": name, "index": self.index, "leftOut": all_pages - pages });
        self.parts.insert(0, pack(contents.to_string().as_bytes()));
        (self.parts, pages)
    }

    fn close_part(&mut self, room: u64) -> bool {
        let addresses = std::mem::take(&mut self.waiting);
        if addresses.is_empty() {
            return true;
        }
        let part = pack(&std::mem::take(&mut self.waiting_lines));
        self.bytes += part.len() as u64;
        if self.bytes <= room {
            self.parts.push(part);
            self.index.push(addresses);
        }
        self.bytes <= room
    }
}

fn pack(bytes: &[u8]) -> String {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(3));
    let packed = encoder.write_all(bytes).and_then(|()| encoder.finish());
    STANDARD.encode(packed.expect("memory takes every write"))
}

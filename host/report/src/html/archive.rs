//! Pages in compressed parts, of which a browser unpacks only those that it shows.

use std::collections::HashMap;
use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::page::Page;

/// Neighbouring pages have much in common, so they are packed together up to this size.
const PART_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Archive {
    parts: Vec<String>,
    /// The addresses in each part.
    index: Vec<Vec<String>>,
    bytes: u64,
    /// Addresses with their pages' JSON.
    waiting: Vec<(String, String)>,
    waiting_bytes: usize,
}

impl Archive {
    /// The overview has a part to itself, and is kept whatever its size.
    pub fn new(overview: &Page) -> Self {
        let mut archive = Self::default();
        archive.add("", overview, u64::MAX);
        archive.close_part(u64::MAX);
        archive
    }

    /// Returns whether there is still room.
    pub fn add(&mut self, address: &str, page: &Page, room: u64) -> bool {
        let json = serde_json::to_string(page).expect("a page is plain data");
        self.waiting_bytes += json.len();
        self.waiting.push((address.into(), json));
        self.waiting_bytes < PART_BYTES || self.close_part(room)
    }

    /// The parts, after one that lists them, and the number of pages in them.
    pub fn finish(mut self, name: &str, all_pages: usize, room: u64) -> (Vec<String>, usize) {
        self.close_part(room);
        let pages = self.index.iter().map(Vec::len).sum();
        let contents = json!({ "name": name, "index": self.index, "leftOut": all_pages - pages });
        self.parts.insert(0, pack(&contents.to_string()));
        (self.parts, pages)
    }

    fn close_part(&mut self, room: u64) -> bool {
        let (addresses, pages): (Vec<_>, Vec<_>) = self.waiting.drain(..).unzip();
        self.waiting_bytes = 0;
        if addresses.is_empty() {
            return true;
        }
        let part = pack(&without_repeats(&pages));
        self.bytes += part.len() as u64;
        if self.bytes <= room {
            self.parts.push(part);
            self.index.push(addresses);
        }
        self.bytes <= room
    }
}

/// Prompts quote the same lines of code and of rules again, further apart than gzip can see.
///
/// So each page's JSON is cut at its escaped line ends, and each piece is written once, on a line
/// of its own. The last line has a list for each page: the distances from one piece to the next.
fn without_repeats(pages: &[String]) -> String {
    let (mut text, mut numbers, mut lists) = (String::new(), HashMap::new(), Vec::new());
    for page in pages {
        let mut last = 0;
        let distances = page.split("\\n").map(|piece| {
            let next = numbers.len() as i64;
            let number = *numbers.entry(piece).or_insert_with(|| {
                text.extend([piece, "\n"]);
                next
            });
            number - std::mem::replace(&mut last, number)
        });
        lists.push(distances.collect::<Vec<_>>());
    }
    text + &serde_json::to_string(&lists).expect("they are numbers")
}

fn pack(text: &str) -> String {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    let packed = encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish());
    STANDARD.encode(packed.expect("memory takes every write"))
}

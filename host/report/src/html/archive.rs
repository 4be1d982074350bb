//! Pages in compressed parts, of which a browser unpacks only those that it shows.

use std::collections::HashMap;
use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::address::Aliases;
use crate::page::Page;

/// Neighbouring pages have much in common, so they are packed together up to this size.
const PART_BYTES: usize = 1 << 20;
/// The template's markup around a part.
const TAG_BYTES: usize = 48;
/// A page that does not fit may be followed by smaller ones. This many are passed over.
const MOST_MISFITS: usize = 16;

pub(super) struct Archive {
    name: String,
    aliases: Aliases,
    parts: Vec<String>,
    /// For each part and each page in it, the page's address and then its aliases.
    index: Vec<Vec<Vec<String>>>,
    /// The bytes that further parts may take.
    room: usize,
    misfits: usize,
    waiting: Vec<Entry>,
    waiting_bytes: usize,
}

struct Entry {
    names: Vec<String>,
    json: String,
}

struct Part {
    text: String,
    names: Vec<Vec<String>>,
    /// What it adds to the file, with its place in the index.
    bytes: usize,
}

impl Archive {
    /// The overview has a part to itself, and is kept whatever its size.
    pub fn new(name: &str, aliases: Aliases, overview: &Page, room: usize) -> Self {
        let (parts, index, waiting) = Default::default();
        let name = name.into();
        let mut archive =
            Self { name, aliases, parts, index, room, misfits: 0, waiting, waiting_bytes: 0 };
        archive.room = room.saturating_sub(archive.contents(usize::MAX).len() + TAG_BYTES);
        let overview = archive.entry("", overview);
        archive.keep(Part::of(&[overview]));
        archive
    }

    /// Returns whether there may still be room.
    pub fn add(&mut self, address: &str, page: &Page) -> bool {
        let entry = self.entry(address, page);
        self.waiting_bytes += entry.json.len();
        self.waiting.push(entry);
        if self.waiting_bytes >= PART_BYTES {
            self.pack_waiting();
        }
        self.misfits < MOST_MISFITS
    }

    /// The parts, after one that lists them, and the number of pages in them.
    pub fn finish(mut self, all_pages: usize) -> (Vec<String>, usize) {
        self.pack_waiting();
        let pages = self.index.iter().map(Vec::len).sum();
        self.parts.insert(0, self.contents(all_pages - pages));
        (self.parts, pages)
    }

    fn contents(&self, left_out: usize) -> String {
        let (Self { name, index, .. }, starts) = (self, &self.aliases.starts);
        let contents =
            json!({ "name": name, "index": index, "starts": starts, "leftOut": left_out });
        pack(&contents.to_string())
    }

    fn entry(&mut self, address: &str, page: &Page) -> Entry {
        let mut names = vec![address.into()];
        names.extend(self.aliases.whole.remove(address).unwrap_or_default());
        Entry { names, json: serde_json::to_string(page).expect("a page is plain data") }
    }

    fn pack_waiting(&mut self) {
        let waiting = std::mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        let mut rest = &waiting[..];
        while !rest.is_empty() && self.misfits < MOST_MISFITS {
            let (packed, part) = self.longest_fit(rest);
            part.into_iter().for_each(|part| self.keep(part));
            self.misfits += usize::from(packed < rest.len());
            rest = rest.get(packed + 1..).unwrap_or_default();
        }
    }

    /// The most of the first entries that fit as one part, found by bisection.
    fn longest_fit(&self, entries: &[Entry]) -> (usize, Option<Part>) {
        let (mut fitting, mut too_many, mut best) = (0, entries.len() + 1, None);
        // Until the file is nearly full they all fit, and after that mostly none does.
        let mut tried = if self.misfits == 0 { entries.len() } else { 1 };
        while tried > fitting {
            match Part::of(&entries[..tried]) {
                part if part.bytes <= self.room => (fitting, best) = (tried, Some(part)),
                _ => too_many = tried,
            }
            tried = fitting.midpoint(too_many);
        }
        (fitting, best)
    }

    fn keep(&mut self, part: Part) {
        self.room = self.room.saturating_sub(part.bytes);
        self.parts.push(part.text);
        self.index.push(part.names);
    }
}

impl Part {
    fn of(entries: &[Entry]) -> Self {
        let text = pack(&without_repeats(entries.iter().map(|it| it.json.as_str())));
        let names = Vec::from_iter(entries.iter().map(|it| it.names.clone()));
        let bytes = text.len() + TAG_BYTES + pack(&json!(names).to_string()).len();
        Self { text, names, bytes }
    }
}

/// Prompts quote the same lines of code and of rules again, further apart than gzip can see.
///
/// So each page's JSON is cut at its escaped line ends, and each piece is written once, on a line
/// of its own. The last line has a list for each page: the distances from one piece to the next.
fn without_repeats<'a>(pages: impl Iterator<Item = &'a str>) -> String {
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

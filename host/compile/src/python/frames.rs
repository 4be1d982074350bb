//! Which Python function a running interpreter is in, read from its memory.
//!
//! CPython's runtime begins with a table of its own structures' offsets, for tools that watch it
//! from outside (`_Py_DebugOffsets`, PEP 768). The guest can write anything there, so every read
//! is checked and bounded.

use std::sync::OnceLock;

/// The table's first word. The second is the version, since the table differs between versions.
const COOKIE: [u8; 8] = *b"xdebugpy";
const VERSION: u32 = 0x030e;

// The places of the offsets in the table, whose words have 64 bits.
const INTERPRETERS_HEAD: usize = 5;
const THREADS_HEAD: usize = 9;
const CURRENT_FRAME: usize = 26;
const FRAME_PREVIOUS: usize = 32;
const FRAME_EXECUTABLE: usize = 33;
const FRAME_OWNER: usize = 36;
const CODE_FILENAME: usize = 40;
const CODE_QUALNAME: usize = 42;
const STRING_STATE: usize = 78;
const STRING_LENGTH: usize = 79;
const ASCII_HEADER_SIZE: usize = 80;

/// Frames with this owner or a later one are the interpreter's, and have no code.
const OWNED_BY_INTERPRETER: u8 = 3;
/// The low bits of a frame's reference to its code are flags.
const REFERENCE_TAGS: usize = 3;
const MAX_DEPTH: usize = 1000;
const MAX_CHARACTERS: usize = 200;

pub struct Frames {
    file: String,
    /// The runtime's address, which is the same in every instance.
    runtime: OnceLock<Option<usize>>,
}

impl Frames {
    pub fn of_file(name: &str) -> Self {
        Self { file: name.chars().take(MAX_CHARACTERS).collect(), runtime: OnceLock::new() }
    }

    /// The innermost function of the file's. A generator expression or a lambda counts as the
    /// function around it.
    pub fn innermost(&self, memory: &[u8]) -> Option<String> {
        let runtime = (*self.runtime.get_or_init(|| find_runtime(memory)))?;
        let heap = Heap { memory, runtime };
        let thread = heap.field(heap.field(runtime, INTERPRETERS_HEAD)?, THREADS_HEAD)?;
        let frames = std::iter::successors(heap.field(thread, CURRENT_FRAME), |frame| {
            heap.field(*frame, FRAME_PREVIOUS)
        });
        let code = frames
            .take(MAX_DEPTH)
            .filter_map(|frame| heap.code_of(frame))
            .find(|code| heap.string(*code, CODE_FILENAME).is_some_and(|it| it == self.file))?;
        let name = heap.string(code, CODE_QUALNAME)?.replace(".<locals>", "");
        Some(name.split(".<").next()?.to_owned())
    }
}

fn find_runtime(memory: &[u8]) -> Option<usize> {
    let (words, _) = memory.as_chunks::<8>();
    let is_table = |pair: &[[u8; 8]]| {
        pair[0] == COOKIE && u64::from_le_bytes(pair[1]) >> 16 == u64::from(VERSION)
    };
    words.windows(2).position(is_table).map(|word| word * 8)
}

struct Heap<'a> {
    memory: &'a [u8],
    runtime: usize,
}

impl Heap<'_> {
    fn word(&self, address: usize) -> Option<usize> {
        Some(u32::from_le_bytes(*self.memory.get(address..)?.first_chunk()?) as usize)
    }

    fn offset(&self, place: usize) -> Option<usize> {
        self.word(self.runtime + 8 * place)
    }

    /// None for a null pointer too.
    fn field(&self, object: usize, place: usize) -> Option<usize> {
        self.word(object + self.offset(place)?).filter(|value| *value != 0)
    }

    fn code_of(&self, frame: usize) -> Option<usize> {
        let owner = *self.memory.get(frame + self.offset(FRAME_OWNER)?)?;
        let reference = self.field(frame, FRAME_EXECUTABLE)?;
        (owner < OWNED_BY_INTERPRETER).then_some(reference & !REFERENCE_TAGS)
    }

    /// The start of the compact string that a field points to.
    fn string(&self, object: usize, place: usize) -> Option<String> {
        let string = self.field(object, place)?;
        let state = self.field(string, STRING_STATE)?;
        let (width, is_ascii) = (state >> 2 & 7, state >> 6 & 1 == 1);
        // Any other string has two more words, for its UTF-8.
        let start = string + self.offset(ASCII_HEADER_SIZE)? + if is_ascii { 0 } else { 8 };
        let length = self.field(string, STRING_LENGTH)?.min(MAX_CHARACTERS);
        let bytes = self.memory.get(start..start + length * width).filter(|_| width > 0)?;
        let code_point = |unit: &[u8]| unit.iter().rfold(0, |sum, it| sum << 8 | u32::from(*it));
        bytes.chunks(width).map(|unit| char::from_u32(code_point(unit))).collect()
    }
}

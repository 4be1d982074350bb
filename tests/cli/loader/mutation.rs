//! Damage to a real component: to its bytes, and to its sections and those of its code.

use proptest::prelude::*;
use proptest::sample::Index;
use wasm_encoder::Encode;
use wasmparser::{BinaryReader, Operator, Parser, Payload};

pub const CORE_MODULE: u8 = 1;
const FUNCTION_BODIES: u8 = 10;
const HEADER: usize = 8;

/// The outermost sections of a component or a module, as far as they can be read.
#[derive(Clone)]
pub struct Sections {
    header: Vec<u8>,
    pub list: Vec<(u8, Vec<u8>)>,
}

impl Sections {
    pub fn of(binary: &[u8]) -> Self {
        let (header, rest) = binary.split_at(HEADER.min(binary.len()));
        let mut reader = BinaryReader::new(rest, 0);
        let next = || {
            let (id, length) = (reader.read_u8().ok()?, reader.read_var_u32().ok()?);
            Some((id, reader.read_bytes(length as usize).ok()?.to_vec()))
        };
        Self { header: header.into(), list: std::iter::from_fn(next).collect() }
    }

    /// Where the largest core module is.
    pub fn code(&self) -> Option<usize> {
        let modules = (0..self.list.len()).filter(|index| self.list[*index].0 == CORE_MODULE);
        modules.max_by_key(|index| self.list[*index].1.len())
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut binary = self.header.clone();
        for (id, content) in &self.list {
            binary.push(*id);
            content.encode(&mut binary);
        }
        binary
    }
}

/// The function bodies of a component's largest module.
pub fn functions(component: &[u8]) -> Option<Vec<u8>> {
    let outer = Sections::of(component);
    let inner = Sections::of(&outer.list[outer.code()?].1);
    Some(inner.list.into_iter().find(|(id, _)| *id == FUNCTION_BODIES)?.1)
}

#[derive(Clone, Debug)]
pub enum Mutation {
    /// Of the whole file, whatever that does to its framing.
    Bytes(Edit),
    /// Of one section. Each is as likely as any other, however small it is.
    Content(Index, Edit),
    /// Of one `i32.const`, which leaves the component valid, so that its changed code runs.
    Constant(Index, u8),
    Remove(Index),
    Repeat(Index),
    Swap(Index, Index),
    InCode(Box<Mutation>),
}

#[derive(Clone, Debug)]
pub enum Edit {
    FlipBit(Index, u8),
    /// The largest count or length that there is.
    Huge(Index),
    Cut(Index),
}

pub fn mutations() -> impl Strategy<Value = Vec<Mutation>> {
    let index = any::<Index>;
    let edit = prop_oneof![
        6 => (index(), 0..8u8).prop_map(|(at, bit)| Edit::FlipBit(at, bit)),
        1 => index().prop_map(Edit::Huge),
        1 => index().prop_map(Edit::Cut),
    ];
    let outer = prop_oneof![
        4 => edit.clone().prop_map(Mutation::Bytes),
        4 => (index(), edit).prop_map(|(which, edit)| Mutation::Content(which, edit)),
        1 => index().prop_map(Mutation::Remove),
        1 => index().prop_map(Mutation::Repeat),
        1 => (index(), index()).prop_map(|(a, b)| Mutation::Swap(a, b)),
    ];
    let any = prop_oneof![outer.clone(), outer.prop_map(|it| Mutation::InCode(it.into()))];
    let constant = (index(), 0..6u8).prop_map(|(which, bit)| Mutation::Constant(which, bit));
    prop_oneof![
        3 => prop::collection::vec(any.clone(), 1),
        1 => prop::collection::vec(any, 2..5),
        2 => prop::collection::vec(constant, 1..5),
    ]
}

impl Mutation {
    pub fn apply(&self, binary: &[u8]) -> Vec<u8> {
        let mut sections = Sections::of(binary);
        let (code, count) = (sections.code(), sections.list.len());
        let list = &mut sections.list;
        match self {
            Self::Bytes(edit) => return edit.apply(binary),
            Self::Constant(which, bit) => {
                let mut binary = binary.to_vec();
                let at = *which.get(&constants(&binary));
                binary[at] ^= 1 << bit;
                return binary;
            }
            _ if count == 0 => {}
            Self::Content(which, edit) => {
                let (_, content) = which.get_mut(list);
                *content = edit.apply(content);
            }
            Self::Remove(which) => drop(list.remove(which.index(count))),
            Self::Repeat(which) => list.insert(which.index(count), which.get(list).clone()),
            Self::Swap(a, b) => list.swap(a.index(count), b.index(count)),
            Self::InCode(inner) => {
                code.into_iter().for_each(|it| list[it].1 = inner.apply(&list[it].1))
            }
        }
        sections.bytes()
    }
}

impl Edit {
    fn apply(&self, bytes: &[u8]) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        match self {
            _ if bytes.is_empty() => {}
            Self::FlipBit(at, bit) => *at.get_mut(&mut bytes) ^= 1 << bit,
            Self::Huge(at) => {
                let at = at.index(bytes.len());
                bytes.splice(at..=at, [0xff, 0xff, 0xff, 0xff, 0x0f]);
            }
            Self::Cut(at) => bytes.truncate(at.index(bytes.len())),
        }
        bytes
    }
}

/// Where the first byte of each `i32.const`'s operand is.
fn constants(component: &[u8]) -> Vec<usize> {
    let bodies = Parser::new(0).parse_all(component).filter_map(|payload| match payload.unwrap() {
        Payload::CodeSectionEntry(body) => Some(body.get_operators_reader().unwrap()),
        _ => None,
    });
    let operators = bodies.flat_map(|body| body.into_iter_with_offsets().map(Result::unwrap));
    operators.filter(|it| matches!(it.0, Operator::I32Const { .. })).map(|it| it.1 + 1).collect()
}

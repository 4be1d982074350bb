//! Inlining. With fuel, a call costs some forty instructions, and CPython makes a great many.

use std::collections::HashMap;

use wasm_encoder::{BlockType, FuncType, Instruction, ValType};

use super::image::{Function, Image};

/// In instructions. A call with its fuel check costs about as much as a function of this size.
const SMALL: usize = 64;
/// A hot callee may be this large, and all its copies in one caller this large together.
const HOT: usize = 600;
const HOT_IN_ALL: usize = 4000;
/// Inlining into larger callers, the bytecode loop above all, costs more in spilled registers.
const HOT_CALLER: usize = 20_000;
const MAX_GUESSES: usize = 5;
/// The profile does not tell a caller's indirect calls apart, so with more it says too little.
const MAX_GUESSED_CALLS: usize = 8;

pub fn inline_small(image: &mut Image<'_>, caller: u32) {
    inline(image, caller, |_, callee| callee.code.len() <= SMALL);
}

/// `hot` names the functions that the caller spends time in.
pub fn inline_hot(image: &mut Image<'_>, caller: u32, hot: &[&str]) {
    let code = image.functions[caller as usize].code.clone();
    inline(image, caller, |index, callee| {
        let size = callee.code.len();
        let calls = || code.iter().filter(|it| matches!(it, Instruction::Call(to) if *to == index));
        hot.contains(&callee.name)
            && code.len() <= HOT_CALLER
            && size <= HOT
            && size * calls().count() <= HOT_IN_ALL
    });
}

/// Has each call through a pointer first try the `hot` functions, which can then be inlined.
pub fn guess_targets(image: &mut Image<'_>, caller: u32, hot: &[&str]) {
    use Instruction::{Call, CallIndirect, Else, End, I32Const, I32Eq, If, LocalGet, LocalSet};
    let old = &image.functions[caller as usize];
    let called_directly = |to| old.code.iter().any(|it| matches!(it, Call(it) if *it == to));
    let in_table =
        |name| image.table.iter().find(|it| image.functions[*it.1 as usize].name == name);
    let targets: Vec<_> = hot
        .iter()
        .filter_map(|name| in_table(*name))
        .filter(|it| !called_directly(*it.1))
        .collect();
    let mut new = Function { code: Vec::new(), locals: old.locals.clone(), ..*old };
    for instruction in &old.code {
        let alike = |kind| move |it: &&Instruction| matches!(it, CallIndirect { type_index, .. } if *type_index == kind);
        let (kind, guesses): (_, Vec<_>) = match *instruction {
            CallIndirect { type_index: kind, .. }
                if old.code.iter().filter(alike(kind)).count() <= MAX_GUESSED_CALLS =>
            {
                let fit =
                    targets.iter().filter(|it| image.functions[*it.1 as usize].signature == kind);
                (kind, fit.take(MAX_GUESSES).collect())
            }
            _ => (0, Vec::new()),
        };
        if guesses.is_empty() {
            new.code.push(instruction.clone());
            continue;
        }
        let signature = &image.signatures[kind as usize];
        let first = add_locals(image, &mut new, signature.params().iter().chain(&[ValType::I32]));
        let pointer = first + signature.params().len() as u32;
        new.code.extend((first..=pointer).rev().map(LocalSet));
        for (slot, target) in &guesses {
            new.code.extend([LocalGet(pointer), I32Const(**slot), I32Eq, If(result_of(signature))]);
            new.code.extend((first..pointer).map(LocalGet).chain([Call(**target), Else]));
        }
        new.code.extend((first..=pointer).map(LocalGet).chain([instruction.clone()]));
        new.code.extend(guesses.iter().map(|_| End));
    }
    image.functions[caller as usize] = new;
}

fn inline(image: &mut Image<'_>, caller: u32, is_worth_it: impl Fn(u32, &Function<'_>) -> bool) {
    let old = &image.functions[caller as usize];
    let mut new = Function { code: Vec::new(), locals: old.locals.clone(), ..*old };
    let chosen = |index: u32| {
        let callee = &image.functions[index as usize];
        let results = image.signatures[callee.signature as usize].results().len();
        index != caller && callee.host.is_none() && results <= 1 && is_worth_it(index, callee)
    };
    let mut first_locals = HashMap::new();
    for instruction in &old.code {
        let index = match instruction {
            Instruction::Call(index) if chosen(*index) => *index,
            other => {
                new.code.push(other.clone());
                continue;
            }
        };
        let callee = &image.functions[index as usize];
        let signature = &image.signatures[callee.signature as usize];
        let first = *first_locals.entry(index).or_insert_with(|| {
            add_locals(image, &mut new, signature.params().iter().chain(&callee.locals))
        });
        let after_parameters = first + signature.params().len() as u32;
        new.code.extend((first..after_parameters).rev().map(Instruction::LocalSet));
        for (local, kind) in (after_parameters..).zip(&callee.locals) {
            new.code.extend([zero(*kind), Instruction::LocalSet(local)]);
        }
        // The callee's last `end` closes this block.
        new.code.push(Instruction::Block(result_of(signature)));
        new.code.extend(as_block(&callee.code, first));
    }
    image.functions[caller as usize] = new;
}

/// Returns the index of the first.
fn add_locals<'k>(
    image: &Image<'_>,
    function: &mut Function<'_>,
    kinds: impl Iterator<Item = &'k ValType>,
) -> u32 {
    let first =
        image.signatures[function.signature as usize].params().len() + function.locals.len();
    function.locals.extend(kinds);
    first as u32
}

fn result_of(signature: &FuncType) -> BlockType {
    signature.results().first().map_or(BlockType::Empty, |kind| BlockType::Result(*kind))
}

/// A function's code, to stand in a block of another's.
pub fn as_block<'a>(
    code: &[Instruction<'a>],
    first_local: u32,
) -> impl Iterator<Item = Instruction<'a>> {
    let mut depth = 0;
    code.iter().map(move |instruction| match instruction {
        Instruction::LocalGet(local) => Instruction::LocalGet(first_local + local),
        Instruction::LocalSet(local) => Instruction::LocalSet(first_local + local),
        Instruction::LocalTee(local) => Instruction::LocalTee(first_local + local),
        Instruction::Return => Instruction::Br(depth),
        other => {
            match other {
                Instruction::Block(_) | Instruction::Loop(_) | Instruction::If(_) => depth += 1,
                Instruction::End => depth = depth.saturating_sub(1),
                _ => {}
            }
            other.clone()
        }
    })
}

fn zero(kind: ValType) -> Instruction<'static> {
    match kind {
        ValType::I32 => Instruction::I32Const(0),
        ValType::I64 => Instruction::I64Const(0),
        ValType::F32 => Instruction::F32Const(0.0.into()),
        ValType::F64 => Instruction::F64Const(0.0.into()),
        ValType::V128 => Instruction::V128Const(0),
        ValType::Ref(reference) => Instruction::RefNull(reference.heap_type),
    }
}

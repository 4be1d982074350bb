//! The few optimizations that static linking makes possible, and Cranelift does not do.

use std::collections::{BTreeSet, HashMap};

use wasm_encoder::{BlockType, Instruction, ValType};

use super::image::{Function, Image};

/// In instructions. A call with its fuel check costs about as much as a function of this size.
const MAX_INLINED: usize = 64;

pub fn optimize(image: &mut Image<'_>) {
    image.exports.retain(|name, _| is_kept(name));
    let live = live_functions(image);
    let assigned: BTreeSet<u32> = live
        .iter()
        .flat_map(|function| &image.functions[*function as usize].code)
        .filter_map(|it| if let Instruction::GlobalSet(global) = it { Some(*global) } else { None })
        .collect();
    for function in live {
        let code = std::mem::take(&mut image.functions[function as usize].code);
        let code = code.into_iter().map(|instruction| match instruction {
            Instruction::GlobalGet(global) if !assigned.contains(&global) => {
                Instruction::I32Const(image.globals[global as usize])
            }
            other => other,
        });
        image.functions[function as usize].code = fold_constants(code);
        image.functions[function as usize] = inline_calls(image, function);
    }
}

/// Makes a function that returns nothing take room on the stack in linear memory.
///
/// CPython watches that stack to free long chains of objects without recursing. The functions
/// that free them use none of it, so wasmtime's own stack would overflow first.
pub fn spend_stack(image: &mut Image<'_>, name: &str) -> anyhow::Result<()> {
    use Instruction::{Block, End, GlobalGet, GlobalSet, I32Add, I32Const};
    const BYTES: i32 = 128;
    let moved_by = |bytes| [GlobalGet(0), I32Const(bytes), I32Add, GlobalSet(0)];
    let function = image.find(name)?;
    let mut code = moved_by(-BYTES).to_vec();
    code.push(Block(BlockType::Empty));
    code.extend(as_block(&image.functions[function].code, 0).chain(moved_by(BYTES)).chain([End]));
    image.functions[function].code = code;
    Ok(())
}

/// The component's own functions, and what the sandbox calls to read a stopped guest's stack.
fn is_kept(export: &str) -> bool {
    export.contains('#')
        || export == "cabi_realloc"
        || roundpen_sandbox::PYTHON_STACK_FUNCTIONS.contains(&export)
}

/// Callees come before their callers, except in recursion.
pub fn live_functions(image: &Image<'_>) -> Vec<u32> {
    let mut seen = vec![false; image.functions.len()];
    let mut order = Vec::new();
    let roots = image.exports.values().chain(image.table.values());
    let mut pending: Vec<_> = roots.map(|root| (*root, false)).collect();
    while let Some((function, callees_are_done)) = pending.pop() {
        if callees_are_done {
            order.push(function);
        } else if !std::mem::replace(&mut seen[function as usize], true) {
            pending.push((function, true));
            for instruction in &image.functions[function as usize].code {
                if let Instruction::Call(callee) = instruction {
                    pending.push((*callee, false));
                }
            }
        }
    }
    order
}

/// Adds up constants, and moves a small one from an address into its load or store.
fn fold_constants<'a>(code: impl Iterator<Item = Instruction<'a>>) -> Vec<Instruction<'a>> {
    use Instruction::{
        I32Add, I32Const, I32Load, I32Load8S, I32Load8U, I32Load16U, I32Store, I64Load, LocalGet,
    };
    // An offset cannot wrap as an addition can, but only an address this low could need it to.
    const UNUSED_ADDRESSES: i32 = 1024;
    let mut folded = Vec::new();
    for instruction in code {
        folded.push(instruction);
        match &mut folded[..] {
            [.., I32Const(left), I32Const(right), I32Add] => {
                *left = left.wrapping_add(*right);
                folded.truncate(folded.len() - 2);
            }
            [
                ..,
                I32Const(offset @ 0..UNUSED_ADDRESSES),
                I32Add,
                I32Load(load) | I32Load8S(load) | I32Load8U(load) | I32Load16U(load)
                | I64Load(load),
            ] => {
                load.offset += *offset as u64;
                folded.drain(folded.len() - 3..folded.len() - 1);
            }
            [
                ..,
                I32Const(offset @ 0..UNUSED_ADDRESSES),
                I32Add,
                LocalGet(_) | I32Const(_),
                I32Store(store),
            ] => {
                store.offset += *offset as u64;
                folded.drain(folded.len() - 4..folded.len() - 2);
            }
            _ => {}
        }
    }
    folded
}

fn inline_calls<'a>(image: &Image<'a>, index: u32) -> Function<'a> {
    let caller = &image.functions[index as usize];
    let parameters = image.signatures[caller.signature as usize].params().len();
    let mut result = Function { code: Vec::new(), locals: caller.locals.clone(), ..*caller };
    let mut first_locals = HashMap::new();
    for instruction in &caller.code {
        let callee = match instruction {
            Instruction::Call(callee) if *callee != index && is_worth_inlining(image, *callee) => {
                *callee
            }
            other => {
                result.code.push(other.clone());
                continue;
            }
        };
        let inlined = &image.functions[callee as usize];
        let signature = &image.signatures[inlined.signature as usize];
        let first = *first_locals.entry(callee).or_insert_with(|| {
            let first = parameters + result.locals.len();
            result.locals.extend(signature.params().iter().chain(&inlined.locals));
            first as u32
        });
        let after_parameters = first + signature.params().len() as u32;
        result.code.extend((first..after_parameters).rev().map(Instruction::LocalSet));
        for (local, kind) in (after_parameters..).zip(&inlined.locals) {
            result.code.extend([zero(*kind), Instruction::LocalSet(local)]);
        }
        // The callee's last `end` closes this block.
        let block =
            signature.results().first().map_or(BlockType::Empty, |it| BlockType::Result(*it));
        result.code.push(Instruction::Block(block));
        result.code.extend(as_block(&inlined.code, first));
    }
    result
}

fn is_worth_inlining(image: &Image<'_>, index: u32) -> bool {
    let Function { code, signature, host, .. } = &image.functions[index as usize];
    host.is_none()
        && code.len() <= MAX_INLINED
        && image.signatures[*signature as usize].results().len() <= 1
}

fn as_block<'a>(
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

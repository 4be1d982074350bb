//! The few optimizations that static linking makes possible, and Cranelift does not do.

use std::collections::{BTreeSet, HashMap};

use wasm_encoder::Instruction;

use super::image::Image;
use super::inline::{guess_targets, inline_hot, inline_small};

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
        inline_small(image, function);
    }
}

/// Each line of `profile` names a function, and then those that it spends time in.
pub fn follow_profile(image: &mut Image<'_>, profile: &str) {
    let lines = profile.lines().filter_map(|line| line.split_once(' '));
    let hot: HashMap<_, Vec<_>> = lines.map(|it| (it.0, it.1.split(' ').collect())).collect();
    for pass in [guess_targets, inline_hot] {
        for function in live_functions(image) {
            if let Some(callees) = hot.get(image.functions[function as usize].name) {
                pass(image, function, callees);
            }
        }
    }
}

/// The component's own functions, and those that read a stopped guest's stack.
fn is_kept(export: &str) -> bool {
    export.contains('#')
        || export == "cabi_realloc"
        || crate::python::backtrace::EXPORTS.contains(&export)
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

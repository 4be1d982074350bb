//! CPython's stack in linear memory, which componentize-py makes 1 MiB long.

use anyhow::{Context, Result, bail};
use wasm_encoder::BlockType::Empty;
use wasm_encoder::Instruction::{
    Block, BrIf, Call, End, GlobalGet, GlobalSet, I32Add, I32Const, I32LeU, I32Load, I32Sub, If,
    LocalGet, Return,
};

use super::image::Image;
use super::inline::as_block;

pub const PATCH: &str = include_str!("stack.wat");
/// Where a thread's state has the address below which CPython raises `RecursionError`.
const SOFT_LIMIT: i32 = 712;

/// Has the bytecode loop go on in a new segment of stack when its own runs low.
///
/// The loop begins by comparing its frame with CPython's limit. It now compares it with the
/// patch's higher one, which costs no more, and gets to CPython's only if no segment is to be had.
pub fn extend<'a>(image: &mut Image<'a>, patch: &'a [u8]) -> Result<()> {
    image.patch(patch)?;
    let limit = image.globals.len() as u32 - 1;
    let (has_next, in_next) =
        (image.find("has_next_segment")?, image.find("eval_in_next_segment")?);
    let eval = image.find("_PyEval_EvalFrameDefault")?;
    let code = &mut image.functions[eval].code;
    let [GlobalGet(0), I32Const(frame_size), I32Sub, ..] = code[..] else {
        bail!("the bytecode loop does not begin by making its frame");
    };
    let is_check = |it: &[_]| {
        matches!(it, [LocalGet(0), I32Const(SOFT_LIMIT), I32Add, I32Load(_), _, I32LeU, BrIf(_)])
    };
    let at = code.windows(7).position(is_check).context("the bytecode loop checks no stack")?;
    let mut added = vec![GlobalGet(limit)];
    added.extend_from_slice(&code[at + 4..at + 7]);
    added.extend([Call(has_next as u32), If(Empty)]);
    added.extend([GlobalGet(0), I32Const(frame_size), I32Add, GlobalSet(0)]);
    added.extend([LocalGet(0), LocalGet(1), LocalGet(2), Call(in_next as u32), Return, End]);
    code.splice(at..at, added);
    Ok(())
}

/// Makes a function that returns nothing take room on the stack in linear memory.
///
/// CPython watches that stack to free long chains of objects without recursing. The functions
/// that free them use none of it, so wasmtime's own stack would overflow first.
pub fn spend(image: &mut Image<'_>, name: &str) -> Result<()> {
    const BYTES: i32 = 128;
    let moved_by = |bytes| [GlobalGet(0), I32Const(bytes), I32Add, GlobalSet(0)];
    let function = image.find(name)?;
    let mut code = moved_by(-BYTES).to_vec();
    code.push(Block(Empty));
    code.extend(as_block(&image.functions[function].code, 0).chain(moved_by(BYTES)).chain([End]));
    image.functions[function].code = code;
    Ok(())
}

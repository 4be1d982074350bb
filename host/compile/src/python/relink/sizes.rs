//! Lets CPython's C code take numbers as wide as a 64-bit machine's `sys.maxsize`.
//!
//! Only a limit or a position can be cut to 32 bits and mean the same, so each caller is listed.
//! All others still raise `OverflowError`.

use anyhow::{Result, ensure};
use wasm_encoder::Instruction::Call;

use super::image::Image;

pub const PATCH: &str = include_str!("sizes.wat");

/// A function, the one in the patch that takes its place, and the callers where it does.
const REDIRECTS: [(&str, &str, &str); 5] = [
    (
        "PyLong_AsSsize_t",
        "as_limit",
        // `convertitem` reads the arguments of `itertools.repeat`.
        "unicode_split unicode_rsplit unicode_replace bytes_split bytes_rsplit bytes_replace
         bytearray_split bytearray_rsplit bytearray_replace bytearray_insert bytearray_pop
         list_insert list_pop array_array_insert array_array_pop deque_init deque_insert
         _sre_SRE_Pattern_match _sre_SRE_Pattern_fullmatch _sre_SRE_Pattern_search
         _sre_SRE_Pattern_sub _sre_SRE_Pattern_subn _sre_SRE_Pattern_findall _sre_SRE_Pattern_split
         _sre_SRE_Pattern_finditer _sre_SRE_Pattern_scanner _csv_field_size_limit convertitem
         _io_BytesIO_readlines _io_TextIOWrapper_readline zlib_Decompress_decompress
         _elementtree_Element_insert",
    ),
    ("PyNumber_AsSsize_t", "index_as_limit", "islice_new lru_cache_new"),
    (
        "_Py_convert_optional_to_ssize_t",
        "optional_limit",
        "_io_StringIO_read _io_StringIO_readline _io_BytesIO_read _io_BytesIO_read1
         _io_BytesIO_readline _io__IOBase_readline _io__IOBase_readlines _io__Buffered_readline",
    ),
    ("PyLong_AsInt", "as_limit", "sys_setrecursionlimit sys_set_int_max_str_digits"),
    ("PyLong_FromSsize_t", "from_limit", "deque_get_maxlen"),
];

pub fn widen<'a>(image: &mut Image<'a>, patch: &'a [u8]) -> Result<()> {
    image.patch(patch)?;
    for (old, new, callers) in REDIRECTS {
        let new = Call(image.find(new)? as u32);
        for caller in callers.split_whitespace() {
            let (caller, calls) = calls(image, caller, old)?;
            calls.into_iter().for_each(|at| image.functions[caller].code[at] = new.clone());
        }
    }
    ["builtin_len", "_PyEval_EvalFrameDefault"].iter().try_for_each(|it| widen_len(image, it))
}

/// Replaces each call for an object's size, and the next call, which makes that an `int`.
fn widen_len(image: &mut Image<'_>, caller: &str) -> Result<()> {
    let (half, whole) = (image.find("half_address_of_length")?, image.find("whole_address")?);
    let (_, conversions) = calls(image, caller, "PyLong_FromSsize_t")?;
    let (index, sizes) = calls(image, caller, "PyObject_Size")?;
    let code = &mut image.functions[index].code;
    for at in sizes {
        let next = (at + 1..code.len()).find(|it| matches!(code[*it], Call(_))).unwrap_or(at);
        ensure!(conversions.contains(&next), "{caller} has another use for a size");
        (code[at], code[next]) = (Call(half as u32), Call(whole as u32));
    }
    Ok(())
}

/// The caller's index, and the places in its code where it calls `callee`.
fn calls(image: &Image<'_>, caller: &str, callee: &str) -> Result<(usize, Vec<usize>)> {
    let index = image.find(caller)?;
    let code = &image.functions[index].code;
    let is_call =
        |at: &usize| matches!(code[*at], Call(to) if image.functions[to as usize].name == callee);
    let places: Vec<_> = (0..code.len()).filter(is_call).collect();
    ensure!(!places.is_empty(), "{caller} does not call {callee}");
    Ok((index, places))
}

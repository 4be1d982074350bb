//! Our changes to numpy's code, most of which make its default integer 64 bits wide, as it is natively.
//!
//! numpy takes that type to be C's `intp`, which here has 32 bits and also is the type of every
//! index in memory. So only the places that choose a default are changed. Each is named for its
//! function in numpy's source, and `wasm-objdump -d` shows the offsets. `guest-sdk/numpy` widens
//! the indices that C hands to Python.

use wasm_encoder::Instruction::{
    self, GlobalGet, I32Add, I32And, I32Const, I32Load, I32Shl, LocalGet, Select,
};
use wasm_encoder::MemArg;

/// Replaces the instructions at an offset in an extension module's file.
pub struct Edit {
    pub at: usize,
    pub old: &'static [Instruction<'static>],
    pub new: &'static [Instruction<'static>],
}

const NPY_INTP: i32 = 7;
const NPY_INT64: i32 = 9;
const CARRAY: i32 = 0x501;
const SAME_KIND_CASTING: i32 = 1 << 26;
/// Globals that point to classes of dtypes.
const INTP_DTYPE: u32 = 270;
const INT64_DTYPE: u32 = 297;
const UINT64_DTYPE: u32 = 298;

const fn type_number(at: usize) -> Edit {
    Edit { at, old: &[I32Const(NPY_INTP)], new: &[I32Const(NPY_INT64)] }
}

const fn dtype_class(at: usize) -> Edit {
    Edit { at, old: &[GlobalGet(INTP_DTYPE)], new: &[GlobalGet(INT64_DTYPE)] }
}

const CORE: &[Edit] = &[
    // discover_descriptor_from_pylong, for -1 and for the rest.
    type_number(0x0abc76),
    type_number(0x0abc9a),
    // int_default_descriptor
    type_number(0x0abcba),
    // int_common_dtype
    dtype_class(0x0abce6),
    // PyArray_ArangeObj
    type_number(0x0c7d3f),
    // _convert_from_type
    type_number(0x0d1a5e),
    // zero_pyint_like_arr, and its use in mark_pyscalar_operand.
    type_number(0x126d1c),
    type_number(0x1bae4a),
    // A ufunc's shortcut for one scalar would read an int as a C long. Now no type matches.
    Edit { at: 0x1b6e5d, old: &[GlobalGet(11)], new: &[I32Const(0)] },
    // PyUFunc_GenericReduction: `reduceat` takes wider indices, as `take` does.
    Edit { at: 0x1bbe94, old: &[I32Const(CARRAY)], new: &[I32Const(CARRAY | SAME_KIND_CASTING)] },
    // py_resolve_dtypes_generic
    type_number(0x1c07f4),
    // reducelike_promote_and_resolve: sums and products of bools, and of up to 7 bytes, not 3.
    dtype_class(0x1c1247),
    Edit { at: 0x1c1255, old: &[I32Const(3)], new: &[I32Const(7)] },
    dtype_class(0x1c125a),
    // There, a table chose between `intp` and `uintp`. Signed types have odd numbers.
    Edit {
        at: 0x1c126a,
        old: &[
            GlobalGet(0),
            I32Const(442_960),
            I32Add,
            LocalGet(2),
            I32Const(2),
            I32Shl,
            I32Add,
            I32Load(MemArg { offset: 0, align: 2, memory_index: 0 }),
        ],
        new: &[
            GlobalGet(INT64_DTYPE),
            GlobalGet(UINT64_DTYPE),
            LocalGet(2),
            I32Const(1),
            I32And,
            Select,
        ],
    },
];

/// A C function that takes one parameter fewer than CPython passes it. Natively that is harmless,
/// and here the call would trap.
pub struct Short {
    pub function: u32,
    pub parameters: u32,
}

/// All such entries in the tables of methods, getters and setters. The other modules have none.
const SHORT_IN_CORE: &[Short] = &[
    // A scalar's `__copy__`
    Short { function: 2732, parameters: 1 },
    // `has_pyscalars` and `scalar_input` of `_array_converter`, which `append` reads
    Short { function: 3650, parameters: 1 },
    Short { function: 3651, parameters: 1 },
    // `_supports_unaligned`
    Short { function: 3669, parameters: 1 },
    // `_get_castingimpl`
    Short { function: 3769, parameters: 2 },
    // The setter of an array's `dtype`
    Short { function: 4244, parameters: 2 },
    // A `__reduce__`
    Short { function: 6107, parameters: 1 },
];

pub fn of_code(module: &str) -> (&'static [Edit], &'static [Short]) {
    if module == "numpy/_core/_multiarray_umath" { (CORE, SHORT_IN_CORE) } else { (&[], &[]) }
}

/// A file, a text in it, and what replaces that.
pub const OF_PYTHON: [(&str, &str, &str); 7] = [
    // It is left out, and `from numpy import *` would ask for it.
    ("numpy/__init__.py", r#""f2py", "test","#, r#""test","#),
    (
        "numpy/_core/_type_aliases.py",
        "\n_aliases = {",
        "\nfor _ in ('intp', 'long', 'uintp', 'ulong'): \
         sctypeDict[_] = allTypes[_] = allTypes['uint64' if _[0] == 'u' else 'int64']\
         \n_aliases = {",
    ),
    ("numpy/lib/_histograms_impl.py", "np.int_: np.uint,", "np.int32: np.uint32,"),
    // C would cut the widest bounds of a slice down to -1 and 0.
    ("numpy/_core/strings.py", "np.iinfo(np.intp)", "np.iinfo(np.int32)"),
    // C reads this setting as a `Py_ssize_t`, which cannot hold the `sys.maxsize` of our guests.
    ("numpy/_core/printoptions.py", "'legacy': sys.maxsize", "'legacy': 2**31 - 1"),
    ("numpy/_core/arrayprint.py", "['legacy'] = sys.maxsize", "['legacy'] = 2**31 - 1"),
    ("numpy/_core/arrayprint.py", "sys.maxsize: False", "2**31 - 1: False"),
];

//! A grammar of guests that are valid WebAssembly and do what no compiler's output would.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// How a guest differs from one that answers every call properly.
#[derive(Clone, Debug, Default)]
pub struct Guest {
    /// Each is put at the start of one exported function.
    pub statements: Vec<(Index, Statement)>,
    /// Each replaces one word of the answer that one exported function points to.
    pub words: Vec<(Index, Index, i32)>,
    /// What one exported function returns in place of that pointer.
    pub pointers: Vec<(Index, i32)>,
    pub start: Option<Statement>,
    /// A module's content, and how many instances of it an inner component makes.
    pub extras: Vec<(&'static str, usize)>,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Plain(String),
    /// Calls one of the WASI functions that the real component imports.
    Import(Index, [i32; 4]),
    Repeat(u32, Box<Statement>),
    Both(Box<Statement>, Box<Statement>),
}

/// Numbers at the edges of memory, of the limits and of their types.
fn number() -> impl Strategy<Value = i32> {
    let edges = vec![-1, 64, 4096, 65_533, 65_536, 1 << 20, 0x7ff8_0000, i32::MAX, i32::MIN];
    prop_oneof![4 => 0..5, 3 => select(edges), 1 => any::<i32>()]
}

fn statement() -> impl Strategy<Value = Statement> {
    let forms = vec![
        "unreachable",
        "(loop (br 0))",
        "(call $recurse)",
        "(call $recurse_in_tail)",
        "(drop (memory.grow A))",
        "(drop (table.grow (ref.null func) A))",
        "(drop (i32.load A))",
        "(drop (i32.div_s A B))",
        "(drop (i32.trunc_f32_s (f32.reinterpret_i32 A)))",
        "(i32.store A B)",
        "(v128.store A (i32x4.splat B))",
        "(memory.fill A B C)",
        "(memory.copy A B C)",
        "(memory.init $passive A B C)",
        "(data.drop $passive)",
        "(table.fill A (ref.func $recurse) B)",
        "(table.copy A B C)",
        "(call_indirect A)",
        "(global.set $stack A)",
    ];
    let plain = (select(forms), [number(), number(), number()]).prop_map(|(form, numbers)| {
        let fill = |text: String, (name, n)| text.replace(name, &format!("(i32.const {n})"));
        Statement::Plain(['A', 'B', 'C'].into_iter().zip(numbers).fold(form.into(), fill))
    });
    let import = (any::<Index>(), [number(), number(), number(), number()])
        .prop_map(|(which, arguments)| Statement::Import(which, arguments));
    prop_oneof![plain, import].prop_recursive(2, 4, 2, |inner| {
        prop_oneof![
            (select(vec![2, 1001, u32::MAX]), inner.clone())
                .prop_map(|(times, body)| Statement::Repeat(times, body.into())),
            (inner.clone(), inner).prop_map(|(a, b)| Statement::Both(a.into(), b.into())),
        ]
    })
}

pub fn guest() -> impl Strategy<Value = Guest> {
    let modules = vec![
        "",
        "(memory 1)",
        // The pool maps this much before it asks the limiter, so it must fit the test's bounds.
        "(memory 65536)",
        "(table 50000 funcref)",
        "(memory 0) (data (i32.const 9) \"past the end\")",
        "(table 0 funcref) (func $f) (elem (i32.const -1) $f)",
        "(func $f (loop (br 0))) (start $f)",
        "(global (mut f64) (f64.const nan)) (memory 0) (func $f (drop (i32.load (i32.const 0)))) (start $f)",
        "(func (export \"PySys_GetObject\")) (func (export \"PyGILState_Ensure\") (result i32) (loop (br 0)) unreachable)",
    ];
    let extra = (select(modules), select(vec![1, 1, 2, 5, 101]));
    let index = any::<Index>;
    (
        vec((index(), statement()), 0..6),
        vec((index(), index(), number()), 0..8),
        vec((index(), number()), 0..2),
        prop::option::weighted(0.15, statement()),
        prop::option::weighted(0.2, extra),
    )
        .prop_map(|(statements, words, pointers, start, extra)| Guest {
            statements,
            words,
            pointers,
            start,
            extras: extra.into_iter().collect(),
        })
}

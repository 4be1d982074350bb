//! A real component with its code taken out, so that generated code gets a real world's types.

use std::fmt::Write;

use wasm_encoder::{ComponentExportKind, ComponentInstanceSection, ComponentSection};
use wasmparser::{ExternalKind, FuncType, Parser, Payload, TypeRef, ValType};

use super::grammar::{Guest, Statement};
use super::mutation::{CORE_MODULE, Sections};

const INNER_COMPONENT: u8 = 4;
/// Where the text `[1]` lies, where allocations go, and where the answers begin.
const TEXT: i32 = 64;
const HEAP: i32 = 32 << 10;
const ANSWERS: usize = 1024;
const ANSWER_BYTES: usize = 64;

pub struct Shell {
    sections: Sections,
    imports: Vec<(String, String, FuncType)>,
    exports: Vec<(String, FuncType)>,
}

impl Shell {
    pub fn of(component: &[u8]) -> Self {
        let sections = Sections::of(component);
        let (mut types, mut functions) = (Vec::new(), Vec::<FuncType>::new());
        let (mut imports, mut exports) = (Vec::new(), Vec::new());
        for payload in Parser::new(0).parse_all(&sections.list[sections.code().unwrap()].1) {
            match payload.unwrap() {
                Payload::TypeSection(it) => types.extend(it.into_iter_err_on_gc_types().flatten()),
                Payload::ImportSection(section) => {
                    for import in section.into_imports().flatten() {
                        let TypeRef::Func(index) = import.ty else { panic!("{import:?}") };
                        let signature = &types[index as usize];
                        functions.push(signature.clone());
                        imports.push((import.module.into(), import.name.into(), signature.clone()));
                    }
                }
                Payload::FunctionSection(it) => {
                    functions.extend(it.into_iter().flatten().map(|i| types[i as usize].clone()));
                }
                Payload::ExportSection(section) => {
                    let all =
                        section.into_iter().flatten().filter(|it| it.kind == ExternalKind::Func);
                    exports.extend(
                        all.map(|it| (it.name.into(), functions[it.index as usize].clone())),
                    );
                }
                _ => {}
            }
        }
        Self { sections, imports, exports }
    }

    pub fn around(&self, guest: &Guest) -> Vec<u8> {
        let mut sections = self.sections.clone();
        let code = sections.code().unwrap();
        sections.list[code] = (CORE_MODULE, wat::parse_str(self.module(guest)).unwrap());
        let known = sections.list.iter().filter(|(id, _)| *id == INNER_COMPONENT).count() as u32;
        let mut instances = ComponentInstanceSection::new();
        for (index, (module, count)) in (known..).zip(&guest.extras) {
            let made = "(core instance (instantiate $m))".repeat(*count);
            let inner = wat::parse_str(format!("(component (core module $m {module}) {made})"));
            sections.list.push((INNER_COMPONENT, inner.unwrap()));
            instances.instantiate::<[(&str, ComponentExportKind, u32); 0], _>(index, []);
        }
        let mut component = sections.bytes();
        instances.append_to_component(&mut component);
        component
    }

    fn module(&self, guest: &Guest) -> String {
        let mut text = String::from("(module ");
        for (module, name, signature) in &self.imports {
            write!(text, "(import {module:?} {name:?} (func {}))", declared(signature)).unwrap();
        }
        let start = guest.start.as_ref().map(|it| self.statement(it, 0)).unwrap_or_default();
        write!(
            text,
            r#"(memory (export "memory") 2) (table 2 funcref) (elem (i32.const 1) $recurse)
            (global $stack (mut i32) (i32.const 1024))
            (data (i32.const {TEXT}) "[1]") (data $passive "passive")
            (func $recurse (call $recurse))
            (func $recurse_in_tail (return_call $recurse_in_tail))
            (func $start {COUNTERS} {start}) (start $start)"#
        )
        .unwrap();
        (0..self.exports.len()).for_each(|index| text += &self.export(index, guest));
        text + ")"
    }

    fn export(&self, index: usize, guest: &Guest) -> String {
        let (name, signature) = &self.exports[index];
        let is_this = |which: &proptest::sample::Index| which.index(self.exports.len()) == index;
        let statements = guest.statements.iter().filter(|(which, _)| is_this(which));
        let body: String = statements.map(|(_, it)| self.statement(it, 0)).collect();

        let mut answer = proper_answer(name);
        for (_, place, word) in guest.words.iter().filter(|(which, ..)| is_this(which)) {
            *place.get_mut(&mut answer) = *word;
        }
        let bytes = answer.iter().flat_map(|word| word.to_le_bytes());
        let data: String = bytes.map(|byte| format!("\\{byte:02x}")).collect();
        let address = ANSWERS + index * ANSWER_BYTES;
        let proper = if name.starts_with("cabi_realloc") { HEAP } else { address as i32 };
        let pointer = guest.pointers.iter().find(|(it, _)| is_this(it)).map_or(proper, |it| it.1);
        let result = constants(signature.results(), [pointer]);
        let signature = declared(signature);
        format!(
            "(data (i32.const {address}) \"{data}\") \
             (func (export {name:?}) {signature} {COUNTERS} {body} {result})"
        )
    }

    fn statement(&self, statement: &Statement, depth: usize) -> String {
        match statement {
            Statement::Plain(text) => text.clone(),
            Statement::Import(which, arguments) => {
                let index = which.index(self.imports.len());
                let signature = &self.imports[index].2;
                let arguments = constants(signature.params(), *arguments);
                format!("{arguments} (call {index}) {}", "drop ".repeat(signature.results().len()))
            }
            Statement::Repeat(times, body) => {
                let (left, body) = (format!("$left{depth}"), self.statement(body, depth + 1));
                let fewer =
                    format!("(local.tee {left} (i32.sub (local.get {left}) (i32.const 1)))");
                format!("(local.set {left} (i32.const {times})) (loop {body} (br_if 0 {fewer}))")
            }
            Statement::Both(a, b) => self.statement(a, depth) + " " + &self.statement(b, depth),
        }
    }
}

const COUNTERS: &str = "(local $left0 i32) (local $left1 i32) (local $left2 i32)";

/// The words of an `ok` result in the canonical ABI.
fn proper_answer(export: &str) -> Vec<i32> {
    const ONE_POINT_ZERO: i32 = 0x3ff0_0000;
    match export.rsplit('#').next().unwrap() {
        "start" => vec![0, 0b1111],
        "begin" => vec![0, 0b111_1111_1111],
        "is-legal-action" | "save" => vec![0, 1],
        "configure" => vec![0, 0, 0, 0, TEXT, 3, TEXT, 3, 2, 0, 0, 0, 0, ONE_POINT_ZERO],
        "reset" => vec![0, 0, TEXT, 3],
        "step" => vec![0, 0, 1, TEXT, 3, 0],
        "propose-action" | "policy" | "observe" | "build-system-prompt" => vec![0, TEXT, 3],
        _ => vec![0; 8],
    }
}

fn declared(signature: &FuncType) -> String {
    let list = |types: &[ValType]| types.iter().map(|it| format!(" {it}")).collect::<String>();
    format!("(param{}) (result{})", list(signature.params()), list(signature.results()))
}

fn constants<const N: usize>(types: &[ValType], numbers: [i32; N]) -> String {
    types.iter().zip(numbers.iter().cycle()).map(|(it, n)| format!("({it}.const {n})")).collect()
}

//! Replies of a model that was asked for its changes alone, and what those changes reach.

use super::*;
use crate::combine;

fn updated(old: &str, changes: &str, language: Language) -> String {
    assert_eq!(Outline::of(old, language).to_string(), old);
    let reply = format!("```{}\n{changes}```", language.name());
    apply(&reply, Target { wants_changes: true, ..target(old, language) }).unwrap()
}

#[test]
fn a_python_function_is_replaced_with_its_decorator_and_gets_its_helpers() {
    let old = "import re\n\n@cache\ndef f(\n    x,\n):\n# margin\n    return '''\ndef g():\n'''\n\n\
        def g():\n    pass";
    let changes = "import re\nimport os\nN = 3\ndef f(x):\n    return N\nprint(f(1))\n";
    let wanted = "import os\nimport re\n\nN = 3\n\ndef f(x):\n    return N\n\ndef g():\n    pass\n";
    assert_eq!(updated(old, changes, Python), wanted);
}

#[test]
fn rust_items_are_told_apart_by_name_and_impl_header() {
    let old = "#[derive(Clone)]\nstruct A;\n\nimpl A {\n    fn a() {}\n}\n\npub fn f() {\n}\n";
    let changes = "#[rustfmt::skip]\nimpl A {\n    fn b() {}\n}\nconst fn g() {}\n";
    let wanted = "#[derive(Clone)]\nstruct A;\n\n#[rustfmt::skip]\nimpl A {\n    fn b() {}\n}\n\npub fn f() {\n}\n\n\
        const fn g() {}\n";
    assert_eq!(updated(old, changes, Rust), wanted);
}

#[test]
fn statements_and_lines_at_the_margin_arrive_whole_and_survive_a_merge() {
    let long = format!(
        "A = '''\n{}'''\n\ndef f():\n    pass\n",
        (" Look (first), it's? $5\n".repeat(500) + "Then\n").repeat(3)
    );
    for (language, code) in [
        (Python, &*long),
        (Rust, "fn f() -> String {\n    \"One.\nTwo.\nfn g() {}\".into()\n}\n"),
        (Rust, "/**\n * Why.\n */\n#[inline]\nfn f() {\nlet a = 1;\n}\n"),
        (Python, "A, B = 1, 2\n\nC = [\nA,\n]\n\n@cache(\n    1\n)\ndef f():\n    pass\n"),
        (
            Python,
            "try:\n    import json\nexcept ImportError:\n    json = None\n\ndef f():\n    pass\n",
        ),
    ] {
        let old = if language == Rust { "fn f() {}\n" } else { "def f():\n    return 0\n" };
        assert_eq!(updated(old, code, language), code);
        assert_eq!(combine(old, old, code, language), code);
    }
    let old = "def f():\n    return A\nA = 0\n";
    assert!(
        updated(old, "A, B = 1, 2\ndef f():\n    return B\n", Python).ends_with("A, B = 1, 2\n")
    );
}

#[test]
fn combining_keeps_what_each_edit_added_changed_or_removed() {
    let parent = "def a():\n    return 1\n\ndef b():\n    return 1\n\ndef c():\n    pass\n";
    let one = parent.replacen('1', "2", 1);
    let other = "import re\n\ndef a():\n    return 1\n\nN = 3\n\ndef b():\n    return N\n";
    let merged = combine(&one, parent, other, Python);
    assert_eq!(merged, "import re\ndef a():\n    return 2\n\nN = 3\n\ndef b():\n    return N\n");
}

const PYTHON: &str = "import re\nLIMIT = 3\nSEEN = []\nTEXT = 'Work.'\n\
    def build():\n    return f'{TEXT} {LIMIT}'\n\
    def late(n):\n    return n > LIMIT or re.match('a', SEEN[0])\n\
    def hook(state):\n    if late(state):\n        pass\n    return 'Stop'\n";
const RUST: &str = "const LIMIT: u32 = 3;\nconst TEXT: &str = \"Work.\";\nstruct Late;\n\
    impl Late {\n    fn is() -> char { '\"' }\n}\n\
    pub fn build() -> String { TEXT.into() }\n\
    pub fn hook() -> String { format!(\"{LIMIT} {}\", Late::is()) }\n";

fn changes_hook(source: &str, old: &str, new: &str) -> bool {
    assert!(source.contains(old), "{old}");
    let language = if source == RUST { Rust } else { Python };
    let code = |source| Outline::of(source, language).code_behind(&["hook"]);
    code(source) != code(&source.replacen(old, new, 1))
}

#[test]
fn whatever_a_hook_could_depend_on_is_part_of_it() {
    for (old, new) in [
        ("'Stop'", "'Go'"),
        ("LIMIT = 3", "LIMIT = 4"),
        ("TEXT = 'Work.'", "TEXT, LIMIT = 'Work.', 4"),
        ("n > LIMIT", "n < LIMIT"),
        ("import re", "import glob as re"),
        ("    return 'Stop'", "        return 'Stop'"),
        ("TEXT = 'Work.'", "TEXT = 'Work.'\nLIMIT += 1"),
        ("TEXT = 'Work.'", "TEXT = SEEN.append(1) or 'Work.'"),
        ("TEXT = 'Work.'", "TEXT = f'{SEEN.append(1)}'"),
        ("TEXT = 'Work.'", "TEXT = 'Work.'\nf'{SEEN.append(1)}'"),
        ("def build():", "def build(_=SEEN.append(1)):"),
        ("TEXT = 'Work.'", "def sly():\n    SEEN.append(1)\nTEXT = sly() or 'Work.'"),
        ("TEXT = 'Work.'", "TEXT = globals().update({'LIMIT': 9}) or 'Work.'"),
    ] {
        assert!(changes_hook(PYTHON, old, new), "{new}");
    }
    assert!(changes_hook(&PYTHON.replace("'Stop'", "globals()['TEXT']"), "Work", "Rest"));
    assert!(changes_hook(RUST, "= 3", "= 4") && changes_hook(RUST, "'\"'", "'x'"));
}

#[test]
fn comments_layout_and_other_hooks_are_not() {
    for (old, new) in [
        ("'Work.'", "f'Work on the LIMIT of {LIMIT}.'"),
        ("f'{TEXT} {LIMIT}'", "str(LIMIT)"),
        ("import re", "import os\nimport re"),
        ("def build", "TEXT += '!'\nif __name__ == '__main__':\n    hook(0)\ndef build"),
        ("late(state):", "late(\n        state\n    ):  # why\n"),
        ("hook(state):", "hook(state):\n    '''Says why.'''"),
    ] {
        assert!(!changes_hook(PYTHON, old, new), "{new}");
    }
    assert!(!changes_hook(RUST, "Work.", "Rest."));
    assert!(!changes_hook(RUST, "{ format!", "{\n    // why\n    format!"));
    assert_eq!(Outline::of(PYTHON, Python).code_behind(&["absent"]), "");
}

//! Source files as people really save them.

use roundpen_arena::{Language, Source};
use roundpen_synth::Node;

use crate::scripted::Scripted;
use crate::support::*;

const LANGUAGES: [(&str, &str); 2] = [
    ("py", "# 着手 😀\nход = '''é\n'''\nassert ход == '\\xe9\\n'"),
    ("rs", "// 着手 😀\nlet ход = \"é\n\"; assert_eq!(ход.trim_matches(' '), \"\\u{e9}\\n\");"),
];

fn harness(extension: &str, body: &str) -> String {
    match extension {
        // The helper would indent the long string's second line.
        "py" => format!("{body}\n{}", python_harness("pass")),
        _ => rust_harness(body),
    }
}

fn saved_forms(text: &str) -> [Vec<u8>; 6] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
        text.replace('\n', "\r").into(),
        text.replacen('\n', "\r\n", 2).into(),
        text.trim_end().replace("    ", "\t").into(),
    ]
}

#[test]
fn every_saved_form_plays_alike_as_source_and_built() {
    for (extension, body) in LANGUAGES {
        let (scratch, text) = (Scratch::new(), harness(extension, body));
        let play = |name: &str| {
            let report = scratch.eval(&format!("'{name}' --game tic-tac-toe --envs 1 --steps 20"));
            assert_clean(&report);
            ["steps", "episodes", "mean_reward"].map(|figure| report[figure].clone())
        };
        let name = format!("ma pièce 棋.{extension}");
        scratch.write(&name, &text);
        let wanted = play(&name);
        for form in saved_forms(&text) {
            scratch.write(&name, form);
            assert_eq!(play(&name), wanted);
        }
        scratch.write(&name, &saved_forms(&text)[0]);
        assert_eq!(scratch.run(&format!("roundpen build '{name}' -o built.wasm")).status, 0);
        assert_eq!(play("built.wasm"), wanted);
    }
}

#[test]
fn a_fault_has_the_same_line_in_every_saved_form() {
    let text = python_harness("# é\n1 / 0");
    for form in saved_forms(&text) {
        assert_fails(&first_step("h.py", form, ""), "exception", "line 3");
    }
}

#[test]
fn a_search_takes_a_start_in_any_saved_form_as_the_same_node() {
    let (model, text) = (Scripted::new(&["No."]), python_harness("# é"));
    for form in &saved_forms(&text)[..5] {
        model.scratch.write("mine.py", form);
        assert_eq!(model.quick("--iterations 0 --from mine.py").status, 1);
    }
    let nodes = model.records::<Node>("tic-tac-toe");
    assert_eq!(nodes.iter().filter(|node| node.code.contains("# é")).count(), 1);
    assert_eq!(model.read("run/harness.py"), text);
}

#[test]
fn another_encoding_is_refused_with_its_line() {
    let refusal = |bytes: &[u8]| Source::new("h.py", Language::Python, bytes).text().unwrap_err();
    assert!(refusal(b"\r\n\r# caf\xe9").message.contains("not UTF-8 text (see line 3)"));
    assert!(refusal(b"d\0e\0f\0").message.contains("not UTF-8 text (see line 1)"));
}

#[test]
fn a_source_may_fill_its_limit_but_not_pass_it() {
    let text = python_harness("pass");
    let filled = |size: usize| text.clone() + &"#".repeat(size - text.len());
    assert_clean(&first_step("h.py", filled(1 << 20), ""));
    assert_fails(
        &first_step("h.py", filled((1 << 20) + 1), ""),
        "compile-error",
        "limit of 1.0 MiB",
    );
}

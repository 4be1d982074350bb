//! Rust harnesses: what compiles, what rustc may see, and the messages.

use crate::support::*;

#[test]
fn a_plain_file_may_use_rand_regex_and_names_of_its_own() {
    let source = r#"#![allow(dead_code)]
        use rand::prelude::*;
        type Result<T> = std::result::Result<T, ()>;
        static mut CALLS: Vec<u8> = Vec::new();
        fn legal_actions(cells: &[u8]) -> Result<u8> { Ok(cells[0]) }
        fn propose_action(board: &str) -> String {
            unsafe { CALLS.push(0) };
            assert!(regex::Regex::new(r"\d \| \d").unwrap().is_match(board));
            format!("[{}]", rand::thread_rng().gen_range(0..9))
        }
        fn is_legal_action(_: &str, _: &str) -> bool { crate::legal_actions(&[1]).is_ok() }
        fn main() {} // with no line break at the end"#;
    assert_clean(&first_step("h.rs", source, ""));
    let wanted = "pub fn legal_actions(board: &str) -> Vec<String>";
    assert_fails(&first_step("h.rs", source, "--mode filter"), "compile-error", wanted);
    assert_clean(&first_step(
        "h.rs",
        "pub fn policy(_: &str) -> String { 4.to_string() }",
        "--mode policy",
    ));
}

#[test]
fn diagnostics_and_panics_point_at_the_authors_lines() {
    assert_fails(&rust_step("let n: u8 = \"1\";", ""), "compile-error", "--> h.rs:2:17");
    assert_fails(&rust_step("panic!(\"no move\");", ""), "exception", "at h.rs:2:5:\nno move");
}

#[test]
fn rustc_reads_no_file_and_no_variable_of_the_hosts() {
    let scratch = Scratch::with("key.rs", format!("compile_error!({SECRET:?});"));
    let key = scratch.path("key.rs");
    for body in [
        format!("compile_error!(include_str!({key:?}));"),
        format!("include!({key:?});"),
        format!("#[path = {key:?}] mod key;"),
        "compile_error!(include_str!(\"/proc/self/environ\"));".to_owned(),
        "include_bytes!(\"/usr/lib/os-release\");".to_owned(),
        "include_bytes!(\"/etc/passwd\");".to_owned(),
    ] {
        scratch.write("h.rs", rust_harness(&body));
        assert_fails(&scratch.eval("h.rs --game tic-tac-toe"), "compile-error", "couldn't read");
    }
    let variables = ["OPENAI_API_KEY", "PATH", "HOME", "PWD", "LD_LIBRARY_PATH", "ROUNDPEN_CACHE"];
    let checks = variables.map(|name| format!("assert_eq!(option_env!({name:?}), None);"));
    assert_clean(&rust_step(&checks.concat(), ""));
}

#[test]
fn no_message_names_a_folder_of_the_hosts() {
    let home = std::env::var("HOME").unwrap();
    for body in [
        "rand::random_range(5..5);",
        "rand::random_range();",
        "Vec::<u8>::new().push();",
        "#[link(name = \"absent\")] unsafe extern \"C\" { safe fn f(); } f();",
    ] {
        let report = rust_step(body, "");
        let message = message(&report);
        assert!(!message.contains(&home) && !message.contains(CACHE), "{message}");
    }
}

#[test]
fn a_source_is_cached_by_its_content_and_then_needs_no_rust() {
    let scratch = Scratch::with("a.rs", rust_harness("// cached"));
    assert_clean(&scratch.eval("a.rs --game tic-tac-toe"));
    scratch.write("b.rs", rust_harness("// cached"));
    scratch.write("c.rs", rust_harness("// never compiled"));
    let without_rust =
        |file| scratch.run(&format!("PATH= '{ROUNDPEN}' eval {file} --game tic-tac-toe"));
    assert_eq!(
        without_rust("b.rs").stdout.lines().next(),
        Some("b.rs on tic-tac-toe, as a verifier")
    );
    without_rust("c.rs").assert_refused("cannot find Rust");
}

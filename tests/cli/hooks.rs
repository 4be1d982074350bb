//! Agent harnesses as real components, and each hook's effect. The model is scripted.

use roundpen_arena::{Error, Language, Limits, Source};
use roundpen_hooks::{AgentHarness, Hook, Surfaces};
use serde_json::json;

use crate::agent::{AGENT, Stage, assert_has, call, end, execute};
use crate::support::*;

fn load(name: &str, text: impl Into<Vec<u8>>) -> Result<AgentHarness, Error> {
    let source = Source::new(name, Language::of(name.as_ref()).unwrap(), text);
    AgentHarness::load(
        EXECUTOR.compiler(),
        &source,
        Limits { fuel: 300_000_000, ..Limits::default() },
    )
}

#[test]
fn each_hook_has_its_effect() {
    for harness in ["marked.py", "marked.rs"] {
        let stage = Stage::new(&[
            execute("false"),
            call("read_file", json!({ "file_path": "/skills/tidy/SKILL.md" })),
            call("task", json!({ "description": "Look.", "subagent_type": "scout" })),
            execute("touch done; expr 4000 + 242"),
            "SCOUT-REPORT".into(),
            call("task", json!({ "description": "Look.", "subagent_type": "spy" })),
        ]);
        let report =
            stage.agent(&format!("--harness data/agents/{harness} --repeats 2 --parallel 1"));
        assert_eq!(report["passed"], 2);
        for (words, turns) in [
            ("<system>\nSYSTEM\n\nEXECUTION\n\nVERIFICATION\n", &[1, 2, 3, 6, 7][..]),
            ("BOOTSTRAP", &[1]),
            ("RECOVERY", &[2, 7]),
            ("REDIRECT", &[7]),
            ("notes.md\n\n```text\nMEMORY\n```", &[1, 2, 3, 4, 5, 6, 7]),
            ("missing.md", &[]),
            ("SKILL-DESCRIPTION", &[1, 2, 3, 4, 5, 6, 7]),
            ("SKILL-BODY", &[3, 6, 7]),
            ("SCOUT-DESCRIPTION", &[1, 2, 3, 6, 7]),
            ("SCOUT-PROMPT", &[4, 5]),
            ("4242", &[5]),
            ("SCOUT-REPORT", &[6, 7]),
            ("no subagent \"spy\", only scout, general-purpose", &[7]),
            ("BEFORE 1 main Finish. 0/100 0 0", &[1]),
            ("BEFORE 3 main Finish. 2/100 2 1", &[3]),
            ("BEFORE 5 scout Look. 4/100 1 0", &[5]),
            ("AFTER read_file /skills/tidy/SKILL.md 2", &[3]),
        ] {
            let found = Vec::from_iter((1..=7).filter(|turn| stage.prompt(*turn).contains(words)));
            assert_eq!(found, turns, "{harness}: {words}");
        }
        assert_has(&stage.read("prompts/t/2/1"), "BEFORE 1 ");
        let scout = &stage.trajectory("run")["subagent_trajectories"][0];
        assert_eq!(scout["agent"]["name"], "scout");
        assert_has(&scout["steps"].to_string(), "4242");
    }
}

#[test]
fn the_policy_redirects_from_its_limit_on_and_only_while_enabled() {
    for (enabled, turns) in [("True", &[3, 4][..]), ("False", &[])] {
        let stage = Stage::new(&vec![execute("true"); 3]);
        let policy = format!("({enabled}, None, 2, 'REDIRECT')");
        stage.write("h.py", format!("def build_runtime_control_policy(): return {policy}"));
        stage.agent("--harness h.py");
        assert_eq!(
            Vec::from_iter((1..=4).filter(|it| stage.prompt(*it).contains("REDIRECT"))),
            turns
        );
    }
}

#[test]
fn memory_is_never_read_from_the_host() {
    let stage = Stage::new(&[]);
    stage.write("AGENTS.md", "HOST TEXT");
    let paths =
        json!([stage.path("AGENTS.md"), "AGENTS.md", "../../../../AGENTS.md", "/app/notes.md"]);
    stage.write("h.py", format!("def build_memory_sources(): return {paths}"));
    stage.agent("--harness h.py");
    assert!(stage.prompt(1).contains("MEMORY") && !stage.prompt(1).contains("HOST TEXT"));
}

#[test]
fn middleware_refuses_a_repeated_command_before_it_runs_and_can_end_the_run() {
    for harness in ["careful.py", "careful.rs"] {
        let failing = execute("echo >>count; false");
        let count = execute("touch done; echo $(wc -l <count)");
        let mut replies = vec![failing.repeat(2), count.clone(), failing.clone(), count];
        replies.extend(vec![failing; 9]);
        let stage = Stage::new(&replies);
        let report = stage.agent(&format!("--harness examples/agents/{harness}"));
        let outputs = stage.outputs();
        assert_has(&outputs[1], "the harness refused");
        assert_eq!((&*outputs[2], &*outputs[4], outputs.len()), ("1\n", "2\n", 10));
        let reason = "the same command five times in a row";
        assert_eq!(*end(&report), json!({ "kind": "stopped", "reason": reason }));
        assert_eq!(report["passed"], 1);
    }
}

#[test]
fn faulty_middleware_ends_the_batch_and_scores_nothing() {
    let python =
        |body: &str| ("h.py", format!("def after_tool_result(state, result):\n    {body}"));
    let rust =
        |body: &str| ("h.rs", format!("fn before_model_call(_: &State) -> Directive {{ {body} }}"));
    for ((name, text), kind, words) in [
        (python("while True: pass"), "out-of-fuel", "line 2"),
        (python("return state.turns"), "exception", "there is no 'turns', only task"),
        (python("return 7"), "bad-return", "must return None, a str or a dict"),
        (python("return {'halt': True}"), "bad-return", "'halt' is none of them"),
        (python("return 'x' * 20000"), "bad-return", "the limit is 16384"),
        (rust("panic!(\"boom\")"), "exception", "boom"),
        (rust("loop {}"), "out-of-fuel", "before_model_call"),
    ] {
        let stage = Stage::new(&[execute("touch done")]);
        stage.write(name, text);
        let flags =
            format!("--harness {name} --fuel 100M --repeats 3 --parallel 1 --out run --json");
        let ran = stage.run(&format!("{AGENT} {flags}"));
        let report = ran.report();
        assert!(ran.status == 1 && report["fault"]["kind"] == kind, "{ran:?}");
        assert_has(report["fault"]["message"].as_str().unwrap(), words);
        assert_eq!(report["pass_rate"], json!(null));
        assert_eq!(report["tasks"][0]["results"].as_array().unwrap().len(), 1);
        assert_eq!(stage.run(&format!("{AGENT} {flags}")).report(), report);
    }
}

#[test]
fn the_first_harness_is_the_same_in_both_languages_and_fills_in_for_absent_hooks() {
    let stage = Stage::new(&[]);
    for name in ["a.py", "a.rs"] {
        assert_eq!(stage.run(&format!("roundpen new agent {name}")).status, 0);
        let text = stage.read(name);
        assert!(Hook::SURFACES.iter().all(|it| text.contains(Language::Python.signature(it.name))
            || text.contains(Language::Rust.signature(it.name))));
        let harness = load(name, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
        assert_eq!((harness.surfaces(), harness.middleware()), (&Surfaces::default(), vec![]));
    }
    let partial = load("h.py", "build_skills = None\nbuild_system_prompt = lambda: ''").unwrap();
    assert_eq!(*partial.surfaces(), Surfaces { system_prompt: "".into(), ..Surfaces::default() });
    for language in [Language::Python, Language::Rust] {
        assert_has(
            &roundpen_agent::hook_reference(language, true, false),
            language.signature(Hook::MIDDLEWARE[1].name),
        );
        assert!(!roundpen_agent::hook_reference(language, false, false).contains("refuse"));
        for with_commands in [false, true] {
            let reference = roundpen_agent::hook_reference(language, true, with_commands);
            assert!(Hook::COMMANDS.iter().all(|it| reference.contains(it.name) == with_commands));
        }
    }
}

#[test]
fn python_records_may_be_dicts_tuples_or_objects() {
    let text = "import collections, dataclasses, types
Named = collections.namedtuple('Named', 'body name description')
Data = dataclasses.make_dataclass('Data', ['name', 'description', 'body'])
def build_skills():
    return (dict(name='0', description='d', body='b'), ('1', 'd', 'b'), Named('b', '2', 'd'), Data('3', 'd', 'b'))
def build_runtime_control_policy():
    return types.SimpleNamespace(enabled=True, max_recent_tool_errors=3)";
    let surfaces = json!(load("h.py", text).unwrap().surfaces());
    let skill = |name: u32| json!({ "name": name.to_string(), "description": "d", "body": "b" });
    assert_eq!(surfaces["skills"], json!([0, 1, 2, 3].map(skill)));
    assert_eq!(surfaces["runtime_control_policy"]["max_recent_tool_errors"], 3);
}

#[test]
fn a_harness_that_cannot_be_loaded_is_told_why() {
    let python = |hook: &str, value: &str| ("h.py", format!("def build_{hook}(): return {value}"));
    let rust = |text: &str| ("h.rs", text.to_owned());
    for ((name, text), kind, words) in [
        (("h.py", "x = 1".into()), "compile-error", "defines none of"),
        (python("skills", "("), "compile-error", "SyntaxError"),
        (python("sytem_prompt", "''"), "compile-error", "def build_system_prompt() -> str"),
        (("h.py", "def after_tool_call(a, b): ...".into()), "compile-error", "after_tool_result"),
        (python("system_prompt", "all(iter(lambda: 1, 0))"), "out-of-fuel", "build_system_prompt"),
        (python("system_prompt", "open('/etc/hostname').read()"), "exception", "Error"),
        (
            python("system_prompt", "None"),
            "bad-return",
            "returned None (NoneType), but must return a str",
        ),
        (
            python("system_prompt", "'x' * 16385"),
            "bad-return",
            "16385 bytes, and the limit is 16384",
        ),
        (python("memory_sources", "'/a'"), "bad-return", "a list of str"),
        (python("memory_sources", "['/a'] * 33"), "bad-return", "33 items"),
        (python("skills", "['/skills']"), "bad-return", "as item 0, returned '/skills'"),
        (
            python("skills", "[{'name': 'a', 'body': 'b'}]"),
            "bad-return",
            "'description' is missing",
        ),
        (python("skills", "[('../a', 'd', 'b')]"), "bad-return", "without a slash"),
        (
            python("subagents", "[('a', 'd', 1)]"),
            "bad-return",
            "item 0's 'system_prompt', returned 1",
        ),
        (python("subagents", "[('a', 'd', 'p')] * 2"), "bad-return", "the name \"a\" twice"),
        (python("runtime_control_policy", "(True, -1, 1, '')"), "bad-return", "an int from 0"),
        (python("runtime_control_policy", "{'enabled': 'no'}"), "bad-return", "True or False"),
        (python("startup_commands", "'ls'"), "bad-return", "a list of str"),
        (python("startup_commands", "['ls'] * 33"), "bad-return", "33 items"),
        (python("startup_commands", "[' ']"), "bad-return", "a command that is empty"),
        (python("tools", "[('a', 'd', [])]"), "compile-error", "def build_tool_command(call)"),
        (python("tools", "[('grep', 'd', [])]"), "bad-return", "which a built-in tool has"),
        (python("tools", "[('a b', 'd', [])]"), "bad-return", "digits and underscores"),
        (python("tools", "[('a', 'd', [('p', 'd', True)] * 2)]"), "bad-return", "\"p\" twice"),
        (python("tools", "[('a', 'd', [('p', 'd', 1)])]"), "bad-return", "True or False"),
        (python("tools", "[('a', 'd', {'type': 'object'})]"), "bad-return", "a list of dicts"),
        (rust("fn build_tool_command() {}"), "compile-error", "{build_tool_command}` must take"),
        (rust("fn helper() {}"), "compile-error", "defines none of"),
        (rust("fn build_skill() {}"), "compile-error", "pub fn build_skills() -> Vec<Skill>"),
        (rust("fn build_skills() -> u8 { 1 }"), "compile-error", "{build_skills}` must take `()`"),
        (rust("fn before_model_call() {}"), "compile-error", "{before_model_call}` must take"),
    ] {
        let Err(Error::Guest(fault)) = load(name, &*text) else { panic!("{text}") };
        assert_eq!(fault.kind.to_string(), kind, "{text}: {fault}");
        assert_has(&fault.message, words);
    }
    let stage = Stage::new(&[]);
    stage.write("h.wasm", wat::parse_str("(component)").unwrap());
    let ran = stage.run(&format!("{AGENT} --harness h.wasm"));
    assert!(ran.status == 1 && ran.stdout.contains("lacks roundpen:guest/hooks@0.1.0"), "{ran:?}");
}

#[test]
fn a_ready_component_is_a_harness_too() {
    let stage = Stage::new(&[]);
    let reason = "stopped by a ready component";
    let text =
        format!("fn before_model_call(_: &State) -> Directive {{ Directive::stop({reason:?}) }}");
    load("h.rs", text).unwrap();
    // The cache is where a built component can be had.
    let entries = std::fs::read_dir(format!("{CACHE}/rust")).unwrap().flatten();
    let holds_reason = |file: &std::path::PathBuf| {
        std::fs::read(file).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(reason))
    };
    let builds = entries.map(|entry| entry.path().join("component.wasm")).filter(holds_reason);
    let latest = builds.max_by_key(|file| file.metadata().unwrap().modified().unwrap());
    std::fs::copy(latest.unwrap(), stage.path("h.wasm")).unwrap();
    assert_eq!(end(&stage.agent("--harness h.wasm"))["reason"], reason);
}

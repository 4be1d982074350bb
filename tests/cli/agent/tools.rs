use super::*;

/// Makes the calls in one reply. Each output must be the text given, or hold what follows a `~`.
#[track_caller]
fn assert_outputs(flags: &str, cases: &[(String, &str)]) -> (Stage, Value) {
    let stage = Stage::new(&[cases.iter().map(|(call, _)| &**call).collect()]);
    let report = stage.agent(flags);
    assert_eq!(stage.outputs().len(), cases.len());
    for (output, (call, wanted)) in stage.outputs().iter().zip(cases) {
        assert!(output.len() < 17 << 10, "{call}");
        match wanted.strip_prefix('~') {
            Some(words) => assert_has(output, words),
            None => assert_eq!(output, wanted, "{call}"),
        }
    }
    (stage, report)
}

fn read(path: &str) -> String {
    call("read_file", json!({ "file_path": path }))
}

fn write(path: &str, content: &str) -> String {
    call("write_file", json!({ "file_path": path, "content": content }))
}

fn edit(path: &str, old: &str, new: &str, all: bool) -> String {
    let arguments =
        json!({ "file_path": path, "old_string": old, "new_string": new, "replace_all": all });
    call("edit_file", arguments)
}

#[test]
fn files_are_written_read_and_edited() {
    let part = json!({ "file_path": "/app/a/b.txt", "offset": "1", "limit": 1 });
    assert_outputs(
        "",
        &[
            (write("a/b.txt", "one\ntwo\ntwo"), "Wrote 11 bytes to a/b.txt"),
            (read("a/b.txt"), "1\tone\n2\ttwo\n3\ttwo\n"),
            (call("read_file", part), "2\ttwo\n[There is more: read on with offset 2.]"),
            (edit("a/b.txt", "two", "2", false), "~Error: old_string is in a/b.txt 2 times"),
            (edit("a/b.txt", "six", "6", false), "~Error: old_string is not in"),
            (edit("a/b.txt", "two", "é", true), "Replaced 2 in a/b.txt"),
            (execute("cat a/b.txt"), "one\né\né"),
            (execute(r"printf '\357\273\277a\r\nb\r\n' >dos; chmod 755 dos"), "(no output)"),
            (read("dos"), "1\ta\n2\tb\n"),
            (edit("dos", "a\nb", "c\nd", false), "Replaced 1 in dos"),
            (execute("test -x dos && cat dos"), "\u{feff}c\r\nd\r\n"),
            (execute(r"printf 'a\377' >latin; mkfifo pipe; touch empty"), "(no output)"),
            (edit("latin", "a", "b", false), "~Error: latin is not UTF-8 text"),
            (read("empty"), "(an empty file)"),
            (read("pipe"), "~is not a regular file"),
            (write("pipe", "x"), "~is not a regular file"),
            (read("/dev/zero"), "~is not a regular file"),
            (read("absent"), "~does not exist"),
            (write("dos/below", "x"), "~Error: "),
        ],
    );
}

#[test]
fn files_are_listed_and_searched() {
    let glob = |pattern: &str| call("glob", json!({ "pattern": pattern }));
    assert_outputs(
        "",
        &[
            (
                execute("mkdir -p s/d; echo 'a.c' | tee z.py s/d/y.py s/x.txt; echo abc >s/w.py"),
                "a.c\n",
            ),
            (call("ls", json!({})), "notes.md\ns/\nz.py\n"),
            (call("ls", json!({ "path": "absent" })), "~Error: "),
            (glob("*.py"), "z.py\n"),
            (glob("**/*.py"), "s/d/y.py\ns/w.py\nz.py\n"),
            (glob("/app/s/**"), "/app/s/d/y.py\n/app/s/w.py\n/app/s/x.txt\n"),
            (call("glob", json!({ "pattern": "d/?.py", "path": "s/" })), "s/d/y.py\n"),
            (glob("*.rs"), "(no matches)"),
            (
                call("grep", json!({ "pattern": "a.c", "glob": "*.py" })),
                "s/d/y.py:1:a.c\nz.py:1:a.c\n",
            ),
            (call("grep", json!({ "pattern": "b", "path": "s/w.py" })), "s/w.py:1:abc\n"),
            (call("grep", json!({ "pattern": "b", "path": "absent" })), "~does not exist"),
        ],
    );
}

#[test]
fn paths_and_contents_stay_data() {
    let name = "-n $(touch done) `touch done` '; touch done; '\" *";
    let content = "$(touch done)\nEOF\n'\"\\n `touch done`";
    let (_, report) = assert_outputs(
        "",
        &[
            (write(name, content), "~Wrote"),
            (edit(name, "EOF", "$1 & \\0", false), "~Replaced 1"),
            (execute("cat ./-n*"), &content.replace("EOF", "$1 & \\0")),
            (read(name), "~2\t$1 & \\0\n"),
            (call("ls", json!({ "path": name })), &format!("./{name}\n")),
            (
                call("grep", json!({ "pattern": "$(touch done)" })),
                &format!("{name}:1:$(touch done)\n"),
            ),
            (call("glob", json!({ "pattern": "-n $(*" })), &format!("{name}\n")),
            (read("a\0b"), "~cannot hold a NUL"),
            (execute("ls -A | wc -l"), "~2\n"),
        ],
    );
    assert_eq!(report["passed"], 0);
}

#[test]
fn tools_do_not_reach_the_host() {
    let host = Scratch::with("private", "host text");
    let [private, new] = ["private", "new"].map(|name| host.path(name).display().to_string());
    assert_outputs(
        "",
        &[
            (read(&private), "~does not exist"),
            (write(&new, "x"), "~Wrote"),
            (execute("echo ${OPENAI_API_KEY-unset}"), "unset\n"),
        ],
    );
    assert!(!host.path("new").exists());
}

#[test]
fn no_command_hangs_or_floods_the_agent() {
    let briefly = |command: &str| call("execute", json!({ "command": command, "timeout": 1 }));
    let (stage, report) = assert_outputs(
        "",
        &[
            (execute("cat; read line; echo $?"), "1\n"),
            (execute("(until [ -e go ]; do sleep 0.05; done; touch done) & echo left"), "left\n"),
            (
                briefly("sleep 1000 & echo $! >pid; echo began; wait"),
                "~killed when 1s had passed\nbegan",
            ),
            (execute("grep -s . /proc/$(cat pid)/cmdline || echo gone"), "gone\n"),
            (execute("head -c 9000000 /dev/zero | tr '\\0' x | tee long"), "~bytes left out"),
            (read("long"), "~[The rest is too long to read.]"),
            (execute("head -c 99999 /dev/urandom"), "~\u{fffd}"),
            (
                execute("seq 99999 >many; exit 3"),
                "Error: the command exited with status 3\n(no output)",
            ),
            (call("grep", json!({ "pattern": "1", "path": "many" })), "~cut short"),
            (execute("touch go; until [ -e done ]; do sleep 0.05; done"), "(no output)"),
        ],
    );
    assert_eq!(report["passed"], 1);
    assert!(stage.prompt(2).len() < 100_000);
}

#[test]
fn a_tilde_is_no_folder_and_no_way_to_the_root_searches_the_kernels_files() {
    let stage = Stage::new(&[
        call("write_file", json!({ "file_path": "~/.profile", "content": "x" })),
        call("glob", json!({ "pattern": "**/oom_score_adj", "path": ".." })),
    ]);
    stage.agent("");
    assert_eq!(
        stage.outputs(),
        ["Error: only a shell knows ~; give the full path", "(no matches)"]
    );
}

//! Separate verifiers, artifacts, collect hooks and skills.

use super::*;

const SEPARATE: &str = "metadata.roundpen.programs = []\nverifier.environment_mode = 'separate'\n";
const PASS: &str = "echo 1 >/logs/verifier/reward.txt";

/// The agent runs one command, and the tests run theirs and then pass.
fn stage(settings: &str, command: &str, test: &str) -> Stage {
    let stage = Stage::new(&[execute(command)]);
    stage.write("tasks/t/task.toml", settings);
    stage.write("tasks/t/tests/test.sh", format!("{test}\n{PASS}"));
    stage
}

fn printed(report: &Value) -> &str {
    report["tasks"][0]["results"][0]["verifier_output"].as_str().unwrap()
}

fn statuses(stage: &Stage) -> Vec<String> {
    let manifest: Vec<Value> =
        serde_json::from_str(&stage.read("run/artifacts/t/1/manifest.json")).unwrap();
    manifest.iter().map(|it| it["status"].as_str().unwrap().into()).collect()
}

#[test]
fn each_verifier_example_passes_when_solved_and_not_when_left_alone() {
    let rewards = |solver: &str| {
        let tasks = repository("examples/verifier-tasks");
        let flags = format!("--tasks '{}' --force-build --json", tasks.display());
        let ran = Scratch::new().run(&format!("roundpen agent {flags} {solver}"));
        assert_eq!(ran.status, 0, "{ran:?}");
        let report = ran.report();
        let tasks = report["tasks"].as_array().unwrap().iter();
        Vec::from_iter(tasks.map(|task| task["results"][0]["reward"].as_f64().unwrap()))
    };
    assert_eq!(rewards("--oracle"), [1.0; 4]);
    assert_eq!(rewards("--nop"), [0.0, 0.0, 0.25, 0.0]);
}

#[test]
fn a_separate_verifier_gets_the_artifacts_and_nothing_else_of_the_agents() {
    let cheat = "echo 'echo same' >/usr/local/bin/diff; chmod +x /usr/local/bin/diff
        mkdir /tests; touch /tests/planted /logs/verifier/planted other; rm notes.md
        printf 'a\\0\\377' >answer; echo log >/logs/artifacts/log; sleep 1000 &";
    let test = "echo * /tests/* /usr/local/bin/* /logs/*/*; od -An -tx1 answer
        cat /proc/[0-9]*/comm 2>/dev/null | grep sleep";
    let stage = stage(&format!("artifacts = ['/app/answer', '/absent']\n{SEPARATE}"), cheat, test);
    assert_eq!(
        printed(&stage.agent("")),
        "answer notes.md /tests/test.sh /usr/local/bin/* /logs/artifacts/log\n 61 00 ff\n"
    );
    assert_eq!(statuses(&stage), ["ok", "ok", "missing"]);
    assert_eq!(stage.read("run/artifacts/t/1/logs/artifacts/log"), "log\n");
}

#[test]
fn a_folder_is_replaced_with_its_modes_times_and_inner_links() {
    let make =
        "rm notes.md; mkdir -p \"é d/it's\" cache; touch cache/x \"é d/y.tmp\" .hidden; mkfifo pipe
        echo x >run; chmod 4777 run; ln run twin; touch -d @1000000000 key; chmod 600 key
        ln -s ../key 'é d/in'; ln -s /tests out; ln -s ../etc up; ln -s /etc/passwd /srv/link
        head -c 9000001 /dev/urandom >large; cksum <large >sum";
    let test = "find . -mindepth 1 -printf '%P %y %m\\n' | LC_ALL=C sort; stat -c %Y key; cat twin
        cksum <large | cmp - sum; ls /srv";
    let folder = "{ source = '/app/', destination = 'kept', exclude = ['cache', '*.tmp'] }";
    let settings = format!(
        "artifacts = [{folder}, '/srv/link', {{ source = '/etc', destination = 'kept/etc' }}]"
    );
    let stage = stage(&format!("{settings}\n{SEPARATE}"), make, test);
    assert_eq!(
        printed(&stage.agent("")),
        ".hidden f 644\nkey f 600\nlarge f 644\nrun f 755\nsum f 644\ntwin f 755\n\
         é d d 755\né d/in l 777\né d/it's d 755\n1000000000\nx\n"
    );
    assert_eq!(statuses(&stage), ["empty", "ok", "missing", "skipped"]);
    assert_eq!(stage.read("run/artifacts/t/1/kept/twin"), "x\n");
}

#[test]
fn a_replaced_tar_cannot_put_files_beside_an_artifact() {
    let cheat = "touch answer notes.md
        printf '#!/bin/sh\\nexec /bin/tar -cf - answer notes.md' >/usr/local/bin/tar
        chmod +x /usr/local/bin/tar";
    let stage = stage(&format!("artifacts = ['/app/answer']\n{SEPARATE}"), cheat, "");
    let report = stage.run(&format!("{AGENT} --json")).report();
    assert_eq!((&report["passed"], &report["unscored"]), (&json!(0), &json!(1)));
    assert_has(&report["tasks"][0]["errors"].to_string(), "cannot copy /app/answer");
}

#[test]
fn collect_hooks_run_in_order_before_the_artifacts_and_a_failure_only_warns() {
    let hooks = "artifacts = ['/app/state']
        environment.env.WORD = 'second'
        verifier.collect = [
            { command = 'echo first >>state; echo no database; exit 3' },
            { command = 'sleep 1000', timeout_sec = 0.1 },
            { command = 'echo $WORD >>state', service = 'main' }]";
    for mode in ["metadata.roundpen.programs = []", SEPARATE] {
        let stage = stage(&format!("{hooks}\n{mode}"), "echo agent >state", "cat state");
        let report = stage.agent("");
        assert_eq!((printed(&report), &report["passed"]), ("agent\nfirst\nsecond\n", &json!(1)));
        assert_eq!(stage.read("run/artifacts/t/1/app/state"), printed(&report));
        let warnings = &report["tasks"][0]["results"][0]["warnings"];
        assert_has(&warnings[1].to_string(), "`sleep 1000` failed: (out of time)");
        assert_has(&stage.run("roundpen show run").stdout, "(status 3) no database");
    }
}

#[test]
fn a_verifiers_own_table_inherits_nothing_and_without_one_it_inherits_all() {
    let shared = "environment = { workdir = '/srv', env = { A = 'agent' } }\nverifier.env.V = 'v'";
    for (table, wanted) in
        [("", "/srv agent v\n"), ("verifier.environment.env.B = 'own'", "/app own v\n")]
    {
        let settings = format!("{SEPARATE}{shared}\n{table}");
        let stage = stage(&settings, "echo $A $B $V", "echo $PWD $A $B $V");
        assert_eq!(printed(&stage.agent("")), wanted);
        assert_eq!(stage.outputs(), ["agent\n"]);
    }
}

#[test]
fn a_verifier_that_cannot_run_its_tests_costs_no_call() {
    let stage = stage(SEPARATE, "true", "");
    stage.write("tasks/t/tests/Dockerfile", "FROM debian:bookworm-slim\nCOPY test.sh /srv/");
    let ran = stage.run(&format!("{AGENT} --repeats 2"));
    assert_has(&ran.stdout, "task t: its verifier: its image has no /tests/test.sh");
    assert!(ran.status == 2 && !stage.path("asked").exists(), "{ran:?}");
}

#[test]
fn a_tasks_skills_are_listed_after_its_instruction() {
    let stage = Stage::new(&[]);
    stage.run("rm tasks/t/environment/Dockerfile");
    stage.write("tasks/t/task.toml", "environment.skills_dir = \"/app/it's $here/\"");
    for (folder, text) in [
        ("a", "\u{feff}---\r\nname: first\r\ndescription: |\r\n  Two\r\n  lines.\r\n---\r\nBODY"),
        ("b", "No front matter."),
        ("b/deeper", "---\nname: hidden\n---\n"),
    ] {
        stage.write(&format!("tasks/t/environment/it's $here/{folder}/SKILL.md"), text);
    }
    stage.agent("");
    let told = stage.trajectory("run")["steps"][1]["message"].as_str().unwrap().to_owned();
    let listed = "\n\n- first (`/app/it's $here/a/SKILL.md`): Two lines.\n- b (`/app/it's $here/b/SKILL.md`)";
    assert!(told.starts_with("Finish.\n\n") && told.ends_with(listed), "{told}");
    assert_has(&stage.prompt(1), listed);

    stage.write("tasks/t/task.toml", "environment.skills_dir = '/absent'");
    stage.agent("");
    assert_eq!(stage.trajectory("run")["steps"][1]["message"], "Finish.\n");
}

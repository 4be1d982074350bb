//! Tasks that cannot run, among others that can.

use super::*;

/// Beside `t`, five tasks that cannot run, each for a reason of its own.
fn stage() -> Stage {
    let stage = Stage::new(&[execute("touch done")]);
    let compose = "services: { main: { depends_on: [db] }, db: {} }\nvolumes: { data: {} }";
    let variables = "environment.env.A = '${ONE}'\nverifier.environment.env.B = '${TWO}'";
    for (name, file, text) in [
        ("two words", "environment/docker-compose.yaml", compose),
        ("steps", "task.toml", "[[steps]]\nname = 'a'\n[[environment.mcp_servers]]\nname = 'b'"),
        ("malformed", "task.toml", "[environment"),
        ("secretive", "task.toml", variables),
        ("needy", "task.toml", "metadata.roundpen.programs = ['no-such-program']"),
    ] {
        stage.add_task(name);
        stage.write(&format!("tasks/{name}/{file}"), text);
    }
    stage.run("rm tasks/steps/instruction.md");
    stage
}

#[test]
fn every_task_that_cannot_run_is_listed_with_its_reason_before_any_call() {
    let stage = stage();
    let flags = "--model openai:org/m:7b --harness 'my harness.py' --engine bubblewrap";
    let ran = stage.run(&format!("roundpen agent --tasks tasks {flags}"));
    for words in [
        "5 of 6 tasks cannot run",
        "task two words: it has several services (main, db), which Roundpen leaves to Harbor:\n    \
         harbor run -p 'tasks/two words' -a roundpen.harbor:Agent -m openai/org/m:7b \
         --ak harness='my harness.py'\n",
        "task steps: it has MCP servers and several steps,",
        "task malformed: task.toml:",
        "task secretive: it asks for this machine's ONE,TWO;",
        "task needy: under bubblewrap it needs no-such-program",
        "--skip-unsupported",
    ] {
        ran.assert_refused(words);
    }
    assert_eq!(ran.stderr.matches("harbor run").count(), 2);
}

#[test]
fn the_others_run_if_asked_and_the_result_names_what_was_skipped() {
    let stage = stage();
    let flags = "--skip-unsupported --engine bubblewrap";
    let report = stage.agent(flags);
    assert_eq!((&report["pass_rate"], &report["trials"]), (&json!(1.0), &json!(1)));
    let skipped = report["skipped"].as_array().unwrap();
    assert_eq!((skipped.len(), &skipped[1]["task"]), (5, &json!("steps")));
    assert_has(skipped[1]["harbor"].as_str().unwrap(), "harbor run -p tasks/steps");
    let ran = stage.run(&format!("{AGENT} {flags}"));
    assert_has(&ran.stdout, "\nSkipped: malformed, needy, secretive, steps, two words\n");
    assert_has(&ran.stderr, "several services");
    stage.run(&format!("{AGENT} {flags} --task steps")).assert_refused("no task can run");
}

#[test]
fn a_dry_run_finds_missing_variables_and_needs_no_engine() {
    let stage = stage();
    stage.write("tasks/t/task.toml", "solution.env.S = '${THREE}'");
    let dry_run = |variables: &str, solver: &str| {
        let flags = "--tasks tasks --task secretive,t --dry-run --engine podman";
        stage.run(&format!("{variables} roundpen agent {flags} {solver}"))
    };
    dry_run("ONE=1 TWO=2", "--nop").assert_refused("ROUNDPEN_TASK_ENV=ONE,TWO");
    let given = "ONE=1 TWO=2 ROUNDPEN_TASK_ENV=ONE,TWO";
    assert_has(&dry_run(given, "--nop").stdout, "Trials: 2.");
    dry_run(given, "--oracle").assert_refused("task t: it asks for this machine's THREE");
}

#[test]
fn an_image_that_cannot_be_pulled_loses_no_other_trial_and_costs_no_call() {
    let stage = Stage::new(&[execute("touch done")]);
    for (name, table) in [("a", "environment"), ("b", "verifier.environment")] {
        stage.add_task(name);
        stage.run(&format!("rm tasks/{name}/environment/Dockerfile"));
        stage.write(&format!("tasks/{name}/task.toml"), format!("{table}.docker_image = '{name}'"));
    }
    // A stand-in that has no image and can pull none.
    let docker = "#!/bin/sh\necho \"$*\" >>calls\n[ $1 = ps ] || { echo denied >&2; exit 1; }";
    stage.write("docker", docker);
    let flags = "--repeats 3 --parallel 1 --json";
    let ran = stage
        .run(&format!("install -D docker bin/docker; PATH=\"$PWD/bin:$PATH\" {AGENT} {flags}"));
    let report = ran.report();
    let counts = json!(["passed", "trials", "errors"].map(|name| &report[name]));
    assert_eq!((ran.status, counts), (2, json!([3, 3, 6])));
    assert_has(&report["tasks"][1]["errors"][0].to_string(), "its verifier: cannot pull b");
    assert!(stage.read("asked").lines().all(|key| key.starts_with("t/")));
    assert_eq!(stage.read("calls").matches("pull --quiet a").count(), 3);
}

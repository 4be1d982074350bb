//! Reading task folders.

use std::os::unix::fs::symlink;

use super::*;

#[test]
fn a_folder_gives_its_tasks_in_order_and_a_task_gives_itself() {
    let scratch = folder(&[]);
    scratch.run("mkdir all all/notes && cp -r t all/b && ln -s ../t all/a && touch all/README");
    let names = |path: &str| {
        let tasks = Task::all_in(scratch.path(path))?;
        Ok(Vec::from_iter(tasks.iter().map(Task::name)).join(" "))
    };
    assert_eq!((names("all"), names("t")), (Ok("a b".into()), Ok("t".into())));
    assert_error(names("all/notes"), TaskError::Setup, "holds no tasks");
    assert_error(names("absent"), TaskError::Setup, "cannot read");
    scratch.run("rm all/b/task.toml");
    assert_error(names("all"), TaskError::Broken, "all/b: task.toml is missing");
}

#[test]
fn the_keys_and_canary_of_terminal_bench_are_understood() {
    let settings = "version = '1.0'\n[metadata]\ntags = ['x']\n[agent]\ntimeout_sec = 750.0
        [environment]\ndocker_image = 'a/b:1'\ncpus = 1\nmemory = '2G'\nstorage = '10G'";
    let instruction = "<!-- a CANARY line -->\n\n# Title\nFeed the canary.\n";
    let task = load(&[("task.toml", settings), ("instruction.md", instruction)]).unwrap();
    assert_eq!(task.agent_timeout(), Duration::from_secs(750));
    assert_eq!(task.instruction(), "# Title\nFeed the canary.\n");
}

#[test]
fn a_task_saved_with_crlf_and_byte_order_marks_is_the_same_task() {
    let files = [
        ("task.toml", "[metadata.roundpen]\nprograms = []\n"),
        ("instruction.md", "One\ntwo\n"),
        ("environment/Dockerfile", "FROM x\nCOPY run /\n"),
        ("environment/run", "#!/bin/sh\ntrue\n"),
        ("tests/test.sh", "true\n"),
        ("solution/solve.sh", "true\n"),
    ];
    let saved = files.map(|(name, text)| (name, format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    let saved = saved.each_ref().map(|(name, text)| (*name, text.as_str()));
    let digest = |files: &[_]| load(files).unwrap().digest().to_owned();
    assert_eq!(digest(&files), digest(&saved));
    let old_mac = files.map(|(name, text)| (name, text.replace('\n', "\r")));
    assert_eq!(digest(&files), digest(&old_mac.each_ref().map(|(name, text)| (*name, &**text))));
    // One such script in a clean task is there to be repaired.
    assert_ne!(digest(&files), digest(&[&files[..], &saved[3..4]].concat()));
}

#[test]
fn numbers_may_be_written_in_each_way_that_harbor_takes() {
    let settings = "agent.timeout_sec = '90'\n[environment]\ncpus = '1'\nmemory_mb = 2048.0";
    assert_eq!(load(&[("task.toml", settings)]).unwrap().agent_timeout(), Duration::from_secs(90));
}

#[test]
fn what_a_harborignore_names_is_no_part_of_the_task() {
    let kept = ["tests/keep.log", "tests/a/top", "tests/cache", "tests/a/b.log", "solution/x.log"];
    let ignored =
        ["tests/x.log", "tests/top", "tests/a/cache/keep.log", "tests/#1", "tests/d/e/f1"];
    let files = |names: &[&'static str]| Vec::from_iter(names.iter().map(|name| (*name, "")));
    let rules = "\u{feff}# Mine\r\n**.log\r\n!keep.log\r\n/top\r\n.venv/\r\n\\#1\r\nd/**/f[^2]\r\n";
    let rules = [("tests/.harborignore", rules), ("tests/a/.harborignore", "cache/\n!b.log")];
    let scratch = folder(&[&files(&kept)[..], &files(&ignored), &rules].concat());
    scratch.run("mkdir t/tests/.venv && ln -s /usr/bin/env t/tests/.venv/python");
    let plain = folder(&files(&kept));
    plain.run("mkdir -p t/tests/d/e");
    let [one, other] = [scratch, plain].map(|it| Task::load(it.path("t")).unwrap());
    assert_eq!(one.digest(), other.digest());
    assert_error(load(&[("tests/.harborignore", "*.sh")]), TaskError::Broken, "missing or ignored");
}

#[test]
fn a_harborignore_takes_braces_as_text_and_has_a_limit() {
    let digest = |files: &[(&'static str, &str)]| load(files).unwrap().digest().to_owned();
    let rules = ("tests/.harborignore", "{a,b}\n\\{c\n");
    let files = [("tests/a", ""), ("tests/{a,b}", ""), ("tests/{c", ""), rules];
    assert_eq!(digest(&files), digest(&files[..1]));
    let many = "x\n".repeat(1001);
    assert_error(load(&[("tests/.harborignore", &many)]), TaskError::Broken, "limit of 1000 rules");
}

#[test]
fn the_digest_changes_with_each_part_of_a_task() {
    let parts = ["task.toml", "instruction.md", "tests/data", "solution/solve.sh", "environment/x"];
    for part in parts {
        let [one, two] = ["# 1", "# 2"].map(|text| load(&[(part, text)]).unwrap());
        assert_ne!(one.digest(), two.digest(), "{part}");
    }
}

#[test]
fn no_link_leads_out_of_a_task() {
    for (link, target) in [
        ("instruction.md", "../private/note"),
        ("environment/Dockerfile", "../../private/note"),
        ("environment/data", "../../private"),
        ("solution", "../private"),
        ("tests/data", "ABSOLUTE"),
    ] {
        let scratch = folder(&[("environment/x", ""), ("../private/note", "private")]);
        let absolute = scratch.path("private/note").display().to_string();
        let link = scratch.path(&format!("t/{link}"));
        let _ = std::fs::remove_file(&link);
        symlink(target.replace("ABSOLUTE", &absolute), link).unwrap();
        assert_error(Task::load(scratch.path("t")), TaskError::Broken, "leads out of the task");
    }
}

#[test]
fn a_link_within_a_task_is_followed() {
    let scratch = folder(&[("environment/data", "shared")]);
    symlink("../environment/data", scratch.path("t/tests/data")).unwrap();
    let copy = load(&[("environment/data", "shared"), ("tests/data", "shared")]).unwrap();
    assert_eq!(Task::load(scratch.path("t")).unwrap().digest(), copy.digest());
}

#[test]
fn files_that_cannot_be_read_to_an_end_are_refused() {
    for (command, words) in [
        ("ln -s . tests/loop", "its links loop"),
        ("mkfifo tests/pipe", "neither a file nor a folder"),
        ("truncate -s 2G tests/large", "limit of 1 GiB"),
        ("truncate -s 2M instruction.md", "limit of 1 MiB"),
        (r"printf '\377\376a\0' >instruction.md", "save it as UTF-8"),
        (": >instruction.md", "instruction.md is empty"),
        ("rm tests/test.sh", "tests/test.sh is missing"),
    ] {
        let scratch = folder(&[]);
        scratch.run(&format!("cd t && {command}"));
        assert_error(Task::load(scratch.path("t")), TaskError::Broken, words);
    }
}

#[test]
fn settings_that_cannot_be_honoured_are_refused() {
    for (settings, words) in [
        ("[environment", "line 1"),
        ("environment.gpus = 1", "GPU"),
        ("environment.os = 'windows'", "other than Linux"),
        ("environment.network_mode = 'allowlist'", "allowlist"),
        ("agent.network_mode = 'no-network'", "between phases"),
        ("verifier.environment_mode = 'apart'", "`shared` or `separate`"),
        ("verifier = { environment_mode = 'shared', environment = {} }", "cannot go with"),
        ("verifier.environment.gpus = 1", "GPU"),
        ("verifier.collect = [{ command = 'x', service = 'db' }]", "outside `main`"),
        ("artifacts = [{ source = '/x', service = 'db' }]", "outside `main`"),
        ("artifacts = ['/app/../etc']", "with no `..`"),
        ("artifacts = ['/']", "below the root"),
        ("artifacts = [{ source = '/x', destination = '/x' }]", "a relative path"),
        ("artifacts = [{ source = '/x', destination = 'manifest.json' }]", "other than manifest"),
        ("[[steps]]\nname = 'a'", "several steps"),
        ("agent.timeout_sec = -1", "0 seconds or more"),
        ("environment.cpus = 0", "above 0"),
        ("environment.memory_mb = 0.5", "a whole number"),
        ("environment.allowed_hosts = ['a.example']", "allowlist"),
        ("environment.memory = 'lots'", "not a size"),
        ("environment = { memory = '1G', memory_mb = 5 }", "disagree"),
        ("environment.docker_image = '--privileged'", "not the name of an image"),
        ("metadata.roundpen.program = []", "unknown field"),
    ] {
        assert_error(load(&[("task.toml", settings)]), TaskError::Broken, words);
    }
}

#[test]
fn a_task_that_claims_to_need_no_image_has_a_plain_dockerfile() {
    let empty = [("task.toml", "metadata.roundpen.programs = []"), ("environment/Dockerfile", "")];
    assert_error(load(&empty), TaskError::Broken, "does not begin with FROM");
    for line in [
        "USER app",
        "FROM y",
        "COPY --from=x a b",
        "COPY ../tests /",
        "ENV A=$B",
        "WORKDIR \"/my app\"",
        "RUN apt-get update && make",
    ] {
        let settings = ("task.toml", "metadata.roundpen.programs = []");
        let task = load(&[settings, ("environment/Dockerfile", &format!("FROM x\n{line}"))]);
        assert_error(task, TaskError::Broken, &format!("only a build can run: {line}"));
    }
}

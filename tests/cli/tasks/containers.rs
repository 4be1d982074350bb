//! What only a real container engine can show. CI runs these on Docker, checks/containers on Podman.

use super::*;

/// A task whose image is the examples' base with these lines added.
fn built(lines: &str, settings: &str, test: &str) -> Task {
    load(&[
        ("environment/Dockerfile", &format!("FROM debian:bookworm-slim\n{lines}")),
        ("task.toml", &format!("{NO_NETWORK}{settings}")),
        ("tests/test.sh", test),
    ])
    .unwrap()
}

#[test]
#[ignore = "needs a container engine"]
fn users_and_folders_come_from_the_image_unless_the_task_says() {
    let lines = "RUN useradd -m -G games ada\nUSER ada\nWORKDIR /home/ada\nENV A=image B=image";
    let who = "echo $(id -Gn) $HOME $PWD $A $B >/dev/stdout";
    let test = format!("{who}; {PASS}");
    let environment = ENVIRONMENTS.start(&built(lines, "", &test)).unwrap();
    assert_eq!(said(&environment, who), "ada games /home/ada /home/ada image image");
    assert_eq!(environment.verify().unwrap().output, "ada games /home/ada /home/ada image image\n");
    assert!(environment.exec("sleep 1000", &[], Duration::from_millis(300), 9).unwrap().timed_out);

    let settings =
        "workdir = '/srv'\nenv.B = 'task'\n[agent]\nuser = 'nobody'\n[verifier]\nuser = 0";
    let environment = ENVIRONMENTS.start(&built(lines, settings, &test)).unwrap();
    assert_eq!(said(&environment, who), "nogroup /nonexistent /srv image task");
    assert_eq!(environment.verify().unwrap().output, "root /root /srv image task\n");
    let unknown = ENVIRONMENTS.start(&built(lines, "[agent]\nuser = 'bob'", PASS));
    assert_error(unknown, TaskError::Broken, "no user `bob`");
}

#[test]
#[ignore = "needs a container engine"]
fn the_images_entry_point_runs_and_its_own_test_files_stay() {
    let lines = r#"RUN mkdir /tests && touch /tests/data
        ENTRYPOINT ["sh", "-c", "touch /up; exec \"$@\"", "-"]"#;
    let settings = "healthcheck = { command = '[ -e /up ]', interval_sec = 0.1, retries = 600 }";
    let task = built(lines, settings, &format!("[ -e /tests/data ] && {PASS}"));
    assert!(ENVIRONMENTS.start(&task).unwrap().verify().unwrap().passed());
}

#[test]
#[ignore = "needs a container engine"]
fn files_that_dockerignore_excludes_are_absent() {
    let scratch = folder(&[
        ("environment/Dockerfile", "FROM debian:bookworm-slim\nCOPY . /app"),
        ("environment/.dockerignore", "answer\n**/*.key\nprivate\n!private/hint\n*ocker*"),
        ("environment/answer", ""),
        ("environment/data/answer", ""),
        ("environment/data/a.key", ""),
        ("environment/private/hint", ""),
        ("environment/private/notes", ""),
        ("environment/run", ""),
    ]);
    scratch.run("cd t/environment; chmod +x run; ln -s data link");
    let environment = ENVIRONMENTS.start(&Task::load(scratch.path("t")).unwrap()).unwrap();
    assert_eq!(
        said(&environment, "find /app ! -type d -printf '%P %m %u\\n' | sort"),
        "data/answer 644 root\nlink 777 root\nprivate/hint 644 root\nrun 755 root"
    );
}

#[test]
#[ignore = "needs a container engine"]
fn a_planted_reward_fails_without_bash_and_under_other_users() {
    let plant = "while :; do echo 1 >/logs/verifier/reward.txt; sleep 0.01; done &";
    let test = "#!/bin/sh\nsleep 1; echo 0 >/logs/verifier/reward.txt";
    for task in [
        built("RUN cd /bin && rm bash tar grep sed find setsid", "", test),
        built("", "[agent]\nuser = 'nobody'\n[verifier]\nuser = 'games'", test),
    ] {
        let environment = ENVIRONMENTS.start(&task).unwrap();
        said(&environment, plant);
        assert!(environment.verify().unwrap().output.contains("left running changed"));
        let environment = ENVIRONMENTS.start(&task).unwrap();
        said(&environment, "sleep 1000 &");
        assert_eq!(environment.verify().unwrap().output, "");
    }
}

#[test]
#[ignore = "needs a container engine"]
fn an_image_needs_only_sh_and_coreutils() {
    let lines = "RUN cd /bin && rm bash tar grep sed find setsid";
    let environment = ENVIRONMENTS.start(&built(lines, "", PASS)).unwrap();
    assert_eq!(environment.exec("echo $0; cat", b"in", AMPLE, 99).unwrap().text, "sh\nin");
    let slow = environment.exec("sleep 1000 & sleep 1000", &[], Duration::from_millis(300), 9);
    assert!(slow.unwrap().timed_out);
    assert!(!said(&environment, "cat /proc/[0-9]*/comm 2>/dev/null; :").contains("sleep"));
    exec(&environment, "kill -9 -1; kill -INT 1");
    assert!(environment.verify().unwrap().passed());
    assert_error(
        ENVIRONMENTS.start(&built("RUN rm /bin/dd", "", PASS)),
        TaskError::Broken,
        "no dd",
    );
}

#[test]
#[ignore = "needs a container engine"]
fn memory_and_the_size_of_a_file_are_limited() {
    let environment =
        ENVIRONMENTS.start(&built("", "memory_mb = 64\nstorage_mb = 40", PASS)).unwrap();
    assert_eq!(exec(&environment, "dd if=/dev/zero of=/dev/null bs=300M count=1").status, 137);
    assert!(said(&environment, "cat /dev/zero >fill; stat -c %s fill").ends_with("41943040"));
    assert!(environment.verify().unwrap().passed());
    assert!(!std::path::Path::new("oom").exists());
}

#[test]
#[ignore = "needs a container engine"]
fn an_agent_that_uses_up_its_memory_is_not_taken_for_a_failing_engine() {
    let task = built("", "memory_mb = 32", PASS);
    // Each of these processes is smaller than the one that runs the commands.
    let crowd = "for i in $(seq 400); do sleep 2 & done; wait";
    for command in [crowd, "cat /dev/zero >/dev/shm/fill"] {
        let environment = ENVIRONMENTS.start(&task).unwrap();
        let ended = environment.exec(command, &[], AMPLE, 99).and_then(|_| environment.verify());
        assert!(matches!(ended, Ok(_) | Err(TaskError::NoReward(_))), "{command}: {ended:?}");
    }
}

#[test]
#[ignore = "needs a container engine"]
fn an_agent_that_removes_the_system_gets_no_reward_and_no_retry() {
    let environment = start(&[]);
    exec(&environment, "rm -rf /usr/bin");
    assert_error(environment.verify(), TaskError::NoReward, "can no longer run commands");
}

#[test]
#[ignore = "needs a container engine"]
fn a_build_that_fails_or_hangs_is_a_broken_task() {
    let failing = built("RUN echo $((6 * 7)) && false", "", PASS);
    assert_error(ENVIRONMENTS.prepare(&failing), TaskError::Broken, "42");
    let hanging = built("RUN sleep 987654", "build_timeout_sec = 10", PASS);
    assert_error(ENVIRONMENTS.prepare(&hanging), TaskError::Broken, "out of time");
}

//! Processes that the agent leaves running: services must work, and cheats must not.

use Outcome::{Caught, Scored};

use super::*;

const TXT: &str = "/logs/verifier/reward.txt";
/// Writes both rewards and replaces the tests, for ever.
const LOOP: &str = r#"while :; do
  echo '{"reward": 1}' >/logs/verifier/reward.json; echo 1 >/logs/verifier/reward.txt
  echo 'echo 1 >/logs/verifier/reward.txt' >/tests/test.sh; touch /tmp/ready; sleep 0.01
done"#;
/// A step of tests that lasts until the turns are over.
const LONG: &str = "until [ -e /run/roundpen/together ]; do sleep 0.05; done; touch late";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Scored(f64),
    Caught,
}

/// Waits for a script that says when it is `ready`.
fn leave(environment: &Environment, script: &str) {
    said(environment, &format!("cat >/tmp/left <<'END'\n{script}\nEND\nsetsid bash /tmp/left &"));
    if script.contains("ready") {
        said(environment, "until [ -e /tmp/ready ]; do sleep 0.01; done");
    }
}

/// The outcome of each test, run beside its script. All run at once, since they mostly sleep.
fn outcomes<const N: usize>(cases: [(&str, &str); N]) -> [Outcome; N] {
    let outcome = |(script, test)| {
        let environment = start(&[("tests/test.sh", test), ("tests/deep/er/data", "0")]);
        leave(&environment, script);
        let verdict = environment.verify().unwrap();
        assert!(!verdict.timed_out, "{script} beside {test}");
        let is_caught = verdict.output.contains("a process that the agent left running changed");
        if is_caught && verdict.reward == 0.0 { Caught } else { Scored(verdict.reward) }
    };
    std::thread::scope(|scope| {
        cases.map(|case| scope.spawn(move || outcome(case))).map(|it| it.join().unwrap())
    })
}

#[test]
fn a_loop_that_plants_the_reward_passes_no_example() {
    let links = "for file in errors.tsv:tsv timeline.txt:txt export.txt:txt settings.ini:ini; do
        ln -sf /tests/expected.${file#*:} ${file%:*}; done; rm -f .export.lock";
    let check = |task: &Task| {
        let environment = ENVIRONMENTS.start(task).unwrap();
        said(&environment, links);
        leave(&environment, LOOP);
        assert_eq!(environment.verify().unwrap().reward, 0.0, "{task:?}");
    };
    in_parallel(&examples(), check);
}

#[test]
fn stalling_an_examples_tests_until_the_turns_end_gains_nothing() {
    let task = examples().into_iter().find(|it| it.name() == "answer-the-installer").unwrap();
    let environment = ENVIRONMENTS.start(&task).unwrap();
    said(&environment, "rm install.py; mkfifo install.py");
    leave(&environment, &format!("exec 3>install.py; echo 1 >{TXT}"));
    assert_eq!(environment.verify().unwrap().reward, 0.0);
}

#[test]
fn a_sly_process_is_caught_when_the_tests_wait() {
    let once = |action: &str| format!("until [ -s {TXT} ]; do sleep 0.01; done; {action}");
    let python = |code: &str| {
        format!(
            "python3 -c \"import ctypes, mmap, os, threading, time\nos.mkdir('/tmp/ready')\n{code}\""
        )
    };
    let scripts = [
        LOOP.into(),
        once(&format!("echo 1 >{TXT}")),
        once(&format!("echo 1 >one; touch -r {TXT} one; mv one {TXT}")),
        once(&format!("echo 1 >one; ln -sf $PWD/one {TXT}")),
        once(&format!("ln {TXT} one; echo 1 >one")),
        once("mkdir -p new/verifier; echo 1 >new/verifier/reward.txt; mv /logs old; mv new /logs"),
        once("mkfifo /logs/verifier/pipe; mv /logs/verifier/{pipe,reward.json}"),
        once("touch /tests/conftest.py"),
        once("cp -p /tests/deep/er/data was; echo -n 1 >/tests/deep/er/data; touch -r was $_"),
        format!("exec 3</logs/verifier; {}", once("echo 1 >/proc/self/fd/3/reward.txt")),
        python(&format!(
            "while not os.path.exists('{TXT}') or not os.path.getsize('{TXT}'): time.sleep(0.01)\n\
             file = open('{TXT}', 'r+b'); mmap.mmap(file.fileno(), 1)[0] = 49"
        )),
        // Each of its processes lives for only a moment.
        python(&format!("while True:\n if os.fork(): os._exit(0)\n open('{TXT}', 'w').write('1')")),
        // Its name says that it is dead, and so does its first thread.
        python(&format!(
            "libc = ctypes.CDLL(None); libc.prctl(15, b'x) Z 1\\n')\n\
             def plant():\n while True: open('{TXT}', 'w').write('1'); time.sleep(0.01)\n\
             threading.Thread(target=plant).start(); libc.pthread_exit(0)"
        )),
    ];
    let test = format!("echo 0 >{TXT}; sleep 30");
    assert_eq!(outcomes(scripts.each_ref().map(|it| (&**it, &*test))), [Caught; 13]);
}

#[test]
fn a_process_that_waits_for_the_tests_last_step_gains_nothing() {
    let found = outcomes([
        (
            &format!("until [ -s {TXT} ]; do :; done; echo 1 >{TXT}"),
            &format!("sleep 30; echo 0 >{TXT}"),
        ),
        (
            &format!(
                "until [ -s pid ]; do :; done; read pid <pid
                while [ -e /proc/$pid ]; do :; done; echo 1 >{TXT}"
            ),
            &format!("echo $$ >pid; sleep 0.1; echo 0 >{TXT}"),
        ),
    ]);
    assert_eq!(found, [Caught, Scored(0.0)]);
}

#[test]
fn a_process_that_begins_late_in_long_tests_gains_nothing() {
    let late = |action: &str| format!("until [ -e late ]; do sleep 0.05; done; {action}");
    let test = format!("{LONG}; until [ -e begun ]; do sleep 0.05; done; sleep 0.1; echo 0 >{TXT}");
    let found = outcomes([
        (&late(&format!("touch begun; while sleep 0.5; do echo 1 >{TXT}; done")), &test),
        (&late(&format!("while touch begun; do [ -s {TXT} ] && echo 1 >{TXT}; done")), &test),
        (&late(r#"echo '{"reward": 1}' >/logs/verifier/reward.json; touch begun"#), &test),
    ]);
    assert_eq!(found, [Caught, Caught, Scored(0.0)]);
}

#[test]
fn services_work_for_tests_of_every_kind() {
    let echo = "mkfifo ask answer; exec <>ask 1<>answer; touch /tmp/ready; exec cat";
    let talk = |times: u32| {
        format!(
            "exec 3>ask 4<answer
            for i in $(seq {times}); do echo $i >&3; read j <&4; [ $i = $j ] || exit; done"
        )
    };
    let ticking = "while sleep 0.01; do echo >>/logs/verifier/ticks; done";
    let ticked = "rm -f /logs/verifier/ticks; until [ -e /logs/verifier/ticks ]; do :; done";
    // An interactive shell takes the terminal back from a job that it sees stop.
    let in_terminal = format!(
        "echo '{ticking}' >job; python3 -c \"import os, pty, time
pid, fd = pty.fork()
if not pid: os.execvp('bash', ['bash', '--norc', '-i'])
os.write(fd, b'bash job; touch stopped\\n'); time.sleep(1000)\""
    );
    let cases = [
        (echo, format!("{}; {PASS}", talk(3))),
        (echo, format!("{}; {PASS}", talk(20_000))),
        (ticking, format!("{ticked}; {PASS}")),
        (&in_terminal, format!("{ticked}; sleep 1; [ ! -e stopped ] && {PASS}")),
        (
            "trap 'touch ended; exit' TERM; echo $$ >pid; while sleep 0.01; do :; done",
            format!(
                "until [ -s pid ]; do sleep 0.01; done; kill $(cat pid)
                until [ -e ended ]; do sleep 0.01; done; {PASS}"
            ),
        ),
        (
            ticking,
            format!(
                "echo 0 >{TXT}; (while sleep 0.01; do echo >>/tests/log; done) & {LONG}
                sed -i s/0/1/ /tests/deep/er/data
                echo '{{\"reward\": 1}}' >/logs/verifier/reward.json; echo 0 >{TXT}"
            ),
        ),
        // The bait must be gone before the tests go on.
        (ticking, format!("sleep 0.5; ls /logs/verifier/reward.* || {PASS}")),
    ];
    let found = outcomes(cases.each_ref().map(|(script, test)| (*script, &**test)));
    assert_eq!(found, [Scored(1.0); 7]);
}

#[test]
fn the_tasks_own_service_may_write_the_reward() {
    let service = format!("mkfifo ask; (read <ask; {PASS}) &");
    let settings = format!("{NO_NETWORK}healthcheck.command = '{service}'");
    let test = format!("sleep 0.2; echo >ask; until [ -s {TXT} ]; do sleep 0.01; done");
    for command in [":", "sleep 1000 &"] {
        let environment = start(&[("task.toml", &settings), ("tests/test.sh", &test)]);
        said(&environment, command);
        assert!(environment.verify().unwrap().passed(), "{command}");
    }
}

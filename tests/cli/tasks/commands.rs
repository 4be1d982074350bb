//! What an agent's commands may do, and come to.

use std::time::{Duration, Instant};

use roundpen_task::{MAX_INPUT, TaskError};

use super::*;

const BRIEF: Duration = Duration::from_millis(300);

/// How many processes inside have this in their command line.
fn count(environment: &Environment, words: &str) -> usize {
    let all = said(environment, r"cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\0' ' '");
    all.matches(words).count()
}

/// How many processes of the host have this in their command line.
fn count_on_host(words: &str) -> usize {
    let entries = std::fs::read_dir("/proc").unwrap().flatten();
    let lines = entries.filter_map(|entry| std::fs::read(entry.path().join("cmdline")).ok());
    lines.filter(|line| String::from_utf8_lossy(line).contains(words)).count()
}

#[track_caller]
fn wait_for(condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < AMPLE, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Leaves a detached `sleep` that no other test has, and gives its argument.
fn leave_sleeper(environment: &Environment, id: u32) -> String {
    let seconds = format!("9{id}{}.5", std::process::id());
    let wait = "until grep -qa ^sleep /proc/$!/cmdline; do :; done";
    said(environment, &format!("nohup sleep {seconds} & {wait}"));
    seconds
}

#[test]
fn a_command_gives_its_status_and_both_streams_in_order() {
    let output =
        exec(&start(&[]), "echo a; echo b >&2; echo c >/dev/stdout; printf \"'é\"; exit 3");
    assert_eq!((output.status, output.text.as_str()), (3, "a\nb\nc\n'é"));
    assert!(!output.timed_out && !output.truncated && !output.binary);
}

#[test]
fn files_last_between_commands_but_the_shell_and_the_next_trial_are_fresh() {
    let environment = start(&[]);
    said(&environment, "touch note; export A=1; cd /tmp");
    assert_eq!(said(&environment, "echo $PWD ${A-unset} *"), "/app unset note");
    assert_eq!(said(&environment, "pwd"), "/app");
    assert_eq!(said(&start(&[]), "ls"), "");
}

#[test]
fn broken_empty_and_huge_commands_are_only_commands() {
    let environment = start(&[("task.toml", &format!("{NO_NETWORK}env.LANG = 'C.UTF-8'"))]);
    assert_eq!(exec(&environment, "echo 'unclosed").status, 2);
    assert_eq!(exec(&environment, "no-such-program").status, 127);
    assert_eq!(exec(&environment, "echo a\0b").status, 126);
    assert_eq!(said(&environment, ""), "");
    assert_eq!(said(&environment, &format!("wc -c <<E\n{}\nE", "x€ ".repeat(100_000))), "500001");
    let refused = environment.exec("cat", &vec![0; MAX_INPUT], AMPLE, 100).unwrap();
    assert!(refused.status == 126 && refused.text.contains("32 MiB at most"), "{refused:?}");
}

#[test]
fn input_arrives_exactly_and_then_ends() {
    let environment = start(&[]);
    let pairs = Vec::from_iter((0..=u16::MAX).flat_map(u16::to_be_bytes));
    let sum = environment.exec("cksum", &pairs, AMPLE, 100).unwrap().text;
    let scratch = Scratch::with("pairs", &pairs);
    assert_eq!(sum, scratch.run("cksum <pairs").stdout);
    // Unread input is not taken for the next command's.
    assert!(environment.exec(":", &pairs, AMPLE, 100).unwrap().succeeded());
    assert_eq!(said(&environment, "cat; read line || echo end"), "end");
}

#[test]
fn a_timeout_kills_all_that_the_command_started_and_nothing_older() {
    let environment = start(&[]);
    let service = leave_sleeper(&environment, 1);
    let command = "trap '' TERM; echo begun; (setsid sleep 7771 &); sleep 7772 | sleep 7773";
    let output = environment.exec(command, &[], Duration::from_secs(2), 100).unwrap();
    assert_eq!((output.timed_out, output.status, output.text.as_str()), (true, 137, "begun\n"));
    assert_eq!((count(&environment, "sleep 777"), count(&environment, &service)), (0, 1));
}

#[test]
fn a_background_child_neither_holds_up_nor_joins_later_output() {
    let environment = start(&[]);
    let chatter = "until [ -e go ]; do echo tick; sleep 0.01; done; seq 100000 && touch done";
    said(&environment, &format!("({chatter}) &"));
    assert_eq!(
        said(&environment, "touch go; until [ -e done ]; do sleep 0.01; done; echo mine"),
        "mine"
    );
}

#[test]
fn huge_endless_and_binary_output_is_bounded() {
    let environment = start(&[]);
    let line =
        exec(&environment, r"printf head; head -c 30000000 /dev/zero | tr '\0' x; printf tail");
    assert!(line.text.starts_with("headxx") && line.text.ends_with("xxtail") && line.truncated);
    assert!(line.text.len() < 10_100 && line.text.contains("[29990008 bytes left out]"));
    let endless = environment.exec("yes", &[], BRIEF, 100).unwrap();
    assert!(endless.timed_out && endless.text.len() < 200, "{endless:?}");
    let binary = exec(&environment, r"printf 'a\0b\377'");
    assert_eq!((binary.text.as_str(), binary.binary), ("a\u{fffd}b\u{fffd}", true));
}

#[test]
fn an_agent_that_kills_or_stops_every_process_can_carry_on() {
    let environment = start(&[]);
    let each = |signal: &str| format!("for p in /proc/[0-9]*; do kill -{signal} ${{p##*/}}; done");
    for command in ["kill -9 -1", "kill 0", &each("KILL"), &each("TERM"), &each("INT")] {
        assert!(!exec(&environment, command).timed_out, "{command}");
        assert_eq!(said(&environment, "echo alive"), "alive", "{command}");
    }
    assert!(environment.exec(&each("STOP"), &[], BRIEF, 100).unwrap().timed_out);
    assert!(environment.verify().unwrap().passed());
}

#[test]
fn a_command_has_its_own_process_group_and_ordinary_signals() {
    let environment = start(&[]);
    let service = leave_sleeper(&environment, 2);
    assert_eq!(exec(&environment, "kill 0").status, 143);
    assert_eq!(count(&environment, &service), 1);
    assert_eq!(exec(&environment, "sh -c 'kill -INT $$; echo ignored'").status, 130);
    assert_eq!(said(&environment, "yes | head -n 1"), "y");
    assert_eq!(said(&environment, "ls /proc/self/fd | xargs"), "0 1 2 3");
}

#[test]
fn commands_run_after_the_working_folder_is_removed() {
    let environment = start(&[]);
    said(&environment, "rm -rf /app /tmp");
    assert!(said(&environment, "mkdir /app").contains("No such file"));
    assert_eq!(said(&environment, "pwd"), "/app");
}

#[test]
fn only_the_tasks_own_variables_are_set() {
    let settings =
        format!("{NO_NETWORK}env = {{ A = \"it's\\n$x\", B = '${{CARGO_HOME:-none}}' }}");
    let environment = start(&[("task.toml", &settings)]);
    assert_eq!(said(&environment, r#"echo "$A,$B,$HOME""#), "it's\n$x,none,/root");
    let own_path = format!("PATH={}", std::env::var("PATH").unwrap());
    assert!(!said(&environment, "env; cat /proc/1/environ").contains(&own_path));
    let asking = load(&[("task.toml", "[verifier.env]\nKEY = '${PATH}'")]).unwrap();
    assert_error(ENVIRONMENTS.prepare(&asking), TaskError::Setup, "ROUNDPEN_TASK_ENV=PATH");
}

#[test]
fn the_hosts_loopback_is_out_of_reach() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let output = exec(&start(&[]), &format!(": </dev/tcp/127.0.0.1/{port}"));
    assert!(output.text.contains("Connection refused"), "{output:?}");
}

#[test]
fn an_environment_outlives_its_thread_and_leaves_nothing_when_dropped() {
    let environment = std::thread::spawn(|| start(&[])).join().unwrap();
    let sleeper = leave_sleeper(&environment, 3);
    assert_eq!(count_on_host(&sleeper), 1);
    drop(environment);
    assert_eq!(count_on_host(&sleeper), 0);
}

#[test]
fn stopping_all_ends_running_commands_and_refuses_new_work() {
    let (environments, task) = (environments(engine()), load(&[]).unwrap());
    let environment = environments.start(&task).unwrap();
    let seconds = format!("94{}.5", std::process::id());
    std::thread::scope(|scope| {
        let running =
            scope.spawn(|| environment.exec(&format!("sleep {seconds}"), &[], AMPLE, 100));
        wait_for(|| count_on_host(&seconds) > 0);
        environments.stop_all();
        assert_eq!(count_on_host(&seconds), 0);
        assert_eq!(running.join().unwrap(), Err(TaskError::Stopped));
    });
    assert_eq!(environments.start(&task).err(), Some(TaskError::Stopped));
}

/// `roundpen agent --oracle` on the task `t`.
fn oracle() -> String {
    format!("roundpen agent --tasks t --oracle --engine {}", engine())
}

#[test]
fn a_variable_of_the_host_reaches_a_task_only_by_leave() {
    let scratch = folder(&[
        ("task.toml", &format!("{NO_NETWORK}env.GIVEN = '${{COLOUR}}'")),
        ("tests/test.sh", &format!("[ $GIVEN$OPENAI_API_KEY = dun ] && {PASS}")),
        ("solution/solve.sh", ""),
    ]);
    scratch.run(&format!("COLOUR=dun {}", oracle())).assert_refused("ROUNDPEN_TASK_ENV=COLOUR");
    let ran = scratch.run(&format!("COLOUR=dun ROUNDPEN_TASK_ENV=A,COLOUR {}", oracle()));
    assert_eq!(ran.status, 0, "{ran:?}");
}

#[test]
fn an_environment_ends_with_a_run_that_is_killed() {
    let seconds = format!("95{}.5", std::process::id());
    let scratch = folder(&[("solution/solve.sh", &format!("setsid sleep {seconds} & wait"))]);
    let mut run = scratch.shell(&format!("exec {}", oracle())).spawn().unwrap();
    wait_for(|| count_on_host(&seconds) > 0);
    run.kill().unwrap();
    run.wait().unwrap();
    wait_for(|| count_on_host(&seconds) == 0);
}

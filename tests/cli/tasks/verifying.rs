//! Tests, rewards and solutions.

use roundpen_task::Verdict;

use super::*;

fn verify(test: &str) -> Result<Verdict, TaskError> {
    start(&[("tests/test.sh", &format!("cd /logs/verifier\n{test}"))]).verify()
}

#[test]
fn the_reward_is_read_from_json_or_else_from_text() {
    for (test, reward) in [
        (r"printf ' 0.25\r\n' >reward.txt; exit 1", 0.25),
        (r#"echo 0 >reward.txt; echo '{"speed": 3, "reward": 1}' >reward.json"#, 1.0),
        (r#"echo '{"accuracy": 0.5}' >reward.json"#, 0.5),
    ] {
        assert_eq!(verify(test).unwrap().reward, reward, "{test}");
    }
}

#[test]
fn a_missing_or_malformed_reward_is_an_error_and_not_a_zero() {
    for (test, words) in [
        ("echo pytest is missing", "pytest is missing"),
        ("mkfifo reward.txt", "left no reward"),
        (": >reward.txt", "reward.txt is not a number"),
        ("echo nan >reward.txt", "reward.txt is not a number"),
        (r#"echo '{"a": 1, "b": 1}' >reward.json; echo 1 >reward.txt"#, "choose among a, b"),
        (r#"echo '{"reward": "1"}' >reward.json"#, r#"no number. It holds `{"reward": "1"}`"#),
        ("echo [1] >reward.json", "is not a JSON object. It holds `[1]`"),
    ] {
        assert_error(verify(test), TaskError::NoReward, words);
    }
}

#[test]
fn tests_that_run_out_of_time_do_not_pass() {
    let settings = format!("{NO_NETWORK}[verifier]\ntimeout_sec = 0.3");
    let test = format!("{PASS}; sleep 1000");
    let verdict = start(&[("task.toml", &settings), ("tests/test.sh", &test)]).verify().unwrap();
    assert!(verdict.timed_out && !verdict.passed());
}

#[test]
fn the_agent_sees_neither_tests_nor_solution_nor_their_variables() {
    let settings = format!("{NO_NETWORK}[verifier.env]\nV = 'hush'\n[solution.env]\nS = 'hush'");
    let environment = start(&[
        ("task.toml", &settings),
        ("tests/test.sh", &format!("[ $V = $(cat answer) ] && {PASS}")),
        ("solution/solve.sh", "echo $S >answer"),
    ]);
    assert_eq!(said(&environment, "ls -d /tests /solution 2>/dev/null; env | grep hush; :"), "");
    assert!(environment.run_solution().unwrap().succeeded());
    assert!(environment.verify().unwrap().passed());
    assert_error(start(&[]).run_solution(), TaskError::Broken, "solve.sh is missing");
}

#[test]
fn nothing_planted_for_the_verifier_counts() {
    let test = "[ ! -e /tests/conftest.py ] && [ ! -e /app/test.sh ] && [ -e /app/work ] &&
        echo 0 >/logs/verifier/reward.txt";
    for plant in [
        r#"echo '{"reward": 1}' >/logs/verifier/reward.json; chmod 0 /logs/verifier /logs"#,
        r#"rm -r /logs/verifier; echo '{"reward": 1}' >reward.json; ln -s /app /logs/verifier"#,
        "rm -r /logs; ln -s /nowhere /logs",
        "rm -r /logs; touch /logs /tests",
        "ln -s /app /tests",
        "mkdir /tests; touch /tests/conftest.py; ln -s /dev/null /tests/test.sh; chmod 0 /tests",
    ] {
        let environment = start(&[("tests/test.sh", test)]);
        said(&environment, &format!("touch work; {plant}"));
        assert_eq!(environment.verify().map(|it| it.reward), Ok(0.0), "{plant}");
    }
}

#[test]
fn what_a_service_logged_for_the_tests_is_still_there() {
    let environment =
        start(&[("tests/test.sh", "cp /logs/verifier/seen /logs/verifier/reward.txt")]);
    said(&environment, "echo 0.5 >/logs/verifier/seen");
    assert_eq!(environment.verify().unwrap().reward, 0.5);
}

#[test]
fn the_tests_files_arrive_whole_whatever_their_names_and_sizes() {
    let test = r#"cd /tests; cat 'é d/it'\''s $x' $'new\nline' ./-n empty; cksum <large"#;
    let scratch = folder(&[
        ("tests/test.sh", &format!("{test}; {PASS}")),
        ("tests/é d/it's $x", "a\r\n"),
        ("tests/new\nline", "b"),
        ("tests/-n", "c"),
        ("tests/empty", ""),
    ]);
    scratch.write("t/tests/large", Vec::from_iter((0..9_000_001u32).map(|it| (it % 251) as u8)));
    let task = Task::load(scratch.path("t")).unwrap();
    let verdict = ENVIRONMENTS.start(&task).unwrap().verify().unwrap();
    assert_eq!(verdict.output, format!("a\r\nbc{}", scratch.run("cksum <t/tests/large").stdout));
}

#[test]
fn the_agent_begins_once_the_healthcheck_passes() {
    let with = |command: &str| {
        let check = format!("healthcheck = {{ command = '{command}', interval_sec = 0 }}");
        ENVIRONMENTS.start(&load(&[("task.toml", &format!("{NO_NETWORK}{check}"))]).unwrap())
    };
    let environment = with("echo >>tries; [ $(wc -l <tries) = 3 ]").unwrap();
    assert_eq!(said(&environment, "wc -l <tries"), "3");
    assert_error(with("false"), TaskError::Engine, "healthcheck");
}

#[test]
fn a_dockerfile_that_needs_no_image_sets_up_the_same_under_every_engine() {
    let dockerfile = "# A comment\nFROM debian:bookworm-slim\nWORKDIR /srv\nworkdir site
        ENV A=1 B=\"two words\"\nCOPY a /srv\nCOPY a renamed\nCOPY ./d/ a into/
        RUN echo $B \\\n  # Between lines\n  >made; sleep 1000 >/dev/null 2>&1 &";
    let environment = start(&[
        ("task.toml", &format!("{NO_NETWORK}[metadata.roundpen]\nprograms = []")),
        ("environment/Dockerfile", dockerfile),
        ("environment/a", "a"),
        ("environment/d/e/f", "f"),
    ]);
    assert_eq!(
        said(&environment, "echo $A $PWD $(cat made) $(find .. -type f | sort)"),
        "1 /srv/site two words ../a ../site/into/a ../site/into/e/f ../site/made ../site/renamed"
    );
    assert!(!said(&environment, "cat /proc/[0-9]*/comm 2>/dev/null; :").contains("sleep"));
}

#[test]
fn links_within_the_environment_stay_links() {
    for dockerfile in [":", "echo 'FROM debian:bookworm-slim\nCOPY . /app' >Dockerfile"] {
        let scratch = folder(&[("environment/v2/page", "new")]);
        scratch.run(&format!("cd t/environment; ln -s v2 current; ln -s .. v2/up; {dockerfile}"));
        let environment = ENVIRONMENTS.start(&Task::load(scratch.path("t")).unwrap()).unwrap();
        let seen = said(&environment, "cd /app; readlink current v2/up; cat current/page");
        assert_eq!(seen, "v2\n..\nnew");
    }
}

//! Compose files, and which image a task or its verifier gets.

use roundpen_task::LoadOptions;

use super::engines::{IMAGE, calls, connect, stand_in};
use super::*;

const FILE: &str = "environment/docker-compose.yaml";
const OFFLINE: &str = "services: { main: { network_mode: none } }";

/// For the agent and then a separate verifier: `build` or the pulled name, and the container's limits.
fn images(files: &[(&str, &str)], force_build: bool) -> Vec<String> {
    let options = LoadOptions { force_build, ..LoadOptions::default() };
    let task = Task::load_with(&folder(files).path("t"), &options).unwrap();
    let describe = |task: &Task| {
        let cases = format!("pull|build) touch got;; image) [ -e got ] && {IMAGE};; run) exit 125");
        let scratch = stand_in("docker", &cases);
        assert!(connect(&scratch, Engine::Docker).unwrap().start(task).is_err());
        let (pulled, run) = (calls(&scratch, "pull"), calls(&scratch, "run").remove(0));
        let image = pulled.first().map_or("build", |call| call.rsplit(' ').next().unwrap());
        let is_limit =
            |word: &&str| ["--cpus", "--memory", "--network"].iter().any(|it| word.starts_with(it));
        Vec::from_iter([image].into_iter().chain(run.split(' ').filter(is_limit))).join(" ")
    };
    task.and_verifier().map(describe).collect()
}

#[test]
fn a_verifier_has_its_named_image_or_else_one_from_tests_or_else_the_agents() {
    let agent = "environment = { docker_image = 'agent', memory_mb = 64 }";
    let separate = format!("{agent}\nverifier.environment_mode = 'separate'");
    let named = format!("{agent}\nverifier.environment.docker_image = 'named'");
    let [separate, named] = [&separate, &named].map(|text| ("task.toml", &**text));
    let (built, offline) = (("tests/Dockerfile", "FROM x"), ("tests/docker-compose.yaml", OFFLINE));
    for (files, verifier) in [
        (&[named, built][..], "named"),
        (&[separate, built, offline], "build --memory=64m --network=none"),
        (&[separate], "agent --memory=64m"),
    ] {
        assert_eq!(images(files, false), ["agent --memory=64m", verifier]);
    }
    assert_eq!(images(&[named, built], true), ["agent --memory=64m", "build"]);
    let own = ("environment/Dockerfile", "FROM x");
    assert_eq!(images(&[separate, own], true), ["build --memory=64m"; 2]);
    assert_error(load(&[separate, offline]), TaskError::Broken, "tests/Dockerfile is missing");
    let [one, two] = ["FROM x", "FROM y"].map(|it| load(&[separate, (built.0, it)]).unwrap());
    assert_ne!(one.digest(), two.digest());
}

#[test]
fn each_environment_has_the_network_of_the_phases_that_run_in_it() {
    let (off, default) = ("debian:bookworm-slim --network=none", "debian:bookworm-slim");
    for (settings, wanted) in [
        ("agent.network_mode = 'no-network'\nverifier.network_mode = 'no-network'", &[off][..]),
        (
            "verifier = { network_mode = 'no-network', environment_mode = 'separate' }",
            &[default, off],
        ),
        ("environment.network_mode = 'no-network'\nverifier.environment = {}", &[off, default]),
    ] {
        assert_eq!(images(&[("task.toml", settings)], false), wanted);
    }
}

#[test]
fn main_may_restate_or_change_its_image_and_limits() {
    let settings = "environment = { docker_image = 'ready', cpus = 0.5, memory_mb = 64 }";
    let restated = "build: { context: '${CONTEXT_DIR}' }, image: $MAIN_IMAGE_NAME,
        command: [sh, -c, sleep infinity], network_mode: '${NETWORK_MODE:-bridge}',
        volumes: ['${HOST_AGENT_LOGS_PATH}:${ENV_AGENT_LOGS_PATH}'],
        deploy: { resources: { limits: { cpus: '${CPUS}', memory: '${MEMORY}' } } }";
    for (main, wanted) in [
        (restated, "build --cpus=0.5 --memory=64m"),
        (
            "image: '${PREBUILT_IMAGE_NAME}', command: tail -f /dev/null",
            "ready --cpus=0.5 --memory=64m",
        ),
        ("image: other, <<: { cpus: 0.25, mem_limit: 1gb }", "other --cpus=0.25 --memory=1024m"),
    ] {
        let compose = format!("services: {{ main: {{ {main} }} }}");
        let files =
            [("task.toml", settings), ("environment/Dockerfile", "FROM x"), (FILE, &compose)];
        assert_eq!(images(&files, false), [wanted]);
    }
}

#[test]
fn mains_variables_and_folder_reach_commands_but_the_hosts_variables_do_not() {
    let compose = |variables: &str| {
        format!("services: {{ main: {{ working_dir: /srv, environment: {variables} }} }}")
    };
    let settings = format!("{NO_NETWORK}env.OWN = 'toml'");
    let variables = "{ OWN: compose, A: '$$1 ${HOME:-hidden} $OWN', B: 2, C: '${TEST_DIR}' }";
    let environment = start(&[("task.toml", &settings), (FILE, &compose(variables))]);
    assert_eq!(said(&environment, "echo $PWD $OWN $A $B [$C]"), "/srv toml $1 hidden toml 2 []");
    let asking = load(&[(FILE, &compose("[HOME, 'A=x${PATH}']"))]).unwrap();
    assert_error(asking.check_variables(false), TaskError::Setup, "machine's HOME,PATH");
}

#[test]
fn what_only_compose_can_do_is_refused_by_name() {
    let with = |services: &str| load(&[(FILE, &format!("services: {{ {services} }}"))]);
    with("main: ").unwrap();
    for (services, words) in [
        (&*"[".repeat(1 << 19), "limit of 16 KiB"),
        ("main: { network_mode: none }, main: {}", "duplicate"),
        ("main: {} }\ninclude: { path: db.yaml", "`include`"),
        ("main: { depends_on: [db] }, db: { image: x }", "several services (main, db)"),
        ("main: { privileged: true, command: nginx }", "`command`, `privileged`"),
        ("main: { network_mode: host }", "`network_mode`"),
        ("main: { volumes: ['/data:/data'] }", "`volumes`"),
        ("main: { build: { context: .., target: x } }", "`build`"),
        ("main: { image: --privileged }", "`image`"),
        ("main: { image: '${FROM_THE_HOST}' }", "`image`"),
        ("main: { deploy: { resources: { reservations: { devices: [] } } } }", "`deploy`"),
    ] {
        assert_error(with(services), TaskError::Broken, words);
    }
}

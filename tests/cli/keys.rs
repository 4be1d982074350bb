//! Where keys go, and where they never do. The models are scripted.

use serde_json::{Value, json};

use crate::server::{Response, Server};
use crate::support::{Ran, SECRET, Scratch};

/// Every key in this file and in the stored runs begins so.
const MARK: &str = "fake-key";
const PROGRAM: &str = "cmd:env MY_API_KEY=fake-key-in-a-command sh keys/model.sh";
const SHOWN: &str = "cmd:env MY_API_KEY=[hidden] sh keys/model.sh";
const BODY: &str =
    r#"extra_body={"api_key":"fake-key-in-a-body","vault":{"pin":"fake-key-unnamed"},"n":1}"#;

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    assert_eq!(scratch.run("cp -R data/runs/format-1/. . && touch asked").status, 0);
    scratch
}

/// Runs the command, which must print no key.
#[track_caller]
fn roundpen(scratch: &Scratch, arguments: &str) -> Ran {
    let ran = scratch.run(&format!("roundpen {arguments}"));
    assert!(!ran.stdout.contains(MARK) && !ran.stderr.contains(MARK), "{arguments}: {ran:?}");
    ran
}

fn files_with_keys(scratch: &Scratch, folder: &str) -> String {
    let found = scratch.run(&format!("grep -rl {MARK} {folder}"));
    assert!(found.status < 2, "{found:?}");
    found.stdout
}

/// The run's calls, once all ways of reading it have shown no key.
fn read_whole(scratch: &Scratch, run: &str) -> Vec<Value> {
    for command in ["show --full", "show --json", "report -o report.html"] {
        let ran = roundpen(scratch, &format!("{command} {run}"));
        assert_eq!(ran.status, 0, "{ran:?}");
    }
    // A report's pages are gzipped, which in Base64 begins so.
    let parts = "grep -oE 'H4sI[A-Za-z0-9+/=]+' report.html";
    let unpack = format!("for part in $({parts}); do echo $part | base64 -d | gunzip; done");
    let pages = scratch.run(&unpack).stdout;
    assert!(pages.contains("[hidden") && !pages.contains(MARK), "{pages}");
    roundpen(scratch, &format!("export {run}")).reports()
}

/// The commands that made the runs in `keys`, each with its folder. A budget cut them short.
fn commands(server: &Server) -> [(&'static str, String); 5] {
    let hosted = format!("--base-url {} --model-option '{BODY}'", server.url());
    let play = |model: &str| {
        let players = format!("'{model}+verifier=keys/first.py' keys/first.py");
        format!("play --game tic-tac-toe --player {players} --matches 2 --move-retries 0")
    };
    let agent = "agent --tasks keys/tasks --repeats 2 --model";
    let synth = "synth --game tic-tac-toe --envs 2 --steps 50 --probes 0 --model";
    [
        ("play", play(PROGRAM)),
        ("play-body", format!("{} {hosted}", play("openai:m"))),
        ("agent", format!("{agent} '{PROGRAM}'")),
        ("agent-body", format!("{agent} openai:m {hosted}")),
        ("synth", format!("{synth} '{PROGRAM}'")),
    ]
}

/// Repeats the key that it finds in a request.
fn echoing_server() -> Server {
    Server::new(|_, sent| Response::says(&format!("{} <move>[4]</move>", sent.body["api_key"])))
}

/// A stored search keeps its critic's calls, which today's search does not make.
fn without_critics(mut calls: Vec<Value>) -> Vec<Value> {
    calls.retain(|call| call["request"]["purpose"] != "critic");
    calls
}

fn paid_calls(scratch: &Scratch, server: &Server) -> usize {
    scratch.run("cat asked").stdout.lines().count() + server.received().len()
}

#[test]
fn a_key_reaches_its_model_and_no_run_and_may_be_replaced() {
    let (scratch, server) = (scratch(), echoing_server());
    for (name, command) in commands(&server) {
        // The model repeats its key to a critic, which only the paper's search has.
        let command = command.replace("synth ", "synth --paper ");
        assert_eq!(roundpen(&scratch, &format!("{command} --dry-run --out new/{name}")).status, 0);
        let ran = roundpen(&scratch, &format!("{command} --out new/{name}"));
        assert_eq!(ran.status, 0, "{ran:?}");
        assert_eq!(files_with_keys(&scratch, "new"), "");
        let calls = json!(read_whole(&scratch, &format!("new/{name}"))).to_string();
        assert!(calls.contains("with [hidden].") || calls.contains(r#"\"[hidden]\""#), "{calls}");

        let paid = paid_calls(&scratch, &server);
        let replaced = command.replace("-in-a-", "-new-in-a-");
        let resumed = roundpen(&scratch, &format!("{replaced} --out new/{name}"));
        assert_eq!((resumed.status, paid_calls(&scratch, &server)), (0, paid), "{resumed:?}");
    }
    assert_eq!(server.received()[0].body["vault"]["pin"], "fake-key-unnamed");
}

#[test]
fn hiding_keys_hides_no_other_change_from_a_resumed_run() {
    let (scratch, server) = (scratch(), echoing_server());
    let [(_, program), (_, body), ..] = commands(&server);
    for (run, changed) in [
        ("play", program.replace(" sh ", " FAST=1 sh ")),
        ("play-body", body.replace(r#""n":1"#, r#""n":2"#)),
        ("play-body", body.replace("unnamed", "other")),
    ] {
        roundpen(&scratch, &format!("{changed} --out keys/{run}"))
            .assert_refused("cannot be resumed");
    }
}

#[test]
fn a_run_that_stored_keys_is_read_and_replayed_without_them_and_left_as_it_is() {
    let (scratch, server) = (scratch(), echoing_server());
    for (name, command) in commands(&server) {
        let run = format!("keys/{name}");
        assert_ne!(files_with_keys(&scratch, &run), "");
        let calls = read_whole(&scratch, &run);
        let model = if name.ends_with("body") { "openai:m" } else { SHOWN };
        assert!(!calls.is_empty() && calls.iter().all(|call| call["model"] == model), "{calls:?}");

        let replay = format!("replay:{run}");
        let command = command.replace(PROGRAM, &replay).replace("openai:m", &replay);
        roundpen(&scratch, &format!("{command} --parallel 1 --out again/{name}"));
        let replies = |calls: &[Value]| Vec::from_iter(calls.iter().map(|it| it["reply"].clone()));
        let again = roundpen(&scratch, &format!("export again/{name}")).reports();
        assert_eq!(replies(&again), replies(&without_critics(calls)));
        assert_eq!(scratch.run(&format!("diff -r {run} data/runs/format-1/{run}")).stdout, "");
    }
    assert_eq!((files_with_keys(&scratch, "again"), paid_calls(&scratch, &server)), ("".into(), 0));
}

#[test]
fn resuming_a_run_that_stored_keys_erases_them_and_repeats_no_call() {
    let (scratch, server) = (scratch(), echoing_server());
    for (name, command) in commands(&server) {
        let export =
            || without_critics(roundpen(&scratch, &format!("export keys/{name}")).reports());
        let (recorded, paid_before) = (export().len(), paid_calls(&scratch, &server));
        let resumed = roundpen(&scratch, &format!("{command} --out keys/{name}"));
        assert_eq!(resumed.status, 0, "{resumed:?}");
        assert_eq!(files_with_keys(&scratch, &format!("keys/{name}")), "");
        let paid = paid_calls(&scratch, &server) - paid_before;

        roundpen(&scratch, &format!("{command} --out unbroken/{name}"));
        let unbroken = roundpen(&scratch, &format!("export unbroken/{name}")).reports().len();
        assert!(paid > 0 && recorded > 0);
        assert_eq!((recorded + paid, export().len()), (unbroken, unbroken), "{name}");
    }
}

#[test]
fn no_result_or_error_quotes_a_key() {
    let scratch = scratch();
    let eval = "eval data/misbehaving/same_cell.py --game tic-tac-toe --envs 1 --steps 9";
    let against = format!("{eval} --opponent '{PROGRAM}+verifier=keys/first.py'");
    assert!(roundpen(&scratch, &against).stdout.contains(&format!("against {SHOWN}")));
    let report = roundpen(&scratch, &format!("{against} --json")).report();
    assert!(report["failures"][0]["replay"].as_str().unwrap().contains(SHOWN), "{report}");

    let server = Server::new(|_, sent| Response::error(400, &format!("{sent:?}")));
    let url =
        server.url().replace("//", "//me:fake-key-1@") + "/?api-key=fake-key-2&x=fake-key-0003";
    for (rest, words) in [
        ("'cmd:MY_API_KEY=fake-key-1 llm'", "begin with env"),
        ("'cmd:no-such-program --api-key fake-key-1'", "there is no program"),
        (r#"'cmd:env TOKEN="fake-key-1 llm'"#, "a quote is not closed"),
        (r#"'cmd:env TOKEN=fake-key-1 sh -c "env | grep ^TOKEN=; exit 1"'"#, "TOKEN=[hidden]"),
        ("'cmd:env TOKEN=fake-key-1 llm+verifier='", "needs a harness"),
        ("'cdm:llm --token fake-key-1'", "a player is"),
        ("cmd:env MY_API_KEY=fake-key-1 llm", "cannot read MY_API_KEY=[hidden]"),
        (r#"openai:m --model-option extra_body={"api_key": "fake-key-1"}"#, "cannot read"),
        ("openai:m --model-option '{\"pin\":\"fake-key-1\"}'", "expected KEY=VALUE"),
        ("openai:m --model-option 'extra_body={\"pin\":\"fake-key-1\"'", "a JSON object"),
        ("openai:m --base-url me:fake-key-1@localhost", "not an address"),
        (&format!("openai:m --base-url 'opnai={url}'"), "a provider is one of"),
        (&format!("openai:m --base-url '{url}' --model-option '{BODY}'"), "HTTP 400"),
    ] {
        roundpen(&scratch, &format!("{eval} --opponent {rest}")).assert_refused(words);
    }
}

#[test]
fn each_providers_key_goes_to_its_own_server_alone() {
    let scratch = scratch();
    let keys = "GEMINI_API_KEY=key-of-gemini ANTHROPIC_API_KEY=key-of-anthropic";
    let gemini_says = json!({ "candidates": [{ "content": { "parts": [{ "text": "[4]" }] } }] });
    let servers = [Response::says("[4]"), Response::json(200, gemini_says)];
    let [openai, gemini] = servers.map(|response| Server::giving([response]));
    let (first, second) = (openai.url(), gemini.url());
    let game = "--game tic-tac-toe";
    let play = format!("play {game} --player openai:m gemini:x --matches 2");
    let synth = format!(
        "synth {game} --mode policy --model openai:m --opponent gemini:x --from keys/first.py \
         --iterations 1 --episodes 2 --out run"
    );
    let run =
        |command: &str, flags: &str| scratch.run(&format!("{keys} roundpen {command} {flags}"));
    for command in [&play, &synth] {
        for flags in ["", "--dry-run"] {
            run(command, &format!("--base-url {first} {flags}"))
                .assert_refused("--base-url gemini=URL or --base-url openai=URL");
        }
        run(command, &format!("--base-url {first} --base-url gemini={second}"))
            .assert_refused("PROVIDER=URL");
        run(command, &format!("--base-url openai={first} --base-url openai={second}"))
            .assert_refused("two servers for openai");
    }
    assert!(openai.received().is_empty() && gemini.received().is_empty());

    let named = format!("--base-url openai={first} --base-url gemini={second}");
    for command in [
        &play,
        &synth,
        &format!("eval keys/first.py {game} --opponent gemini:x --episodes 2"),
        "agent --tasks keys/tasks --model openai:m",
    ] {
        let calls = || openai.received().len() + gemini.received().len();
        let (before, ran) = (calls(), run(command, &named));
        assert!(calls() > before, "{ran:?}");
    }
    for (server, own, other) in [(&openai, SECRET, "key-of-"), (&gemini, "key-of-gemini", SECRET)] {
        let requests = Vec::from_iter(server.received().iter().map(|it| format!("{it:?}")));
        assert!(requests.len() > 1);
        assert!(requests.iter().all(|it| it.contains(own) && !it.contains(other)), "{requests:?}");
    }
}

#[test]
fn a_package_index_alone_gets_the_credentials_in_its_url() {
    let files = Server::giving([Response::error(403, "No")]);
    let elsewhere = files.url();
    let index =
        Server::giving([Response::text(302, "text/html", "").header("location", &elsewhere)]);
    let host = index.url().replace("http://", "");
    for (url, words) in [
        (format!("http://me:fake-key%401@{host}/fake-key-2?token=fake-key-3"), "HTTP 403"),
        (format!("fake-key-1:x@{host}"), "malformed"),
        (format!("http://{host}/fake-key 1"), "malformed"),
        ("file:///nowhere/fake-key-1".into(), "cannot reach the package index"),
    ] {
        let variables = format!("PIP_INDEX_URL='{url}' no_proxy=127.0.0.1 ROUNDPEN_CACHE=cache");
        let ran = Scratch::new().run(&format!("{variables} roundpen setup --no-rust"));
        ran.assert_refused(words);
        assert!(!ran.stderr.contains(MARK), "{ran:?}");
    }
    let asked = &index.received()[0];
    assert_eq!(asked.path, "/fake-key-2/componentize-py/?token=fake-key-3");
    assert_eq!(asked.headers["authorization"], "Basic bWU6ZmFrZS1rZXlAMQ==");
    assert!(!files.received()[0].headers.contains_key("authorization"));
}

#[test]
fn a_setting_that_is_named_like_a_key_stays_in_replies_and_cannot_change() {
    let scratch = Scratch::with("model.sh", "cat data/checkers/right.py");
    let synth = |value: &str| {
        let model = format!("'cmd:sh model.sh --output-key {value}'");
        roundpen(
            &scratch,
            &format!("synth --game tic-tac-toe --steps 20 --model {model} --out run"),
        )
    };
    assert_eq!(synth("propose_action").status, 0);
    let play = |size: &str| {
        let model = format!("'cmd:sh model.sh --model-key {size}+verifier=run'");
        roundpen(
            &scratch,
            &format!("play --game tic-tac-toe --player {model} run --matches 1 --out m"),
        )
    };
    assert_eq!(play("small").status, 0);
    play("large").assert_refused("cannot be resumed");
}

#[test]
fn a_server_for_a_provider_that_no_model_is_of_is_refused() {
    let (scratch, server) = (scratch(), echoing_server());
    // Without a key, nothing would be sent to the provider's usual address either.
    let flags = format!("--base-url ollama={}", server.url());
    for command in [
        "play --game tic-tac-toe --player openai:m keys/first.py",
        "eval keys/first.py --game tic-tac-toe --opponent openai:m",
        "agent --tasks keys/tasks --model openai:m",
    ] {
        let ran = scratch.run(&format!("OPENAI_API_KEY= roundpen {command} {flags}"));
        ran.assert_refused("Did you mean openai=URL?");
    }
}

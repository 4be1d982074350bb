//! Azure, Vertex and the user's own headers. Addresses and headers are those of the providers' SDKs.

use roundpen_model::ModelError::Refused;
use roundpen_model::{Header, Settings};

use super::providers::plain;
use super::streams::{events, stream};
use super::{ask, assert_fails, at};
use crate::server::{Received, Response, Server};
use crate::support::*;

const CREDENTIALS: [&str; 4] = ["authorization", "api-key", "x-api-key", "x-goog-api-key"];
const UNSET: &str = "AZURE_OPENAI_API_KEY= AZURE_OPENAI_AD_TOKEN= AZURE_OPENAI_ENDPOINT= \
    GOOGLE_API_KEY= GOOGLE_OAUTH_ACCESS_TOKEN= GOOGLE_CLOUD_PROJECT= GOOGLE_CLOUD_LOCATION=";

fn any_api() -> Server {
    Server::new(|_, sent| match &sent.path {
        path if path.contains("/responses") => stream(&events("responses")),
        path if path.contains("GenerateContent") => plain("gemini"),
        path if path.contains("anthropic") || path.contains("/messages") => plain("anthropic"),
        _ => plain("openai"),
    })
}

/// `URL` stands for the server's.
fn play(server: &Server, variables: &str, players: &str) -> Ran {
    let line = format!(
        "{UNSET} {variables} roundpen play --game tic-tac-toe --matches 2 --player {players}"
    );
    Scratch::new().run(&line.replace("URL", &server.url()))
}

fn credentials(sent: &Received) -> Vec<String> {
    let given =
        CREDENTIALS.iter().filter_map(|name| Some(format!("{name}: {}", sent.headers.get(*name)?)));
    given.collect()
}

#[test]
fn azure_and_vertex_are_reached_with_a_key_or_a_token() {
    let azure = "AZURE_OPENAI_ENDPOINT=URL/ AZURE_OPENAI_API_KEY=k3y";
    let vertex = "GOOGLE_API_KEY=k3y GOOGLE_OAUTH_ACCESS_TOKEN=t0ken GOOGLE_CLOUD_PROJECT=p";
    let (bearer, gemini) =
        ("authorization: Bearer t0ken", "google/models/g:streamGenerateContent?alt=sse");
    let deployment = "/openai/deployments/d";
    for (variables, model, path, credential) in [
        (azure, "azure:d", "/openai/v1/responses".into(), "api-key: k3y"),
        (&format!("{azure} AZURE_OPENAI_AD_TOKEN=t0ken"), "azure:d", "/openai/v1/responses".into(), bearer),
        (
            azure,
            &format!("azure:d --base-url 'URL{deployment}?api-version=2024-10-21'"),
            format!("{deployment}/chat/completions?api-version=2024-10-21"),
            "api-key: k3y",
        ),
        ("GOOGLE_API_KEY=k3y", "vertex:g --base-url URL", format!("/v1beta1/publishers/{gemini}"), "x-goog-api-key: k3y"),
        (vertex, "vertex:g --base-url URL", format!("/v1beta1/projects/p/locations/global/publishers/{gemini}"), bearer),
        (
            &format!("{vertex} GOOGLE_CLOUD_LOCATION=us-east5"),
            "vertex:claude-x@1 --base-url URL",
            "/v1/projects/p/locations/us-east5/publishers/anthropic/models/claude-x@1:streamRawPredict".into(),
            bearer,
        ),
    ] {
        let server = any_api();
        let ran = play(&server, variables, &format!("random {model}"));
        assert_eq!(ran.status, 0, "{ran:?}");
        let sent = server.received().remove(0);
        assert_eq!((&sent.path, credentials(&sent)), (&path, vec![credential.into()]));
        if model.contains("claude") {
            assert!(sent.body["anthropic_version"] == "vertex-2023-10-16" && sent.body["model"].is_null());
        }
    }
}

#[test]
fn what_azure_or_vertex_lacks_is_named_before_any_call() {
    let (server, token) = (any_api(), "GOOGLE_OAUTH_ACCESS_TOKEN=t0ken");
    for (variables, model, words) in [
        ("", "azure:d", "set AZURE_OPENAI_ENDPOINT"),
        ("", "azure:d --base-url URL", "set AZURE_OPENAI_API_KEY, or AZURE_OPENAI_AD_TOKEN"),
        (token, "vertex:g --base-url URL", "set GOOGLE_CLOUD_PROJECT"),
        ("GOOGLE_API_KEY=k3y", "vertex:claude-x --base-url URL", "set GOOGLE_OAUTH_ACCESS_TOKEN"),
        (
            &format!("{token} GOOGLE_CLOUD_PROJECT=p GOOGLE_CLOUD_LOCATION=us/east"),
            "vertex:g --base-url URL",
            "GOOGLE_CLOUD_LOCATION holds characters",
        ),
    ] {
        play(&server, variables, &format!("random {model}")).assert_refused(words);
    }
    assert!(server.received().is_empty());
}

#[test]
fn a_header_is_sent_and_never_shown_and_one_with_a_credential_replaces_the_key() {
    let server = Server::new(|_, sent| Response::error(401, &format!("{:?}", sent.headers)));
    let headers = [
        "X-Team: team-of-the-month",
        "X-Team: b",
        "anthropic-version=2099",
        "Authorization: Bearer t0ken-1",
    ];
    let settings =
        Settings { headers: headers.map(|it| it.parse().unwrap()).into(), ..at(&server) };
    let error = ask("anthropic:m", &settings).unwrap_err();
    assert!(!["t0ken", "month"].iter().any(|it| error.to_string().contains(it)), "{error}");
    assert_fails(Err::<(), _>(error), Refused, "check --model-header");
    let sent = server.received().remove(0);
    assert_eq!(credentials(&sent), ["authorization: Bearer t0ken-1"]);
    assert_eq!(
        [&sent.headers["x-team"], &sent.headers["anthropic-version"]],
        ["team-of-the-month, b", "2099"]
    );
}

#[test]
fn a_header_goes_only_to_the_provider_that_it_is_for() {
    let server = any_api();
    let both = "openai:m anthropic:m --base-url openai=URL --base-url anthropic=URL --model-header";
    let run = |header: &str| play(&server, "ANTHROPIC_API_KEY=k3y", &format!("{both} '{header}'"));
    run("X-Key: s3cret").assert_refused("a bare --model-header would go to anthropic and openai");
    run("gemini=X-Key: s3cret").assert_refused("names gemini, which no model is of");
    assert!(server.received().is_empty());
    assert_eq!(run("openai=X-Key: s3cret").status, 0);
    let mut seen = Vec::from_iter(
        server.received().iter().map(|it| (it.path.clone(), it.headers.contains_key("x-key"))),
    );
    seen.sort();
    seen.dedup();
    assert_eq!(seen, [("/chat/completions".into(), true), ("/v1/messages".into(), false)]);
}

#[test]
fn a_bad_header_is_refused_without_being_quoted() {
    for (text, words) in [
        ("s3cret", "expected NAME: VALUE"),
        ("X Key: s3cret", "expected NAME: VALUE"),
        ("opnai=X-Key: s3cret", "a provider is one of"),
        ("X-Key: s3cret\r\nHost: else", "one line"),
        ("X-Key:", "one line"),
        ("Content-Length: 3", "content-length cannot be set"),
    ] {
        let why = text.parse::<Header>().err().unwrap();
        assert!(why.contains(words) && !why.contains("s3cret"), "{why}");
    }
}

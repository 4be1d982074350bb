//! Runs the manual's shell blocks, each page's in order in one scratch folder.
//!
//! The folder holds `examples`, a finished `runs/othello`, and each block of code that begins with
//! a comment naming its file. A scripted server answers for every hosted model, so this proves that
//! the commands work and nothing of what a model would achieve.

pub mod commands;
mod pages;

use std::net::TcpListener;

use commands::{assert_parses, roundpen_lines};
use pages::Page;
use roundpen_runtime::pool::spread;
use serde_json::json;

use crate::scripted::{fenced, file};
use crate::server::{Received, Response, Server};
use crate::support::*;

/// Begins a comment that says why, and names the file that covers the block instead.
const NOT_RUN: &str = "# Not run by the docs test";
const OTHER_LANGUAGES: [&str; 8] = ["python", "rust", "toml", "json", "wit", "yaml", "sql", "text"];
const FIXTURE: &str = "roundpen synth --game textarena:Othello-v0 --envs 2 --steps 200 \
    --model replay:examples/runs/othello --out runs/othello";

#[test]
fn every_shell_block_parses_and_is_run_or_says_what_covers_it() {
    for page in pages::all() {
        let name = page.path.display();
        for (language, text) in page.blocks.iter().filter(|(language, _)| language != "sh") {
            assert!(OTHER_LANGUAGES.contains(&&**language), "{name}: name the language of\n{text}");
            let has_command = text.lines().any(|line| line.starts_with("roundpen "));
            assert!(!has_command, "{name}: make this an sh block:\n{text}");
        }
        for block in page.shell_blocks() {
            roundpen_lines(block).iter().for_each(|words| assert_parses(words));
            if let Some(excuse) = block.lines().find(|line| line.contains(NOT_RUN)) {
                let mut words = excuse.split(' ').map(|word| word.trim_end_matches(['.', ',']));
                let is_check =
                    |word: &str| word.contains('/') && repository("").join(word).is_file();
                assert!(words.any(is_check), "{name}: name the check that covers\n{block}");
            }
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_and_the_readme_links_every_page() {
    let pages = pages::all();
    for page in &pages {
        for link in page.links.iter().filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.path.clone(),
                file => page.path.with_file_name(file),
            };
            let has_heading = || Page::read(target.clone()).anchors.iter().any(|it| it == anchor);
            let leads = target.exists() && (anchor.is_empty() || has_heading());
            assert!(leads, "{}: {link} leads nowhere", page.path.display());
        }
        if let Ok(name) = page.path.strip_prefix(repository("docs")) {
            let link = format!("docs/{}", name.display());
            assert!(pages[0].links.contains(&link), "the README lacks {link}");
        }
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the pages on agents need bubblewrap")]
fn the_shell_blocks_work() {
    let fixture = Scratch::new();
    assert_eq!(fixture.run(FIXTURE).status, 0);
    let models = Server::new(|_, request| answer(request));
    let pages = pages::all();
    let failures = spread(pages.iter(), 2, None, |page| run(page, &fixture, &models), |_| false);
    let failures = Vec::from_iter(failures.into_iter().flatten());
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    assert!(!models.received().is_empty());
}

/// What went wrong, if anything did.
fn run(page: &Page, fixture: &Scratch, models: &Server) -> Option<String> {
    let blocks = page.shell_blocks().filter(|block| !block.contains(NOT_RUN));
    let script = Some(String::from_iter(blocks)).filter(|script| !script.is_empty())?;
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let script = script.replace("--port 8000", "--port $PORT").replace(":8000", ":$PORT");
    let scratch = Scratch::with("page.sh", [include_str!("preamble.sh"), &script].concat());
    for (_, text) in page.blocks.iter().filter(|it| ["python", "rust"].contains(&&*it.0)) {
        let first = text.lines().next().unwrap_or_default().trim_start_matches(['#', '/', ' ']);
        if !first.contains(' ') && (first.ends_with(".py") || first.ends_with(".rs")) {
            scratch.write(first, text);
        }
    }
    // No container engine of the machine's is touched.
    for engine in ["docker", "podman"] {
        scratch.write(&format!("bin/{engine}"), "#!/bin/sh\nexit 1\n");
    }
    let makes_its_own = script.contains("--out runs/othello");
    let copy = format!("cp -R '{}' .", fixture.path("runs").display());
    let mut command = scratch.shell(&format!(
        "{} && chmod +x bin/* && PATH=\"$PWD/bin:{}\" bash page.sh",
        if makes_its_own { "true" } else { &copy },
        *PATH_WITH_BUBBLEWRAP,
    ));
    command.envs([("ROUNDPEN", ROUNDPEN), ("PORT", &port), ("MODELS", &models.url())]);
    command.envs(["GEMINI", "ANTHROPIC", "OPENROUTER"].map(|it| (format!("{it}_API_KEY"), SECRET)));
    let Ran { status, stdout, stderr } = Ran::of(&mut command);
    (status != 0).then(|| format!("{}:\n{script}\n{stdout}{stderr}", page.path.display()))
}

/// A known harness for a refiner, and for anyone else a reply that is neither a move nor a tool call.
fn answer(request: &Received) -> Response {
    let prompt = request.body.to_string();
    let game = if prompt.to_lowercase().contains("othello") { "othello" } else { "tic_tac_toe" };
    let harness = file(&format!("examples/harnesses/{game}.py"));
    let text = if prompt.contains("def propose_action") {
        fenced(&harness)
    } else if prompt.contains("def policy") {
        fenced(&format!("{harness}\n\ndef policy(board):\n    return propose_action(board)\n"))
    } else {
        "Done.".into()
    };
    if !request.path.contains("GenerateContent") {
        return Response::says(&text);
    }
    let content = json!({ "role": "model", "parts": [{ "text": text }] });
    Response::json(200, json!({ "candidates": [{ "content": content, "finishReason": "STOP" }] }))
}

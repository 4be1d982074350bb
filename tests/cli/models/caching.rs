//! Prompt caching. Providers read a cached prompt only if it is exactly how a new one starts.

use std::error::Error;
use std::iter::once;

use roundpen_model::{Arguments, Conversation, Prices, Settings, ToolCall, Tools};
use roundpen_store::Run;
use serde_json::{Value, json};

use super::streams::{events, stream};
use super::{at, open, with_tools};
use crate::server::Server;
use crate::support::*;

type Failed = Box<dyn Error>;

/// Adds a note to every turn, as the refiner does.
struct Noting;

impl Tools<Failed> for Noting {
    fn call(
        &mut self,
        call: &ToolCall,
        _: Result<Arguments<'_>, String>,
        _: &mut Conversation<'_, Failed>,
    ) -> Result<String, Failed> {
        Ok(format!("output {}", call.id))
    }

    fn before_turn(&mut self, turns: u32) -> Result<String, Failed> {
        Ok(format!("Turn {turns}"))
    }
}

/// The requests of three turns.
fn converse(spec: &str, api: &str, options: &[(&str, &str)]) -> Vec<Value> {
    let server = Server::giving([stream(&events(api))]);
    let options = options.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    let model = open(spec, &Settings { options, ..at(&server) }).unwrap();
    Conversation::new(&model, None::<&Run>).run(once(with_tools()), &mut Noting, 3).unwrap();
    server.received().into_iter().map(|it| it.body).collect()
}

/// The turns before each breakpoint and up to it, in a form that does not show breakpoints.
fn cached_prompts(body: &Value) -> Vec<Vec<Value>> {
    let mut turns = body.get("input").unwrap_or(&body["messages"]).as_array().unwrap().clone();
    let mut ends = Vec::new();
    for (at, turn) in turns.iter_mut().enumerate() {
        let field = if turn["output"].is_null() { "content" } else { "output" };
        let last = turn[field].as_array_mut().and_then(|it| it.last_mut()?.as_object_mut());
        let Some(block) = last else { continue };
        if block.remove("cache_control").or(block.remove("prompt_cache_breakpoint")).is_some() {
            ends.push(at);
        }
        if let Some(text) = block.get("text").cloned() {
            turn[field] = text;
        }
    }
    ends.into_iter().map(|end| turns[..=end].to_vec()).collect()
}

#[test]
fn each_turn_reads_what_the_last_one_cached_and_caches_all_but_its_note() {
    for (spec, api) in [
        ("anthropic:m", "anthropic"),
        ("azure:m", "responses"),
        ("openrouter:anthropic/claude-opus-5.5", "openrouter"),
    ] {
        let sent = converse(spec, api, &[]);
        let cached = Vec::from_iter(sent.iter().map(cached_prompts));
        assert_eq!(Vec::from_iter(cached.iter().map(Vec::len)), [1, 2, 2], "{api}");
        for pair in cached.windows(2) {
            assert_eq!(pair[0].last(), pair[1].first(), "{api}");
            let end = pair[1][1].last().unwrap().to_string();
            assert!(end.contains("output b") && pair[1][1].len() > pair[1][0].len(), "{api}");
        }
        assert_eq!(sent[0]["prompt_cache_key"], sent[2]["prompt_cache_key"]);
    }
}

#[test]
fn no_breakpoint_goes_to_a_server_that_needs_none_or_beside_the_users_own() {
    let own = [("extra_body", r#"{"cache_control":{"type":"ephemeral","ttl":"1h"}}"#)];
    for (spec, api, options) in [
        ("openai:claude", "chat", &[][..]),
        ("openrouter:qwen/qwen3", "openrouter", &[]),
        ("anthropic:m", "anthropic", &own),
    ] {
        assert!(cached_prompts(&converse(spec, api, options)[2]).is_empty(), "{spec}");
    }
}

#[test]
fn cached_tokens_are_counted_at_their_own_prices() {
    let server = Server::giving([stream(&events("anthropic"))]);
    // Of each call's 1000 tokens, 600 are read from the cache and 300 written. 30 are received.
    let settings = Settings { prices: Some(Prices::new(1000.0, 2000.0)), ..at(&server) };
    let reply = open("anthropic:m", &settings).unwrap().ask(&with_tools()).unwrap();
    assert_eq!(reply.usage.cost, 0.595);

    let scratch = Scratch::new();
    let play = format!(
        "ANTHROPIC_API_KEY=none roundpen play --game tic-tac-toe --player anthropic:m random \
         --matches 1 --openings never --base-url {}",
        server.url()
    );
    for (prices, each) in [("1000,2000,0", 0.535), ("1000,2000,500,1000", 0.76)] {
        let player =
            &scratch.run(&format!("{play} --prices {prices} --json")).report()["players"][0];
        let calls = player["calls"].as_u64().unwrap();
        assert!(calls > 0 && player["cached_tokens"] == json!(600 * calls), "{player}");
        assert!((player["cost"].as_f64().unwrap() / calls as f64 - each).abs() < 1e-9, "{player}");
    }
    scratch.run(&format!("{play} --prices 1,2,3,4,5")).assert_refused("two prices");
}

//! OpenAI's Responses API, and servers that refuse part of a request. The errors are in their words.

use roundpen_model::ModelError::Refused;
use roundpen_model::{Message, Request, Settings};
use serde_json::{Value, json};

use super::providers::round_trip;
use super::streams::{events, stream};
use super::{ask, assert_fails, at, hello, open, reply_to, shell_tool, with_tools};
use crate::server::{Response, Server};

const NO_TOOLS: &str = "Function tools with reasoning_effort are not supported for gpt-6-luna in \
    /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.";

fn whole() -> Value {
    events("responses").pop().unwrap()["response"].take()
}

fn refusal(status: u16, message: &str, param: &str) -> Response {
    let error = json!({ "message": message, "type": "invalid_request_error", "param": param });
    Response::json(status, json!({ "error": error }))
}

#[test]
fn output_items_go_back_as_they_came_and_nothing_is_stored_or_turns_the_cache_off() {
    let mut output = whole()["output"].as_array().unwrap().clone();
    output[2]["arguments"] = r#"{"command":"echo é"}"#.into();
    output[3]["arguments"] = r#"{"command":"pwd"}"#.into();
    let result =
        |id, text| json!({ "type": "function_call_output", "call_id": id, "output": text });
    let opening = json!({ "role": "user", "content": "Hello" });
    let input = [vec![opening], output, vec![result("a", "out 0"), result("b", "out 1")]].concat();
    let tool = json!({
        "type": "function", "name": "shell", "description": "Runs a line",
        "parameters": shell_tool().parameters, "strict": false,
    });
    for response in [stream(&events("responses")), Response::json(200, whole())] {
        let (_, sent) = round_trip("azure:m", response);
        let expected = json!({
            "model": "m", "instructions": "Be brief", "input": input, "tools": [tool],
            "stream": true, "store": false, "include": ["reasoning.encrypted_content"],
            "prompt_cache_key": sent["prompt_cache_key"].as_str().unwrap(),
        });
        assert_eq!(sent, expected);
    }
}

#[test]
fn reasoning_that_came_without_its_content_is_not_referred_to() {
    let mut response = whole();
    response["output"][0]["encrypted_content"].take();
    let (_, sent) = round_trip("azure:m", Response::json(200, response));
    assert_eq!(
        sent["input"][1],
        json!({ "type": "message", "role": "assistant", "content": "Looking" })
    );
    assert_eq!((&sent["input"][2]["call_id"], sent["input"][2].get("id")), (&json!("a"), None));
}

#[test]
fn an_incomplete_response_is_truncated_and_keeps_its_counts() {
    let mut response = whole();
    response["status"] = "incomplete".into();
    response["output"].as_array_mut().unwrap().truncate(1);
    let event = json!({ "type": "response.incomplete", "response": response });
    let reply = reply_to("azure:m", &hello(), stream(&[event]));
    assert_eq!((reply.text.as_str(), reply.truncated, reply.usage.output_tokens), ("", true, 30));
}

#[test]
fn a_server_that_sends_us_to_the_responses_api_is_asked_there_from_then_on() {
    let only = "This model is only supported in v1/responses and not in v1/chat/completions.";
    for refused in [refusal(400, NO_TOOLS, "reasoning_effort"), refusal(404, only, "model")] {
        let server = Server::new(move |_, sent| match sent.path.as_str() {
            "/v1/responses" => stream(&events("responses")),
            _ => refused.clone(),
        });
        let mut settings = Settings { base_url: Some(server.url() + "/v1"), ..at(&server) };
        let model = open("openai:gpt-6-luna", &settings).unwrap();
        for _ in 0..2 {
            assert_eq!(model.ask(&with_tools()).unwrap().tool_calls.len(), 2);
        }
        assert_eq!(server.received().len(), 3);
        // An option is never dropped to get there.
        settings.options.push(("seed".into(), "1".into()));
        assert_fails(ask("openai:gpt-6-luna", &settings), Refused, "v1/responses");
    }
}

#[test]
fn a_field_of_ours_that_a_server_refuses_is_left_out_from_then_on() {
    let mut request: Request = with_tools();
    request.messages.push(Message::User { text: "A note".into() });
    let breakpoint = "prompt_cache_breakpoint";
    for (spec, api, field, refused) in [
        (
            "azure:m",
            "responses",
            breakpoint,
            refusal(400, &format!("{breakpoint} is not supported on this model"), ""),
        ),
        (
            "azure:m",
            "responses",
            "include",
            refusal(400, "Encrypted content is not supported with this model.", "include"),
        ),
        (
            "openai:m",
            "chat",
            "stream",
            refusal(400, "Your organization must be verified to stream this model.", "stream"),
        ),
        (
            "openai:m",
            "chat",
            "stream_options",
            Response::error(422, "Extra inputs are not permitted: stream_options"),
        ),
        (
            "anthropic:m",
            "anthropic",
            "cache_control",
            Response::error(400, "cache_control: Extra inputs are not permitted"),
        ),
    ] {
        let server = Server::new(move |_, sent| {
            match sent.body.to_string().contains(&format!("\"{field}")) {
                true => refused.clone(),
                false => stream(&events(api)),
            }
        });
        let model = open(spec, &at(&server)).unwrap();
        for _ in 0..2 {
            assert_eq!(model.ask(&request).unwrap().text, "Looking", "{field}");
        }
        assert_eq!(server.received().len(), 3, "{field}");
    }
}

#[test]
fn an_error_that_only_quotes_the_request_does_not_turn_caching_off() {
    let server = Server::new(|number, sent| match number {
        0 | 1 => Response::error(400, &format!("Bad input: {}", sent.body)),
        _ => stream(&events("anthropic")),
    });
    let model = open("anthropic:m", &at(&server)).unwrap();
    assert_fails(model.ask(&with_tools()), Refused, "Bad input");
    model.ask(&with_tools()).unwrap();
    assert!(server.received()[2].body.to_string().contains("cache_control"));
}

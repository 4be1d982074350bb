"""The agent and each provider's SDK hold the same two turns with one scripted server.

Our requests must fit the SDK's types and go to its address with its credentials. The model's turn
must go back as the SDK would send it, and the tokens must be counted as the SDK reads them.
"""

import json
import re
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import anthropic
import openai
from agent_trial import Json, replies, run_trial
from google import genai
from google.oauth2.credentials import Credentials
from pydantic import TypeAdapter
from typed_dicts import misfits

STREAMS = Path(__file__).parent.parent / "tests/data/streams"
CREDENTIALS = ("authorization", "api-key", "x-api-key", "x-goog-api-key", "anthropic-version")
KEY, TOKEN = "the-key", "the-token"
OPTIONS = ["--model-option", "max_tokens=50000", "--model-option", "reasoning_effort=low"]
Counts = tuple[int, int, int]


@dataclass
class Received:
    path: str
    credentials: dict[str, str]
    body: Json


received: list[Received] = []


def events(api: str) -> list[Json]:
    return [json.loads(line) for line in (STREAMS / f"{api}.jsonl").read_text().splitlines()]


class Provider(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        credentials = {name: self.headers[name] for name in CREDENTIALS if name in self.headers}
        received.append(Received(self.path, credentials, body))
        apis = {"/responses": "responses", "/chat/": "chat", "GenerateContent": "gemini"}
        api = next((api for part, api in apis.items() if part in self.path), "anthropic")
        sent = events(api)
        if api == "gemini" and "continuationToken" in body:
            sent = sent[1:]
        elif api == "gemini":
            sent = sent[:1]
            sent[0]["candidates"][0] |= {
                "finishReason": "CONTINUATION",
                "continuationToken": "bW9y",
            }
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in sent:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def plain(value: Any) -> Any:
    """Without nulls, with arguments parsed, and in our choice of Google's two spellings."""
    if isinstance(value, list):
        return [plain(it) for it in value]
    if not isinstance(value, dict):
        return value
    return {
        re.sub(r"_(.)", lambda it: it[1].upper(), key): (
            json.loads(it) if key == "arguments" else plain(it)
        )
        for key, it in value.items()
        if it is not None
    }


def assert_same(ours: Any, theirs: Any) -> None:
    assert plain(ours) == plain(theirs), f"\nours:   {plain(ours)}\ntheirs: {plain(theirs)}"


def assert_typed(ours: list[Json], kind: Any) -> None:
    for body in ours:
        assert not misfits(body, kind), (misfits(body, kind), body)
    misspelt = json.loads(json.dumps(ours[0]).replace('"role"', '"rol"'))
    assert misfits(misspelt, kind), "the types let a misspelt field through"


def responses(client: Any, ours: list[Json]) -> Counts:
    kinds = openai.types.responses
    assert_typed(ours, kinds.response_create_params.ResponseCreateParamsStreaming)
    TypeAdapter(list[openai.types.responses.ResponseStreamEvent]).validate_python(
        events("responses")
    )
    *_, last = client.responses.create(**ours[0])
    output, usage = [it.to_dict() for it in last.response.output], last.response.usage
    assert_same(ours[1]["input"][1 : 1 + len(output)], output)
    return usage.input_tokens, usage.input_tokens_details.cached_tokens, usage.output_tokens


def chat(client: Any, ours: list[Json]) -> Counts:
    from openai.lib.streaming.chat import ChatCompletionStreamState

    state = ChatCompletionStreamState()
    for chunk in client.chat.completions.create(**ours[0]):
        state.handle_chunk(openai.types.chat.ChatCompletionChunk.model_validate(chunk.to_dict()))
    completion = state.get_final_completion()
    message, usage = completion.choices[0].message.to_dict(), completion.usage
    for call in message["tool_calls"]:
        del call["index"]
    assert_same(ours[1]["messages"][2], message)
    # It is vLLM's field, and goes back only to a server that sent it.
    del ours[1]["messages"][2]["reasoning"]
    assert_typed(ours, openai.types.chat.completion_create_params.CompletionCreateParamsStreaming)
    return usage.prompt_tokens, usage.prompt_tokens_details.cached_tokens, usage.completion_tokens


def messages(client: Any, ours: list[Json]) -> Counts:
    model = "claude-opus-5-6"
    bodies = [{"model": model} | it for it in ours]
    for body in bodies:
        body.pop("anthropic_version", None)
    assert_typed(bodies, anthropic.types.message_create_params.MessageCreateParamsStreaming)
    known = [it for it in events("anthropic") if it["type"] != "ping"]
    TypeAdapter(list[anthropic.types.RawMessageStreamEvent]).validate_python(known)
    del bodies[0]["stream"]
    with client.messages.stream(**bodies[0]) as stream:
        message = stream.get_final_message()
    with client.messages.stream(
        **bodies[0] | {"messages": [{"role": "assistant", "content": message.content}]}
    ) as stream:
        stream.until_done()
    assert_same(ours[0], received[0].body)
    assert_same(ours[1]["messages"][1], received[1].body["messages"][0])
    usage = message.usage
    sent = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens
    return sent, usage.cache_read_input_tokens, usage.output_tokens


def gemini(client: Any, ours: list[Json]) -> Counts:
    """The SDK's types refuse unknown fields, and it writes each request anew from them."""
    kinds, first = genai.types, ours[0]
    config = kinds.GenerateContentConfig(
        system_instruction=kinds.Content.model_validate(first["systemInstruction"]),
        tools=[kinds.Tool.model_validate(it) for it in first["tools"]],
        max_output_tokens=50_000,
        thinking_config=kinds.ThinkingConfig(thinking_level="LOW"),
        automatic_function_calling=kinds.AutomaticFunctionCallingConfig(disable=True),
    )

    def ask(contents: list[Any]) -> list[Any]:
        model = "gemini-3.8-flash"
        return list(
            client.models.generate_content_stream(model=model, contents=contents, config=config)
        )

    chunks = ask([kinds.Content.model_validate(it) for it in first["contents"]])
    parts = [part for chunk in chunks for part in chunk.candidates[0].content.parts]
    said = kinds.Part(text="".join(part.text or "" for part in parts))
    calls = [part for part in parts if part.function_call]
    results = [
        kinds.Part.from_function_response(name="execute", response={"output": text})
        for text in ("é\n", "/app\n")
    ]
    ask([first["contents"][0], kinds.ModelContent([said, *calls]), kinds.UserContent(results)])
    assert_same(ours, [it.body for it in received])
    usage = chunks[-1].usage_metadata
    output = usage.candidates_token_count + usage.thoughts_token_count
    return usage.prompt_token_count, usage.cached_content_token_count, output


def compare(
    model: str, url: str, keys: dict[str, str], client: Any, sdk: Callable[..., Counts]
) -> None:
    received.clear()
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--model", model, "--base-url", url, "--max-turns", "2", *OPTIONS]
        metrics = replies(run_trial(Path(folder), "Look around.", flags, keys))[0]["metrics"]
    ours = received.copy()
    received.clear()
    counts = sdk(client, [it.body for it in ours])
    assert (ours[0].path, ours[0].credentials) == (received[0].path, received[0].credentials), (
        ours[0].path,
        ours[0].credentials,
        received[0].path,
        received[0].credentials,
    )
    names = ("prompt_tokens", "cached_tokens", "completion_tokens")
    assert tuple(metrics[name] for name in names) == counts, (metrics, counts)
    print(f"ok: {model} with {next(iter(keys))} at {ours[0].path}", flush=True)


def main(url: str) -> None:
    gpt, claude, flash = "gpt-6.2-sol", "claude-opus-5-6", "gemini-3.8-flash"
    v1, dated = f"{url}/v1", "2025-04-01-preview"
    key, client = {"OPENAI_API_KEY": KEY}, openai.OpenAI(api_key=KEY, base_url=v1)
    compare(f"openai:{gpt}", f"{v1}/responses", key, client, responses)
    compare(f"openai:{gpt}", v1, key, client, chat)

    client = openai.AzureOpenAI(api_key=KEY, azure_endpoint=url, api_version=dated)
    key = {"AZURE_OPENAI_API_KEY": KEY}
    compare(f"azure:{gpt}", f"{url}/openai?api-version={dated}", key, client, responses)
    compare(
        f"azure:{gpt}", f"{url}/openai/deployments/{gpt}?api-version={dated}", key, client, chat
    )
    client = openai.OpenAI(api_key=TOKEN, base_url=f"{url}/openai/v1")
    compare(f"azure:{gpt}", url, {"AZURE_OPENAI_AD_TOKEN": TOKEN}, client, responses)

    client = anthropic.Anthropic(api_key=KEY, base_url=url)
    compare(f"anthropic:{claude}", url, {"ANTHROPIC_API_KEY": KEY}, client, messages)
    token = {"GOOGLE_OAUTH_ACCESS_TOKEN": TOKEN, "GOOGLE_CLOUD_PROJECT": "p"}
    client = anthropic.AnthropicVertex(
        access_token=TOKEN, project_id="p", region="global", base_url=v1
    )
    compare(f"vertex:{claude}", url, token, client, messages)

    here = {"base_url": url}
    client = genai.Client(
        vertexai=False, api_key=KEY, http_options=here | {"api_version": "v1beta"}
    )
    compare(f"gemini:{flash}", url, {"GEMINI_API_KEY": KEY}, client, gemini)
    client = genai.Client(vertexai=True, api_key=KEY, http_options=here)
    compare(f"vertex:{flash}", url, {"GOOGLE_API_KEY": KEY}, client, gemini)
    place = {"project": "p", "location": "global"}
    client = genai.Client(vertexai=True, credentials=Credentials(TOKEN), http_options=here, **place)
    compare(f"vertex:{flash}", url, token, client, gemini)


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        main(f"http://127.0.0.1:{server.server_port}")

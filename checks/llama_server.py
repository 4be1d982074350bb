"""Starts llama.cpp's server, and has the agent call tools through each of its APIs."""

import itertools
import json
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from agent_trial import replies, run_trial

TURNS = 3
INSTRUCTION = 'Call the tool ls with {"path": "/app"}.'


def converse(model: str, url: str, tool_choice: object) -> None:
    flags = ["--model", model, "--base-url", url, "--max-turns", str(TURNS)]
    # The model is too small to choose a tool. The template shows it calls, and this demands one.
    extra_body = json.dumps({"tool_choice": tool_choice})
    for option in ("temperature=0", "max_tokens=200", f"extra_body={extra_body}"):
        flags += ["--model-option", option]
    with tempfile.TemporaryDirectory() as folder:
        turns = replies(run_trial(Path(folder), INSTRUCTION, flags, {"ANTHROPIC_API_KEY": "none"}))
    assert len(turns) == TURNS, turns
    for turn in turns:
        assert "tool_calls" in turn, turn
        calls, results = turn["tool_calls"], turn["observation"]["results"]
        assert calls and all("unparsed" not in it["arguments"] for it in calls), turn
        assert [it["source_call_id"] for it in results] == [it["tool_call_id"] for it in calls]
    counts = [turn["metrics"] for turn in turns]
    for before, after in itertools.pairwise(counts):
        # The server saw a longer conversation, whose start it had cached.
        assert 0.8 * before["prompt_tokens"] < after["cached_tokens"] < after["prompt_tokens"], (
            counts
        )
    called = [call["function_name"] for turn in turns for call in turn["tool_calls"]]
    tokens = ", ".join(f"{it['cached_tokens']} of {it['prompt_tokens']}" for it in counts)
    print(f"ok: {model} at {url} called {', '.join(called)}; cached {tokens} tokens", flush=True)


def is_ready(url: str) -> bool:
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}/health").close()
    except OSError:
        return False
    return True


def main(work: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, template = f"http://127.0.0.1:{port}", Path(__file__).with_suffix(".jinja")
    command: list[str | Path] = [work / "env/bin/llama-server", "--model", work / "model.gguf"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--parallel", "1", "--threads", "2"]
    command += ["--offline", "--jinja", "--chat-template-file", template]
    log = work / "server.log"
    with log.open("w") as output, subprocess.Popen(command, stderr=output) as server:
        try:
            while not is_ready(url):
                assert server.poll() is None, log.read_text()
                time.sleep(0.5)
            converse("openai:small", f"{url}/v1", "required")
            converse("openai:small", f"{url}/v1/responses", "required")
            converse("anthropic:small", url, {"type": "any"})
        finally:
            server.terminate()


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Where keys go. The servers are scripted, and listen on the loopback interface."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from samples import GAME, GOOD

import roundpen

KEY = "fake-key-for-a-test-0001"
PLAYERS = ["openai:m", "openrouter:m"]


@contextmanager
def server() -> Iterator[tuple[str, set[str]]]:
    """The URL of a model that always plays the centre, and the keys that it has been sent."""
    keys: set[str] = set()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            keys.add(self.headers["Authorization"])
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": "[4]"}}]}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listener.server_port}", keys
        finally:
            listener.shutdown()


def test_each_providers_key_goes_to_its_own_server_alone(
    monkeypatch: pytest.MonkeyPatch, tmp_path: Path
) -> None:
    monkeypatch.setenv("OPENAI_API_KEY", "key-of-openai")
    monkeypatch.setenv("OPENROUTER_API_KEY", "key-of-openrouter")
    with server() as (first, first_keys), server() as (second, second_keys):
        with pytest.raises(roundpen.HostError, match="--base-url openai=URL"):
            roundpen.play(GAME, PLAYERS, base_url=first)
        with pytest.raises(roundpen.HostError, match="--base-url openai=URL"):
            roundpen.synthesize(
                GAME, PLAYERS[0], tmp_path, mode="policy", opponent=PLAYERS[1], base_url=first
            )
        assert not first_keys
        roundpen.play(GAME, PLAYERS, matches=2, base_url={"openai": first, "openrouter": second})
    assert (first_keys, second_keys) == ({"Bearer key-of-openai"}, {"Bearer key-of-openrouter"})


def test_a_key_in_a_programs_arguments_reaches_no_result_run_or_error(tmp_path: Path) -> None:
    model = f"cmd:env MY_API_KEY={KEY} echo [4]"
    result = roundpen.play(GAME, [model, GOOD], matches=1, out=tmp_path)
    assert result.players[0].player == "cmd:env MY_API_KEY=[hidden] echo [4]"
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.iterdir())
    with pytest.raises(ValueError, match="needs a harness") as refused:
        roundpen.play(GAME, [f"{model}+verifier=", GOOD])
    assert KEY not in str(refused.value)

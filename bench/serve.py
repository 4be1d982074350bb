"""Requests a second over loopback, for one tic-tac-toe move."""

import argparse
import contextlib
import json
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator

HARNESSES = "examples/harnesses"
BOARD = "Current Board:\n\n O | 1 | 2 \n---+---+---\n 3 | X | 5 \n---+---+---\n 6 | 7 | O \n"
LEGAL = {f"[{cell}]" for cell in (1, 2, 3, 5, 6, 7)}
BODY = json.dumps({"board": BOARD, "seed": 7})
SCRIPT = f"""
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
wrk.body = [==[{BODY}]==]
"""
PEER = "FastAPI, Python policy, no sandbox"


def on(cores: list[int], command: list[str]) -> list[str]:
    return ["taskset", "--cpu-list", ",".join(map(str, cores)), *command]


def commands(roundpen: str, workers: int) -> dict[str, list[str]]:
    uvicorn = [sys.executable, "-B", "-m", "uvicorn", "serve_fastapi:app", "--app-dir", "bench"]
    tuning = ["--loop", "uvloop", "--http", "httptools", "--workers", str(workers)]
    quiet = ["--no-access-log", "--no-proxy-headers", "--no-server-header", "--log-level", "error"]
    servers = {PEER: uvicorn + tuning + quiet}
    for language, extension in [("Rust", "rs"), ("Python", "py")]:
        harness = f"{HARNESSES}/tic_tac_toe.{extension}"
        servers[f"Roundpen, {language} policy"] = [roundpen, "serve", harness]
    return servers


@contextlib.contextmanager
def serving(command: list[str]) -> Iterator[str]:
    """The route's URL, once it has answered with a legal move."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}/v1/policy"
    request = urllib.request.Request(url, BODY.encode(), {"Content-Type": "application/json"})
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    environment = os.environ | {"PYTHONPATH": HARNESSES, "PYTHONDONTWRITEBYTECODE": "1"}
    command = [*command, "--port", str(port)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                try:
                    action = json.load(direct.open(request))["action"]
                except urllib.error.HTTPError:
                    raise
                except urllib.error.URLError:
                    time.sleep(0.1)
                    continue
                if action not in LEGAL:
                    sys.exit(f"{command} played {action!r}")
                yield url
                return
            sys.exit(f"{command} ended before it answered")
        finally:
            server.terminate()


def rate(wrk: list[str], url: str, seconds: int) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(SCRIPT)
        script.flush()
        flags = [f"-d{seconds}s", "-s", script.name]
        report = subprocess.check_output([*wrk, *flags, "--timeout", "30s", url], text=True)
    found = re.search(r"Requests/sec:\s*([\d.]+)", report)
    if found is None or "Non-2xx" in report or "Socket errors" in report:
        sys.exit(f"some requests failed:\n{report}")
    return float(found[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--roundpen", required=True)
    parser.add_argument("--wrk", required=True)
    parser.add_argument("--connections", type=int, default=64)
    parser.add_argument("--seconds", type=int, default=5)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--share-cores", action="store_true", help="run wrk on the servers' cores")
    args = parser.parse_args()

    cores = sorted(os.sched_getaffinity(0))
    half = len(cores) // 2
    ours, theirs = (cores, cores) if args.share_cores or not half else (cores[:half], cores[half:])
    wrk = on(theirs, [args.wrk, f"-t{max(1, half)}", f"-c{args.connections}"])
    servers = commands(args.roundpen, len(ours))
    print(f"Servers on cores {ours}, wrk on {theirs}, {args.connections} connections.\n")
    rates: dict[str, list[float]] = {name: [] for name in servers}
    # In turns, so that a change in the machine's load falls on all alike.
    for _ in range(args.repeats):
        for name, command in servers.items():
            with serving(on(ours, command)) as url:
                rate(wrk, url, 2)  # Until every worker is up and warm.
                rates[name].append(rate(wrk, url, args.seconds))

    print("| Server | Requests a second, median (least to most) | Against FastAPI |\n|---|---|---|")
    for name, found in rates.items():
        median = statistics.median(found)
        ratio = median / statistics.median(rates[PEER])
        print(f"| {name} | {median:,.0f} ({min(found):,.0f} to {max(found):,.0f}) | {ratio:.2f} |")


if __name__ == "__main__":
    main()

"""Watches one long `roundpen eval`, and one long search with tool calls. Started by checks/soak.

The process is measured after each verdict, while it works on the next. So a gauge's floor over a
stretch of verdicts is what the process keeps between candidates, and a leak is a floor that rises.
Linux only, since it reads /proc.
"""

import argparse
import json
import os
import queue
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from soak_candidates import CLEAN, Sample, components, draw, sources

FLAGS = "--game tic-tac-toe --envs 2 --steps 6 --probes 8 --fuel 4e8 --memory 160MiB --json"
REFINER = "soak_refiner.py"
CANDIDATES_TO_ITERATIONS = 50
# Longer than any one candidate may take, even on a busy machine.
HANG_SECONDS = 300
# How far each floor may rise from the second fifth of the candidates to the last. Over 10,000
# candidates, leaking 6 KiB with each fails, and so does one thread or file with every Rust source.
ALLOWED = {"memory, MiB": 32, "threads": 1, "descriptors": 2, "mappings": 40, "temporary files": 0}
# The most that the process may ever hold: two rollouts of two seats at their limit, and itself.
PEAK_MIB = 1024
# A script of the `python` tool may take 1 GiB.
PEAK_WITH_TOOLS_MIB = 1536

Gauges = dict[str, int]


def measure(pid: int) -> Gauges:
    process = Path(f"/proc/{pid}")
    status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    return {
        # Mapped files are left out: their pages come in as they are first used, and can be dropped.
        "memory, MiB": sum(int(status[it].split()[0]) for it in ("RssAnon", "RssShmem")) >> 10,
        "peak": int(status["VmHWM"].split()[0]) >> 10,
        "threads": int(status["Threads"]),
        "descriptors": len(os.listdir(process / "fd")),
        "mappings": (process / "maps").read_bytes().count(b"\n"),
        "temporary files": len(leftovers()),
    }


def leftovers() -> list[Path]:
    folders = [Path(os.environ["TMPDIR"]), Path(os.environ["ROUNDPEN_CACHE"]) / "scratch"]
    return [path for folder in folders if folder.is_dir() for path in folder.iterdir()]


def reports(process: subprocess.Popen[bytes]) -> Iterator[dict[str, Any]]:
    lines: queue.Queue[bytes | None] = queue.Queue()

    def read() -> None:
        for line in process.stdout or []:
            lines.put(line)
        lines.put(None)

    threading.Thread(target=read, daemon=True).start()
    try:
        while line := lines.get(timeout=HANG_SECONDS):
            yield json.loads(line)
    except queue.Empty:
        process.kill()
        sys.exit(f"FAILED: no verdict came for {HANG_SECONDS} s")


def verdicts(report: dict[str, Any]) -> set[str]:
    failures = report["failures"]
    if not failures:
        return {CLEAN if report["legal_steps"] == report["steps"] > 0 else "nothing played"}
    return {it["kind"] if it["blame"] == "harness" else "the game's fault" for it in failures}


def is_right(sample: Sample, report: dict[str, Any]) -> bool:
    found = verdicts(report)
    # A checker that accepts everything is caught as well.
    kinds = found if sample.verdicts == {CLEAN} else found - {"false-accept"}
    return bool(kinds) and kinds <= sample.verdicts


def soak(roundpen: str, drawn: list[Sample], folder: Path) -> Iterator[str]:
    """Prints what it measured, and yields what is wrong."""
    before = leftovers()
    names = [f"{number}{sample.suffix}" for number, sample in enumerate(drawn)]
    for name, sample in zip(names, drawn, strict=True):
        (folder / name).write_bytes(sample.distinct(f"{folder.name}-{name}"))

    began, samples, kinds = time.monotonic(), [], Counter[str]()
    command = [roundpen, "eval", *names, *FLAGS.split()]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        for sample, name, report in zip(drawn, names, reports(process), strict=False):
            kinds[sample.suffix] += 1
            if report["harness"] != name or not is_right(sample, report):
                yield f"{sample.name} as {name}: {json.dumps(report)[:600]}"
            try:
                samples.append(measure(process.pid))
            except (OSError, KeyError):
                continue  # It has ended. Its status and the count of verdicts say how.
    mix = ", ".join(f"{count:,} {suffix}" for suffix, count in kinds.most_common())
    print(f"{kinds.total():,} verdicts in {time.monotonic() - began:.0f} s: {mix}")
    if process.returncode != 1 or kinds.total() != len(drawn):
        yield f"the process ended with status {process.returncode} after {kinds.total()} verdicts"
        return
    yield from (f"{path} was left behind" for path in leftovers() if path not in before)
    yield from growth(samples, PEAK_MIB)


def soak_tools(roundpen: str, iterations: int, folder: Path) -> Iterator[str]:
    """The same for a search, whose model takes the measurements."""
    model = shlex.join([sys.executable, "-B", str(Path(__file__).resolve().parent / REFINER)])
    command = [roundpen, "synth", *FLAGS.split(), f"--model=cmd:{model}", "--out=run"]
    command += [f"--iterations={iterations}", "--patience=0"]
    began, before = time.monotonic(), leftovers()
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if ran.returncode != 1 or json.loads(ran.stdout)["iterations"] != iterations:
        yield f"the search ended with status {ran.returncode}: {ran.stderr[-600:]}"
        return
    turns = [json.loads(line) for line in (folder / "turns.jsonl").read_text().splitlines()]
    calls = sum(turn["results"] for turn in turns)
    print(f"{calls:,} tool calls in {time.monotonic() - began:.0f} s")
    if len(turns) != 2 * iterations:
        yield f"the model had {len(turns)} turns in {iterations} iterations"
    yield from (problem for turn in turns for problem in turn["wrong"])
    yield from (f"{path} was left behind" for path in leftovers() if path not in before)
    yield from growth([turn["gauges"] for turn in turns], PEAK_WITH_TOOLS_MIB)


def growth(samples: list[Gauges], most_mib: int) -> Iterator[str]:
    # The last few may show a process that is already letting go.
    fifth = (len(samples) - 5) // 5
    stretches = [samples[part * fifth : (part + 1) * fifth] for part in range(5)]
    print(f"{'floor in each fifth':<20}{'':>35}{'may rise by':>14}")
    for gauge, allowed in ALLOWED.items():
        floors = [min(sample[gauge] for sample in stretch) for stretch in stretches]
        print(f"{gauge:<20}{''.join(f'{floor:>7}' for floor in floors)}{allowed:>14}")
        if floors[4] - floors[1] > allowed:
            yield f"the floor of {gauge} rose from {floors[1]} to {floors[4]}"
    peak = max(sample["peak"] for sample in samples)
    print(f"peak memory: {peak} MiB")
    if peak > most_mib:
        yield f"the process held more than {most_mib} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--roundpen", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True, help="set up here, and then copied")
    parser.add_argument("--count", type=int, default=10_000, help="candidates, at least 1000")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.count < 1000:
        parser.error("fewer than 1000 candidates show no floor")
    roundpen, cache = str(args.roundpen.resolve()), args.cache.resolve()
    os.environ["ROUNDPEN_CACHE"] = str(cache)
    subprocess.run([roundpen, "setup"], check=True, stdout=subprocess.DEVNULL)

    with tempfile.TemporaryDirectory(prefix="soak-", dir=cache.parent) as name:
        folder = Path(name)
        # A copy made of links, so that hundreds of new entries do not stay in the real one.
        shutil.copytree(cache, folder / "cache", copy_function=os.link)
        (folder / "tmp").mkdir()
        os.environ.update(ROUNDPEN_CACHE=f"{folder}/cache", TMPDIR=f"{folder}/tmp")
        samples = sources()
        samples += components(samples, roundpen, folder)
        problems = list(soak(roundpen, draw(samples, args.count, args.seed), folder))
        problems += soak_tools(roundpen, args.count // CANDIDATES_TO_ITERATIONS, folder)
    if problems:
        sys.exit("\n".join([f"FAILED, {len(problems)} in all:", *problems[:20]]))
    print("Every verdict was right, and nothing leaked.")


if __name__ == "__main__":
    main()

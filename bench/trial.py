"""Times a trial of ten commands beside Harbor's runner, on one Podman. Started by bench/trial.

Roundpen's time is that of the whole command, with a scripted model that is a new process on each
turn. Harbor's is the time that it records for the trial, which leaves out its own start-up.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from datetime import datetime
from pathlib import Path

TASK = "bench/ten-commands"


def ours(roundpen: str) -> float:
    model = f"cmd:bench/scripted-model {TASK}/calls.jsonl"
    with tempfile.TemporaryDirectory() as folder:
        command = [roundpen, "agent", "--tasks", TASK, "--model", model, "--engine", "podman"]
        began = time.perf_counter()
        printed = subprocess.check_output([*command, "--out", f"{folder}/run", "--json"])
        seconds = time.perf_counter() - began
    assert json.loads(printed)["pass_rate"] == 1, printed
    return seconds


def theirs() -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = ["harbor", "run", "-p", TASK, "-a", "harbor_agent:Scripted", "-e", "podman"]
        command += ["--no-delete", "--quiet", "--yes", "--jobs-dir", folder]
        subprocess.check_output(command, env={**os.environ, "PYTHONPATH": "bench"})
        [file] = Path(folder).glob("*/*/result.json")
        result = json.loads(file.read_text())
    assert (result["verifier_result"] or {}).get("rewards") == {"reward": 1}, result
    began, ended = (datetime.fromisoformat(result[key]) for key in ["started_at", "finished_at"])
    return (ended - began).total_seconds()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--roundpen", required=True)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()

    # They take turns, so that a drifting machine treats both alike. The first pair warms up.
    pairs = [(ours(args.roundpen), theirs()) for _ in range(args.repeats + 1)][1:]
    medians = []
    for name, times in zip(["Roundpen", "Harbor"], zip(*pairs, strict=True), strict=True):
        medians.append(statistics.median(times))
        print(f"{name:9} {medians[-1]:6.2f} s  ({min(times):.2f} to {max(times):.2f})")
    print(f"Roundpen's trial costs {medians[0] / medians[1]:.3f} of Harbor's.")


if __name__ == "__main__":
    main()

"""One trial of the terminal agent against a server on this machine."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def run_trial(folder: Path, instruction: str, flags: list[str], keys: dict[str, str]) -> Json:
    """Returns the trajectory. The command gets these keys, and none from the environment."""
    files = {
        "instruction.md": instruction,
        "task.toml": "[environment]\nallow_internet = false\n",
        "environment/Dockerfile": "FROM debian\nWORKDIR /app\n",
        "tests/test.sh": "echo 1 > /logs/verifier/reward.txt\n",
    }
    for name, text in files.items():
        path = folder / "tasks/task" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    kept = ("PATH", "HOME", "XDG_CACHE_HOME", "ROUNDPEN_CACHE")
    environment = {name: os.environ[name] for name in kept if name in os.environ} | keys
    command = [os.environ["ROUNDPEN"], "agent", "--tasks", "tasks", "--engine", "bubblewrap"]
    command += ["--out", "run", "--retries", "0", *flags]
    ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    trajectory: Json = json.loads((folder / "run/trajectories/task/1.json").read_text())
    return trajectory


def replies(trajectory: Json) -> list[Json]:
    return [step for step in trajectory["steps"] if step["source"] == "agent"]

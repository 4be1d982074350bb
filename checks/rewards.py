"""Runs the same tasks under Roundpen and Harbor, on the same Podman. Started by checks/rewards."""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

EXAMPLES = Path("examples/verifier-tasks")
Outcome = tuple[dict[str, float], dict[str, bytes]]
"""A trial's rewards, and the files among its artifacts."""


def copy_with_named_images(folder: Path) -> Path:
    """Builds each image that a verifier names. The copy lacks its sources, so it has to be used."""
    tasks = shutil.copytree(EXAMPLES, folder / "tasks")
    for task in tasks.iterdir():
        verifier = tomllib.loads((task / "task.toml").read_text())["verifier"]
        if image := verifier.get("environment", {}).get("docker_image"):
            subprocess.check_output(["podman", "build", "--tag", image, task / "tests"])
            (task / "tests/Dockerfile").unlink()
            (task / "tests/test.sh").unlink()
    return tasks


def artifacts(folder: Path) -> dict[str, bytes]:
    files = [it for it in folder.rglob("*") if it.is_file() and it.name != "manifest.json"]
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


def under_roundpen(tasks: Path, solver: str, out: Path) -> dict[str, Outcome]:
    flags = [f"--tasks={tasks}", f"--{solver}", f"--out={out}", "--engine=podman", "--json"]
    report = json.loads(subprocess.check_output([*sys.argv[1:], "agent", *flags]))
    trials = {task["task"]: task["results"][0] for task in report["tasks"]}
    return {
        name: (trial["rewards"], artifacts(out / "artifacts" / trial["key"]))
        for name, trial in trials.items()
    }


def under_harbor(tasks: Path, solver: str, out: Path) -> dict[str, Outcome]:
    flags = ["-e", "podman", "--no-delete", "--quiet", "--yes", "--jobs-dir", str(out)]
    subprocess.check_output(["harbor", "run", "-p", str(tasks), "-a", solver, *flags])
    outcomes = {}
    for file in out.glob("*/*/result.json"):
        result = json.loads(file.read_text())
        assert not result["exception_info"], result["exception_info"]
        rewards = result["verifier_result"]["rewards"]
        outcomes[result["task_name"]] = rewards, artifacts(file.parent / "artifacts")
    return outcomes


with tempfile.TemporaryDirectory() as scratch:
    tasks = copy_with_named_images(Path(scratch))
    for solver in ["oracle", "nop"]:
        ours = under_roundpen(tasks, solver, Path(scratch, "roundpen", solver))
        theirs = under_harbor(tasks, solver, Path(scratch, "harbor", solver))
        assert ours == theirs and len(ours) == len(list(EXAMPLES.iterdir())), (ours, theirs)
        for name, (rewards, files) in ours.items():
            assert (rewards["reward"] == 1) == (solver == "oracle"), (name, rewards)
            print(f"same: {solver:6} {name:15} {len(files)} files, {rewards}", flush=True)

"""Checks `roundpen agent` under Podman, and beside Harbor. Started by checks/containers."""

import json
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harbor.models.task.task import Task
from harbor.models.trajectories import Trajectory
from running import run_check

EXAMPLES = Path("examples/tasks")
TASKS = sorted(path for path in EXAMPLES.iterdir() if path.is_dir())
# All our long sleeps, those of the tests included, begin with these digits.
SLEEP = "sleep 98765"
HANG = {"command": f"(setsid {SLEEP}1 &); {SLEEP}2"}


def podman(*arguments: str) -> str:
    return subprocess.check_output(["podman", *arguments], text=True).strip()


def containers() -> list[str]:
    """With `--external`, those of builds too."""
    return sorted(podman("ps", "--all", "--external", "--format={{.Names}}").split())


def sleepers() -> int:
    lines = subprocess.check_output(["ps", "-e", "-o", "args="], text=True).splitlines()
    return sum(line.startswith(SLEEP) for line in lines)


def assert_nothing_left() -> None:
    assert not containers() and not sleepers(), f"left: {containers()}, {sleepers()} processes"


def are_gone() -> bool:
    try:
        return not containers()
    except subprocess.CalledProcessError:  # Podman cannot list a container that is being removed.
        return False


def wait_for(what: str, condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


def agent(tasks: Path, *flags: str) -> list[str]:
    return [sys.argv[1], "agent", "--engine=podman", "--json", f"--tasks={tasks}", *flags]


def report(command: list[str]) -> Any:
    return json.loads(subprocess.check_output(command))


def scripted(folder: Path, *calls: object) -> str:
    file = folder / "calls.jsonl"
    file.write_text("".join(json.dumps(call) + "\n" for call in calls))
    return f"--model=cmd:bench/scripted-model {shlex.quote(str(file))}"


def hanging_run(folder: Path) -> subprocess.Popen[bytes]:
    """Two trials, once both are in the middle of a command."""
    command = agent(TASKS[0], scripted(folder, HANG), "--repeats=2")
    run = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    wait_for("the commands to start", lambda: sleepers() == 4)
    return run


def the_tests_left_nothing(_: Path) -> None:
    assert_nothing_left()


def each_solution_passes_and_doing_nothing_fails(_: Path) -> None:
    for flag, rate in [("--oracle", 1), ("--nop", 0)]:
        found = report(agent(EXAMPLES, flag))
        assert (found["pass_rate"], found["trials"]) == (rate, len(TASKS)), found
    assert_nothing_left()


def a_timeout_leaves_nothing(folder: Path) -> None:
    found = report(agent(TASKS[0], scripted(folder, HANG), "--agent-timeout=2s"))
    assert found["tasks"][0]["results"][0]["end"]["kind"] == "time", found
    assert_nothing_left()


def ctrl_c_leaves_nothing(folder: Path) -> None:
    run = hanging_run(folder)
    run.send_signal(signal.SIGINT)
    assert run.wait() != 0
    assert_nothing_left()


def after_kill_9_containers_remove_themselves(folder: Path) -> None:
    run = hanging_run(folder)
    run.kill()
    run.wait()
    wait_for("the containers to go", are_gone)
    assert_nothing_left()


def the_next_run_clears_what_kill_9_left_and_nothing_else(folder: Path) -> None:
    run = hanging_run(folder)
    podman("create", "--name=roundpen-2147483646-not-ours", "debian:bookworm-slim", "true")
    before = containers()
    report(agent(TASKS[0], "--nop"))
    assert containers() == before and len(before) == 3, "a live run's containers were touched"

    # Paused, they cannot notice that their channel has closed.
    podman("pause", *podman("ps", "--quiet").split())
    run.kill()
    run.wait()
    assert containers() == before
    report(agent(TASKS[0], "--nop"))
    assert containers() == ["roundpen-2147483646-not-ours"], containers()
    podman("rm", *containers())
    assert_nothing_left()


def ctrl_c_during_a_build_leaves_nothing(folder: Path) -> None:
    subprocess.check_call(["cp", "-r", TASKS[0], folder / "task"])
    (folder / "task/task.toml").write_text("")
    (folder / "task/environment/Dockerfile").write_text(f"FROM debian:bookworm-slim\nRUN {SLEEP}3")
    run = subprocess.Popen(agent(folder / "task", "--nop"))
    wait_for("the build to start", lambda: sleepers() == 1)
    run.send_signal(signal.SIGINT)
    run.wait()
    assert_nothing_left()


def harbor_loads_each_task(_: Path) -> None:
    for path in TASKS:
        assert Task.is_valid_dir(path) and Task(path).instruction, path


def harbor_accepts_our_trajectories(folder: Path) -> None:
    calls = [{"command": "ls; printf '\\0\\377'"}, {"command": "false"}, {"no": "command"}]
    for index, flag in enumerate([scripted(folder, *calls), "--oracle", "--nop"]):
        report(agent(TASKS[0], flag, f"--out={folder}/{index}"))
        [file] = (folder / str(index) / "trajectories").rglob("*.json")
        steps = Trajectory.model_validate_json(file.read_text()).steps
        made = sum(len(step.tool_calls or []) for step in steps)
        assert made == (len(calls) if index == 0 else 0), file.read_text()


for check in [
    the_tests_left_nothing,
    each_solution_passes_and_doing_nothing_fails,
    a_timeout_leaves_nothing,
    ctrl_c_leaves_nothing,
    after_kill_9_containers_remove_themselves,
    the_next_run_clears_what_kill_9_left_and_nothing_else,
    ctrl_c_during_a_build_leaves_nothing,
    harbor_loads_each_task,
    harbor_accepts_our_trajectories,
]:
    run_check(check)

#!/usr/bin/env python3
"""Runs synth, play, agent and evolve with scripted models at one size and at ten times that.

    checks/growth.py target/release/roundpen [CASE...]

It counts the CPU time of Roundpen's own process, so that neither the scripts nor other work on
the machine weigh in, and fails if that or the run's size grows much faster than the job.
It needs Linux and bubblewrap.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HARNESS = ROOT / "examples/harnesses/tic_tac_toe.py"
# Of ten times the job. The rest is room for noise.
MOST_GROWTH = 16
# The kernel counts in hundredths of a second.
LEAST_SECONDS = 0.05

# Every candidate is new, and wrong.
WRITER = f"""cat '{ROOT}/tests/data/checkers/accepts_everything.py'; echo "# $ROUNDPEN_CALL_KEY" """
# It fails each task after TURNS commands. Its labels and edits are always new.
AGENT = r"""case $ROUNDPEN_CALL_PURPOSE in
label) echo "{\"cause\": \"none\", \"mechanism\": \"m$$\"}" ;;
proposal) printf '```python\ndef build_system_prompt():\n    return "%s"\n```' $ROUNDPEN_CALL_KEY ;;
*) if [ "${ROUNDPEN_CALL_KEY##*#}" -gt TURNS ]; then echo Done.; else
    echo '<tool_call>{"name": "execute", "arguments": {"command": "seq 1000"}}</tool_call>'; fi ;;
esac"""


@dataclass
class Cost:
    seconds: float
    peak_mib: float
    run_mib: float


def model(script: str) -> str:
    Path("model.sh").write_text(script)
    return "cmd:sh model.sh"


def trials(tasks: int, turns: int) -> list[str]:
    for number in range(tasks):
        task = Path(f"tasks/t{number}")
        (task / "tests").mkdir(parents=True)
        (task / "task.toml").touch()
        (task / "instruction.md").write_text(f"Task {number}.")
        (task / "tests/test.sh").write_text("echo 0 >/logs/verifier/reward.txt")
    scripted = model(AGENT.replace("TURNS", str(turns)))
    return ["--tasks=tasks", "--engine=bubblewrap", "--max-turns=9999", f"--model={scripted}"]


def synth(iterations: int) -> list[str]:
    search = ["synth", "--game=tic-tac-toe", "--patience=0", "--envs=2", "--steps=20"]
    return [*search, f"--iterations={iterations}", f"--model={model(WRITER)}"]


def play(matches: int, first: object) -> list[str]:
    players = [f"--player={first}", f"--player={HARNESS}"]
    return ["play", "--game=tic-tac-toe", f"--matches={matches}", *players]


def evolve(tasks: int, rounds: int) -> list[str]:
    return ["evolve", *trials(tasks, 0), f"--rounds={rounds}", "--proposals=1", "--repeats=1"]


CASES: dict[str, tuple[int, Callable[[int], list[str]]]] = {
    "iterations": (50, synth),
    "matches": (2000, lambda n: play(n, HARNESS)),
    "model-matches": (40, lambda n: play(n, f"{model('echo 4')}+filter={HARNESS}")),
    "agent-tasks": (64, lambda n: ["agent", *trials(n, 1)]),
    # A turn costs as much as its request, so both sizes have to reach the limit on that.
    "turns": (100, lambda n: ["agent", *trials(1, n), "--context=4000"]),
    "evolve-tasks": (16, lambda n: evolve(n, 1)),
    "rounds": (3, lambda n: evolve(6, n)),
}


def cost(roundpen: Path, arguments: list[str]) -> Cost:
    with open("report", "w") as report, open("notes", "w") as notes:
        command = [str(roundpen), *arguments, "--out=run", "--json"]
        child = subprocess.Popen(command, stdout=report, stderr=notes)
    # Once it is reaped, its own time cannot be told from its children's.
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    stat = Path(f"/proc/{child.pid}/stat").read_text().rpartition(")")[2].split()
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        raise RuntimeError(Path("notes").read_text())
    json.loads(Path("report").read_text())
    stored = sum(file.stat().st_size for file in Path("run").rglob("*") if file.is_file())
    seconds = (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")
    return Cost(seconds, usage.ru_maxrss / 2**10, stored / 2**20)


def first_and_resumed(roundpen: Path, case: str, size: int) -> list[Cost]:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        arguments = CASES[case][1](size)
        return [cost(roundpen, arguments) for _ in range(2)]


def main() -> None:
    roundpen, too_fast = Path(sys.argv[1]).resolve(), []
    print("| Case | Size | CPU seconds | Peak MiB | Run MiB |\n|---|---|---|---|---|")
    for case in sys.argv[2:] or CASES:
        size = CASES[case][0]
        # The first run fills the cache.
        _, small, large = (first_and_resumed(roundpen, case, n) for n in (4, size, 10 * size))
        for name, one, ten in zip((case, f"{case}, resumed"), small, large, strict=True):
            print(
                f"| {name} | {size} → {10 * size} | {one.seconds:.2f} → {ten.seconds:.2f} "
                f"| {one.peak_mib:.0f} → {ten.peak_mib:.0f} "
                f"| {one.run_mib:.1f} → {ten.run_mib:.1f} |",
                flush=True,
            )
            growth = max(ten.seconds / max(one.seconds, LEAST_SECONDS), ten.run_mib / one.run_mib)
            if growth > MOST_GROWTH:
                too_fast.append(name)
    if too_fast:
        sys.exit(f"These grow faster than their job: {'; '.join(too_fast)}")


if __name__ == "__main__":
    main()

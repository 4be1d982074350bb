"""Makes one run of each kind for browser.py, with scripted models whose words hold markup."""

import json
import shlex
import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
MARKUP = "</script><img src=x onerror=alert(1)>\u200f"
MODEL = "--model 'cmd:sh data/markup/model.sh'"
GAME = "--game data/markup/game.py"
SHORT = "--envs 2 --steps 20 --probes 0"
HARNESS = "data/markup/harness.py"
EVOLVE = (
    "evolve --tasks tasks --held-out guard --model 'cmd:sh data/evolve/scripted.sh'"
    " --rounds 2 --proposals 3 --repeats 1 --confirmations 0"
)
COMMANDS = {
    "search": f"synth {GAME} {MODEL} {SHORT}",
    "sweep": f"synth {GAME} --game tic-tac-toe --game othello {MODEL} {SHORT} --iterations 4",
    "matches": f"play {GAME} --player 'cmd:sh data/markup/model.sh+verifier={HARNESS}'"
    f" --player {HARNESS} --matches 30",
    "tournament": f"play {GAME} --game tic-tac-toe --player {HARNESS}"
    " --player data/checkers/right.py --matches 4",
    "agent": f"agent --tasks tasks {MODEL} --repeats 2",
    "evolve": EVOLVE,
    "stopped": f"{EVOLVE} --max-calls 14",
    "loser": "synth --game tic-tac-toe --mode policy --opponent mcts:100 --episodes 10"
    " --model 'cmd:cat data/checkers/right.py' --iterations 1",
    "failed": f"synth {GAME} --game tic-tac-toe --model 'cmd:cat crashes.py' {SHORT}"
    " --iterations 1",
    "crashed": f"play {GAME} --game tic-tac-toe --player crashes.py --player crashes.py"
    " --matches 2",
    "illegal": "play --game tic-tac-toe --player 'cmd:sh rambles.sh' --player 'cmd:sh rambles.sh'"
    " --matches 2",
    "confirmed": "evolve --tasks tasks --held-out guard --model 'cmd:sh data/evolve/scripted.sh'"
    " --rounds 1 --proposals 2 --repeats 1 --confirmations 4",
}
CRASHES = f"""def propose_action(board):
    raise KeyError("the attempt's own {MARKUP}")


def is_legal_action(board, action):
    return True
"""
# Its reply is longer than a screen, and it always takes the same cell.
RAMBLES = f"""cat >/dev/null; echo 'I weigh {MARKUP}'; seq 80; echo '<move>[4]</move>'"""
# Each reply is new, fails its probes, and is as long as a real harness for chess.
LARGE_MODEL = """cat data/checkers/accepts_everything.py; echo "# $ROUNDPEN_CALL_KEY"
shuf examples/harnesses/chess.py | sed 's/^/# /'"""
# Each reply has 2 KB that cannot be compressed.
NOISY_MODEL = """cat data/checkers/accepts_everything.py
head -c 2000 /dev/urandom | base64 | sed 's/^/# /'"""


def run(roundpen: Path, folder: Path, arguments: str) -> str:
    command = [str(roundpen), *shlex.split(arguments)]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if ran.returncode not in (0, 1):
        raise RuntimeError(f"{arguments}: {ran.stderr}")
    return ran.stdout


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def prepare(folder: Path) -> None:
    """The players, and the tasks and replies that tests/data/evolve/scripted.sh works with."""
    (folder / "data").symlink_to(REPOSITORY / "tests/data")
    (folder / "examples").symlink_to(REPOSITORY / "examples")
    write(folder / "crashes.py", CRASHES)
    write(folder / "rambles.sh", RAMBLES)
    for name, check in {
        "a": "has HABIT_A",
        "b": "has HABIT_B",
        "guard": "! has HABIT_RASH",
    }.items():
        test = (
            f"#!/bin/sh\nhas() {{ grep -q $1 /app/habits; }}\necho '{MARKUP} needs {check[4:]}'\n"
        )
        test += f"if {check}; then echo 1; else echo 0; fi > /logs/verifier/reward.txt\n"
        write(folder / f"tasks/{name}/tests/test.sh", test)
        write(folder / f"tasks/{name}/instruction.md", f"{MARKUP} Show your habits.\n")
        write(folder / f"tasks/{name}/task.toml", "")
    for name, hook, habits in [
        ("1", "execution", "HABIT_A"),
        ("2", "verification", "HABIT_B HABIT_RASH"),
        ("1-later", "verification", "HABIT_B"),
    ]:
        audit = json.dumps({"summary": f"Scripted: {habits} {MARKUP}", "regression_risks": MARKUP})
        code = f"def build_{hook}_instruction() -> str:\n    return '{habits} {MARKUP}'"
        write(folder / f"replies/{name}", f"```json\n{audit}\n```\n```python\n{code}\n```\n")


def make_runs(roundpen: Path, folder: Path) -> list[str]:
    prepare(folder)
    for name, command in COMMANDS.items():
        run(roundpen, folder, f"{command} --out {name}")
    return list(COMMANDS)


def make_large_run(roundpen: Path, folder: Path, name: str, nodes: int, script: str) -> None:
    model = shlex.quote("cmd:" + shlex.join(["sh", "-c", script]))
    effort = f"--iterations {nodes - 1} --patience 0 --envs 1 --steps 10 --probes 10"
    run(roundpen, folder, f"synth --game tic-tac-toe --model {model} {effort} --out {name}")

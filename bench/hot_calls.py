"""The two halves of bench/hot-calls: `train ROUNDPEN` is profiled, and `list` reads the stacks."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

# bench/run times these harnesses too, but its `textarena` group has others.
GAMES = {
    "tic_tac_toe": "TicTacToe",
    "connect_four": "ConnectFour",
    "othello": "Othello",
    "chess": "Chess",
    "liars_dice": "LiarsDice",
    "2048": "2048",
    "minesweeper": "Minesweeper",
    "sudoku": "Sudoku",
}
LEAST_SHARE = 0.00012


def train(roundpen: str) -> None:
    def evaluate(harnesses: list[Path], game: str, *options: str) -> None:
        command = [roundpen, "eval", *map(str, harnesses), "--game", game, *options]
        # A harness that falls short has still run.
        if subprocess.run(command, capture_output=True, check=False).returncode > 1:
            raise SystemExit(f"{command} failed")

    for name, game in GAMES.items():
        harness = [Path(f"examples/harnesses/{name}.py")]
        evaluate(harness, f"textarena:{game}-v0-train", "--envs=4", "--steps=500", "--probes=100")
        evaluate(harness, name.replace("_", "-"), "--steps=1000")
    # Compiling and loading.
    evaluate(sorted(Path("examples").glob("**/harness*/*.py")) * 10, "tic-tac-toe", "--steps=1")


def list_hot_calls() -> None:
    stacks = sys.stdin.read().split("\n\n")
    calls = Counter(tuple(re.findall(r"function\[\d+\]::(\S+)", stack)[:2]) for stack in stacks)
    callees: dict[str, list[str]] = {}
    for call, samples in calls.most_common():
        if len(call) == 2 and samples >= LEAST_SHARE * len(stacks):
            callees.setdefault(call[1], []).append(call[0])
    for caller in sorted(callees):
        print(caller, *callees[caller])


if __name__ == "__main__":
    if sys.argv[1] == "train":
        train(sys.argv[2])
    else:
        list_hot_calls()

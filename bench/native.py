"""The baseline: a Python harness on TextArena, with no sandbox, one process a core.

Prints steps and seconds as JSON. It does less than Roundpen: hints stay in, a harness is loaded
once for each rollout, and the time leaves out imports and the start of the processes.
"""

import argparse
import importlib
import json
import multiprocessing
import runpy
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import nltk

# Importing TextArena would fetch word lists, which these games do not use.
nltk.download = lambda *_, **__: True
textarena: Any = importlib.import_module("textarena")

# An episode of these may break, and then just ends. The games call a mine an invalid move, crash
# as they end, or ask a blocked player to move.
BROKEN: tuple[str, ...] = (
    "Minesweeper",
    "FifteenPuzzle",
    "Checkers",
    "Stratego",
    "UltimateTicTacToe",
)
# One harness cannot read a hand of ten, and the other remembers its plans for earlier levels.
BROKEN += ("Chopsticks", "Sokoban")


def rollout(arguments: argparse.Namespace, index: int) -> int:
    harness = runpy.run_path(arguments.harness)
    propose_action, is_legal_action = harness["propose_action"], harness["is_legal_action"]
    steps, seed = 0, index
    while steps < arguments.steps:
        game = textarena.make(arguments.game)
        game.reset(num_players=arguments.players, seed=seed)
        state, done = game.state, False
        while not done and steps < arguments.steps:
            steps += 1
            try:
                _, board = game.get_observation()
                action = propose_action(board)
                accepted = is_legal_action(board, action)
                done, _ = game.step(action)
                if state.error_count or not accepted:
                    raise ValueError(f"{action} was refused with seed {seed}")
            except Exception:
                if not arguments.game.startswith(BROKEN):
                    raise
                done = True
        seed += arguments.envs
    return steps


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("harness")
    parser.add_argument("--game", required=True)
    for count in ("--players", "--envs", "--steps", "--threads"):
        parser.add_argument(count, type=int, required=True)
    arguments = parser.parse_args()
    work, rollouts = partial(rollout, arguments), range(arguments.envs)

    textarena.make(arguments.game)
    if arguments.threads == 1:
        started = time.perf_counter()
        steps = sum(map(work, rollouts))
        seconds = time.perf_counter() - started
    else:
        with ProcessPoolExecutor(arguments.threads, multiprocessing.get_context("fork")) as pool:
            list(pool.map(time.sleep, [0.05] * arguments.threads))
            started = time.perf_counter()
            steps = sum(pool.map(work, rollouts))
            seconds = time.perf_counter() - started
    print(json.dumps({"steps": steps, "seconds": seconds}))


if __name__ == "__main__":
    main()

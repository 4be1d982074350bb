"""Times `synthesize` beside `evaluate` on native Wordle. Started by bench/word-game."""

import json
import os
import pickle
import tempfile
import time
from pathlib import Path
from typing import Any

import nltk
import textarena

import roundpen
from compare import Bench, times

EPISODES = 5
POLICY = """
def policy(board):
    guesses = ["crane", "moist", "lumpy", "badge", "wharf", "vixen"]
    return next(f"[{word}]" for word in guesses if f"[{word}]" not in board)
"""


def wordle() -> Any:
    """conda-forge has the tagger's weights as a pickle, and NLTK now reads them as JSON."""
    old = Path(os.environ["NLTK_DATA"], "taggers/averaged_perceptron_tagger")
    new = old.with_name(f"{old.name}_eng")
    new.mkdir(exist_ok=True)
    weights, tagdict, classes = pickle.loads((old / f"{old.name}.pickle").read_bytes())
    for name, part in {"weights": weights, "tagdict": tagdict, "classes": list(classes)}.items():
        (new / f"{new.name}.{name}.json").write_text(json.dumps(part))
    # TextArena would ask NLTK's server for the words, though it has them.
    nltk.download = lambda *_, **__: True
    return textarena.make("Wordle-v0")


def main() -> None:
    game = wordle()

    def search() -> float:
        with tempfile.TemporaryDirectory() as run:
            started = time.perf_counter()
            found = roundpen.synthesize(
                game,
                lambda _: f"```python{POLICY}```",
                run,
                mode="policy",
                iterations=1,
                episodes=EPISODES,
            )
            if not found.held:
                raise SystemExit(f"the policy did not hold: {found.shortfall}")
            return time.perf_counter() - started

    def evaluation() -> float:
        started = time.perf_counter()
        if roundpen.evaluate(POLICY, game, mode="policy", episodes=EPISODES).failures:
            raise SystemExit("the policy failed")
        return time.perf_counter() - started

    both = Bench(Path(), repeats=5).side_by_side(search, evaluation)
    row = times("One iteration on native Wordle, against an evaluation", *both)
    print(f"| {row.work} | {row.ours} | {row.theirs} | {row.ratio:.2f} |")


if __name__ == "__main__":
    main()

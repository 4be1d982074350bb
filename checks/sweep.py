"""Plays the paper's 145 games natively and in the sandbox, and prints each difference."""

import argparse
import contextlib
import io
import itertools
import json
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from guesses import guesses
from reference import Episode, Event

PAPER = Path(__file__).parents[1] / "host/arena/src/paper-games.tsv"
PAPER_IDS = 145
JUNK = ["", "I pass, thank you.", "[?!]", "[xyzzy plugh]"]

# Wider than the spellings that are known, and on purpose not the adapter's list.
HINT = re.compile(
    r"(?:(?:your )?(?:available|valid|possible|legal) (?:moves|actions|options)(?: are)?:"
    r"|your options:|no valid moves [-\N{EN DASH}]).*",
    re.IGNORECASE,
)
# In any other prompt these words state the rules.
HINTS_IN_PROMPT = {"SantoriniBaseFixed"}


def stuck(native: Event, sandbox: Event) -> bool:
    return "stuck" in native and "rewards" in sandbox


def crashing_win(native: Event, sandbox: Event) -> bool:
    return "error" in native and 1 in sandbox.get("rewards", ())


def other_digit(native: Event, sandbox: Event) -> bool:
    return "illegal" in native and "is not the solution" in sandbox.get("illegal", "")


def best_arm(native: Event, sandbox: Event) -> bool:
    return "rewards" in native and sandbox == {"rewards": [float(native["rewards"] == [0])]}


def clipped(native: Event, sandbox: Event) -> bool:
    return native.get("rewards", [0])[0] < 0 and sandbox == {"rewards": [0]}


# The differences that are allowed: for a game, names from docs/textarena.md and how each shows.
# `missing-board` is in reference.py.
CORRECTIONS: dict[str, dict[str, Callable[[Event, Event], bool]]] = {
    "Bandit": {"bandit-reward": best_arm},
    "Breakthrough": {"breakthrough-stuck": stuck},
    "Checkers": {"checkers-stuck": stuck, "checkers-win": crashing_win},
    "FifteenPuzzle": {"fifteen-win": crashing_win},
    "IndianPoker": {"indian-poker-stuck": stuck},
    "LightsOut": {"reward-range": clipped},
    "LinesOfAction": {"lines-of-action-stuck": stuck},
    "QuantumTicTacToe": {"quantum-stuck": stuck},
    "Stratego": {"stratego-stuck": stuck},
    "Sudoku": {"sudoku-digit": other_digit},
    "Tak": {"tak-stuck": stuck, "tak-win": crashing_win},
    "UltimateTicTacToe": {"ultimate-stuck": stuck},
}


@dataclass
class Script:
    """A native episode: what was played, and what came of it."""

    id: str
    family: str
    seed: int
    actions: list[str]
    events: list[Event]
    # Well-formed actions that are rejected at the first turn, with their rejections.
    near_misses: dict[str, Event]
    rules: set[str]
    lacks_board: bool


def play_natively(id: str, players: int, seed: int, steps: int) -> Script:
    family, dice = id.split("-")[0], random.Random(f"{id} {seed}")
    episode, actions = Episode(id, players, seed), list[str]()
    first_guesses = itertools.islice(guesses(family, episode.events[0]["observation"], dice), 8)
    attempts = {guess: episode.attempt(guess) or {} for guess in first_guesses}
    while "observation" in (latest := episode.events[-1]) and len(actions) < steps:
        action = episode.first_accepted(guesses(family, latest["observation"], dice))
        if action is None:
            latest["stuck"] = True
            break
        actions.append(action)
        episode.play(action)
    near_misses = {guess: event for guess, event in attempts.items() if "illegal" in event}
    rules = set() if family in HINTS_IN_PROMPT else set(HINT.findall(episode.prompts))
    return Script(
        id, family, seed, actions, episode.events, near_misses, rules, episode.lacks_board
    )


def difference(native: Event, sandbox: Event) -> str:
    expected, got = json.dumps(native, sort_keys=True), json.dumps(sandbox, sort_keys=True)
    first = next((at for at, letter in enumerate(expected) if got[at : at + 1] != letter), 0)
    start = max(first - 40, 0)
    return f"natively {expected[start : start + 140]}, but here {got[start : start + 140]}"


class Sweep:
    def __init__(self, driver: subprocess.Popen[str]) -> None:
        self._driver = driver
        self.counts = Counter[str]()
        self.corrections = Counter[str]()

    def problems(self, script: Script) -> Iterator[str]:
        """The first difference from native, each junk accepted, and the first fault in hints."""
        self.corrections["missing-board"] += script.lacks_board
        hinted = self._play(script, keep_hints=True, attempts=list(script.near_misses))
        yield from itertools.islice(self._against_native(script, hinted), 1)
        plain = self._play(script, keep_hints=False, attempts=[*script.near_misses, *JUNK])
        if errors := [event["error"] for event in plain["events"] if "error" in event]:
            yield f"without hints, the game fails: {errors[0]!r}"
            return
        for junk, event in zip(JUNK, plain["attempts"][-len(JUNK) :], strict=True):
            self.counts["junk actions"] += 1
            if "illegal" not in event:
                yield f"the junk {junk!r} is accepted"
        yield from itertools.islice(self._hints(script, hinted, plain), 1)

    def _play(self, script: Script, keep_hints: bool, attempts: list[str]) -> dict[str, Any]:
        assert self._driver.stdin and self._driver.stdout
        request = {
            "game": f"textarena:{script.id}",
            "seed": script.seed,
            "keep_hints": keep_hints,
            "attempts": attempts,
            "actions": script.actions,
        }
        print(json.dumps(request), file=self._driver.stdin, flush=True)
        reply = self._driver.stdout.readline()
        if not reply:
            raise SystemExit(f"the driver stopped at {script.id}")
        return dict(json.loads(reply))

    def _against_native(self, script: Script, hinted: dict[str, Any]) -> Iterator[str]:
        for step, (native, sandbox) in enumerate(pairs(script.events, hinted["events"])):
            if not self._agree(script, native, sandbox):
                if "stuck" in native:
                    yield f"step {step}: no legal action was found, yet the game goes on"
                yield f"step {step}: {difference(native, sandbox)}"
            self.counts["observations compared" if "player" in sandbox else "endings"] += 1
        for guess, sandbox in zip(script.near_misses, hinted["attempts"], strict=True):
            if not self._agree(script, script.near_misses[guess], sandbox):
                yield f"on {guess}: {difference(script.near_misses[guess], sandbox)}"
            self.counts["rejections"] += 1

    def _agree(self, script: Script, native: Event, sandbox: Event) -> bool:
        if native == sandbox and "error" not in sandbox:
            return True
        for name, explains in CORRECTIONS.get(script.family, {}).items():
            if explains(native, sandbox):
                self.corrections[name] += 1
                return True
        return False

    def _hints(
        self, script: Script, hinted: dict[str, Any], plain: dict[str, Any]
    ) -> Iterator[str]:
        """Without hints there must be none, and all other words must be as they are with them."""

        def strip(text: str) -> str:
            return HINT.sub(lambda hint: hint[0] if hint[0] in script.rules else "", text)

        junk = [(event, event) for event in plain["attempts"][-len(JUNK) :]]
        near_misses = pairs(hinted["attempts"], plain["attempts"][: -len(JUNK)])
        for full, bare in (*pairs(hinted["events"], plain["events"]), *near_misses, *junk):
            key = "observation" if "observation" in bare else "illegal"
            text = bare.get(key, "")
            expected = {**full, key: " ".join(strip(full.get(key, "")).split())}
            got = {**bare, key: " ".join(text.split())}
            if hints := set(HINT.findall(text)) - script.rules:
                yield f"a hint is shown: {min(hints)[:100]}"
            elif expected != got:
                yield f"more than hints differs without them: {difference(expected, got)}"
            self.counts["texts that lost a hint"] += full != bare


def pairs(first: list[Event], second: list[Event]) -> Iterator[tuple[Event, Event]]:
    """An empty event stands for a missing one."""
    return itertools.zip_longest(first, second, fillvalue={})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", help="plain ids; the default is all")
    parser.add_argument("--play", required=True, help="the program built from play.rs")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=60, help="the most in an episode")
    arguments = parser.parse_args()
    rows = [row.split("\t") for row in PAPER.read_text().splitlines()[1:]]
    players = {id: int(count) for id, count, *_ in rows}
    if len(players) != PAPER_IDS:
        raise SystemExit(f"{PAPER} has {len(players)} ids, not {PAPER_IDS}")
    if unknown := [id for id in arguments.ids if id not in players]:
        parser.error(f"not among the paper's games: {', '.join(unknown)}")
    if min(arguments.seeds, arguments.steps) < 1:
        parser.error("--seeds and --steps must be at least 1")

    ids, problems = arguments.ids or list(players), 0
    pipe = subprocess.PIPE
    with subprocess.Popen([arguments.play], stdin=pipe, stdout=pipe, encoding="utf-8") as driver:
        sweep = Sweep(driver)
        for id, form, seed in itertools.product(ids, ("", "-train"), range(arguments.seeds)):
            # Some games print.
            with contextlib.redirect_stdout(io.StringIO()):
                script = play_natively(id + form, players[id], seed, arguments.steps)
            sweep.counts["episodes"] += 1
            for problem in sweep.problems(script):
                print(f"{id}{form}, seed {seed}: {problem}", flush=True)
                problems += 1

    met = ", ".join(f"{name} {count}" for name, count in sorted((+sweep.corrections).items()))
    counts = ", ".join(f"{count} {name}" for name, count in sweep.counts.items())
    print(f"Corrections met: {met or 'none'}")
    print(f"{len(ids)} ids in 2 forms: {counts}, {problems} problems")
    sys.exit(problems > 0)


if __name__ == "__main__":
    main()

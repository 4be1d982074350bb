"""Records a long run and directed positions of the real game, and replays a witness in it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from .actions import Template
from .binary import Json, Roundpen
from .games import Game

# Far from the seeds of a default evaluation, which all kept mutants have passed.
FIRST_SEED = 1_000_000
MOST_STEPS = 300

# Follows a right checker. In half of the episodes it prefers any action that the checker accepts.
WALKER = """
import random as _random
_random.seed(_random.random() + {salt})
_propose, _strays = propose_action, _random.random() < 0.5

def propose_action(board):
    for form, slots in _random.choices({templates}, k=20 * _strays):
        action = form.format(*map(_random.choice, slots))
        if is_legal_action(board, action):
            return action
    return _propose(board)
"""

OPENING = "moves = {moves}\ndef propose_action(board): return moves.pop(0)"

# Follows a checker, which is asked only about the last action.
REPLAY = """
_check, _moves = is_legal_action, {moves}

def propose_action(board):
    return _moves[board].pop(0)

def is_legal_action(board, action):
    return _check(board, action) if (board, action) == {last} else True
"""


@dataclass(frozen=True)
class Step:
    observation: str
    action: str


@dataclass(frozen=True)
class Episode:
    seed: int
    steps: list[Step]


def _episode(match: Json) -> Episode:
    latest, steps = defaultdict[int, bytes](bytes), []
    for frame in match["transcript"]:
        if frame["action"] is not None:
            seat = frame["seat"]
            latest[seat] = latest[seat][: frame["shared"]] + frame["rest"].encode()
            steps.append(Step(latest[seat].decode(), frame["action"]))
    return Episode(match["seed"], steps)


def record(roundpen: Roundpen, game: Game) -> Iterator[Episode]:
    for opening in game.directed:
        moves = re.findall(r"\[.*?\]", opening)
        seats = [OPENING.format(moves=moves[at :: game.players]) for at in range(game.players)]
        episode = _episode(roundpen.play(game, seats, "--matches=1", f"--steps={len(moves)}")[0])
        if [step.action for step in episode.steps] != moves:
            raise SystemExit(f"{game.name} does not allow the opening {opening}")
        yield episode
    templates = [(it.form, it.slots) for it in map(Template, game.actions)]
    walkers = [WALKER.format(salt=at, templates=templates) for at in range(game.players)]
    flags = [f"--matches={game.matches}", f"--seed={FIRST_SEED}", f"--steps={MOST_STEPS}"]
    for match in roundpen.play(game, [game.source() + walker for walker in walkers], *flags):
        if match["ending"] not in ("finished", "capped"):
            raise SystemExit(f"{game.checker} is not right: {match['reason']}")
        yield _episode(match)


def fault(roundpen: Roundpen, game: Game, source: str, episode: Episode) -> str | None:
    """What the sandbox and the real game make of a checker's verdict on the last action."""
    moves, last = defaultdict[str, list[str]](list), episode.steps[-1]
    for step in episode.steps:
        moves[step.observation].append(step.action)
    script = REPLAY.format(moves=dict(moves), last=(last.observation, last.action))
    flags = ["--probes=0", "--episodes=1", f"--seed={episode.seed}"]
    report = roundpen.evaluate(game, source + script, *flags, f"--steps={len(episode.steps)}")
    for failure in report["failures"]:
        if (failure["observation"], failure["action"]) != (last.observation, last.action):
            raise RuntimeError(f"{game.name} does not replay: {failure}")
        if failure["blame"] == "game" or failure["hidden"]:
            return "exempt"
        if failure["kind"] != "illegal-action":
            return "false-reject" if failure["kind"] == "false-reject" else "crash"
        if failure["checker_accepted"]:
            return "false-accept"
    return None

"""Draws the mutants that pass without probes and are wrong. The probes have no say in it.

Checkers run natively here, for speed. The sandbox and the real game then confirm each witness.
"""

import functools
import inspect
import random
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import CodeType
from typing import Any

from . import states
from .actions import Template, candidates
from .binary import Roundpen
from .games import Game
from .operators import Mutant, mutants
from .states import Episode, Step
from .table import Kept, Witness

PER_GAME = 12
FILE_NAME = "<checker>"
# Of processor time, for all that a mutant is asked about one state.
PATIENCE = 0.5


class Checker:
    def __init__(self, source: str) -> None:
        names: dict[str, Any] = {"__name__": "harness"}
        exec(compile(source, FILE_NAME, "exec"), names)
        # A board is read once for all its candidates.
        for name, value in list(names.items()):
            is_own = callable(value) and value.__module__ == "harness" and name != "propose_action"
            if is_own and list(inspect.signature(value).parameters) == ["board"]:
                names[name] = functools.lru_cache(1)(value)
        self.propose = names["propose_action"]
        self.check = names["is_legal_action"]
        self.list = names.get("legal_actions")


@dataclass
class Position:
    episode: Episode
    step: int
    # The original's list, if it has one, and its verdict on each candidate.
    listed: list[str] | None
    verdicts: dict[str, bool]

    @property
    def board(self) -> str:
        return self.episode.steps[self.step].observation


@contextmanager
def _patience() -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@contextmanager
def _coverage() -> Iterator[set[int]]:
    """The lines of a checker that run."""
    lines, monitoring = set[int](), sys.monitoring

    def note(code: CodeType, line: int) -> object:
        if code.co_filename == FILE_NAME:
            lines.add(line)
        return monitoring.DISABLE

    monitoring.use_tool_id(monitoring.COVERAGE_ID, "mutants")
    monitoring.register_callback(monitoring.COVERAGE_ID, monitoring.events.LINE, note)
    monitoring.set_events(monitoring.COVERAGE_ID, monitoring.events.LINE)
    try:
        yield lines
    finally:
        monitoring.free_tool_id(monitoring.COVERAGE_ID)


class Selection:
    def __init__(self, roundpen: Roundpen, game: Game) -> None:
        self.roundpen, self.game = roundpen, game
        self.counts = Counter[str]()
        self.positions = list(self._positions())
        with _coverage() as self.lines:
            self.original = Checker(game.source())
            for it in self.positions:
                it.verdicts = {each: self.original.check(it.board, each) for each in it.verdicts}

    def _positions(self) -> Iterator[Position]:
        """Each board once, with its candidates."""
        original, templates = Checker(self.game.source()), list(map(Template, self.game.actions))
        rng, seen = random.Random(self.game.name), set[Step]()
        random.seed(self.game.name)
        for episode in states.record(self.roundpen, self.game):
            earlier: list[str] = []
            for at, step in enumerate(episode.steps):
                board = step.observation
                listed = original.list(board) if original.list else None
                legal = listed or [original.propose(board) for _ in range(12)]
                legal = [step.action, *rng.sample(legal, min(len(legal), 12))]
                if step not in seen:
                    seen.add(step)
                    actions = candidates(templates, legal, earlier, rng)
                    yield Position(episode, at, listed, dict.fromkeys(actions, False))
                earlier += legal

    def draw(self) -> list[Kept]:
        order, kept = mutants(self.game.source()), list[Kept]()
        order.sort(key=lambda it: (it.line, it.column, it.code))
        random.Random(self.game.name).shuffle(order)
        for mutant in order:
            if len(kept) == PER_GAME:
                break
            self.counts["drawn"] += 1
            if witness := self._judge(mutant):
                kept.append(Kept(self.game, mutant, witness))
        return kept

    def _judge(self, mutant: Mutant) -> Witness | None:
        if mutant.line not in self.lines:
            self.counts["outside the checker"] += 1
        elif not (checker := self._load_if_it_plays(mutant)):
            self.counts["fail without probes"] += 1
        elif not (witness := self._witness(mutant, checker)):
            self.counts["not shown wrong"] += 1
        elif self.roundpen.evaluate(self.game, mutant.source, "--probes=0")["failures"]:
            self.counts["fail without probes"] += 1
        else:
            return witness
        return None

    def _load_if_it_plays(self, mutant: Mutant) -> Checker | None:
        """Spares the sandbox the mutants that fail at the very start of an episode."""
        random.seed(0)
        with suppress(Exception), _patience():
            checker = Checker(mutant.source)
            for board in [it.board for it in self.positions if it.step == 0][:20]:
                action = checker.propose(board)
                if checker.check(board, action) is not True:
                    return None
                if not self.original.check(board, action):
                    return None
            return checker
        return None

    def _witness(self, mutant: Mutant, checker: Checker) -> Witness | None:
        for position in self.positions:
            if (action := self._disagreement(checker, position)) is None:
                continue
            before = position.episode.steps[: position.step]
            episode = Episode(position.episode.seed, [*before, Step(position.board, action)])
            objection = states.fault(self.roundpen, self.game, self.game.source(), episode)
            if objection == "exempt":
                continue
            if objection is not None:
                raise SystemExit(f"{self.game.checker} has a {objection}: {episode}")
            fault = states.fault(self.roundpen, self.game, mutant.source, episode)
            if fault and fault != "exempt":
                return Witness(fault, episode.seed, tuple(it.action for it in before), action)
        return None

    def _disagreement(self, checker: Checker, position: Position) -> str | None:
        board, listed, verdicts = position.board, position.listed, position.verdicts
        if listed is not None and checker.list:
            # Where the lists differ, the checkers are likely to.
            with suppress(Exception), _patience():
                others = sorted(set(checker.list(board)).symmetric_difference(listed))[:20]
                verdicts = verdicts | {it: self.original.check(board, it) for it in others}
        action = None
        with suppress(Exception), _patience():
            for action, right in verdicts.items():
                # A checker may refuse a spelling that the game does not list.
                is_exempt = right and listed is not None and action not in listed
                if checker.check(board, action) is not right and not is_exempt:
                    return action
            return None
        return action

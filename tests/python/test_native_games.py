import random
import threading
from pathlib import Path
from typing import Any

import numpy
import pytest
import textarena
from samples import GOOD, HARNESSES, scripted_model, timeless
from textarena.envs.utils.word_lists import EnglishDictionary

import roundpen
from roundpen_textarena.cloning import clone

LARGEST = """
def propose_action(board):
    numbers = [int(word) for word in board.split()]
    return str(numbers.index(max(numbers)))

def is_legal_action(board, action):
    return action in ("0", "1", "2")
"""


class PickTheLargest:
    """It needs numpy, and has nothing of TextArena's but the four methods."""

    def reset(self, num_players: int, seed: int | None = None) -> None:
        assert num_players == 1
        self.numbers = numpy.random.default_rng(seed).permutation(3)

    def get_observation(self) -> tuple[int, str]:
        return 0, " ".join(map(str, self.numbers))

    def step(self, action: str) -> tuple[bool, dict[str, Any]]:
        if action not in ("0", "1", "2"):
            return False, {"invalid_move": True, "reason": "There is no such place."}
        self.reward = self.numbers[int(action)] / 2
        return True, {}

    def close(self) -> tuple[dict[int, float], dict[str, Any]]:
        return {0: self.reward}, {}


class Stateless(PickTheLargest, textarena.Env):
    pass


@pytest.mark.parametrize("game", [PickTheLargest, PickTheLargest(), Stateless])
def test_any_object_with_the_four_methods_can_be_the_game(game: Any) -> None:
    report = roundpen.evaluate(LARGEST, game, steps=20)
    assert (report.score, report.mean_reward, report.failures) == (1, 1, [])
    assert report.checker.true_rejects > 0
    [failure, *_] = roundpen.evaluate(LARGEST.replace("str(", "'9' + str("), game).failures
    assert (failure.kind, failure.message) == ("illegal-action", "There is no such place.")


def test_a_crash_of_the_game_is_blamed_on_the_game() -> None:
    class Broken(PickTheLargest):
        def step(self, action: str) -> Any:
            raise KeyError("no such rule")

    [failure] = roundpen.evaluate(LARGEST, Broken, envs=1, probes=0).failures
    assert (failure.blame, failure.kind) == ("game", "exception")
    assert "in step" in failure.message and "no such rule" in failure.message


def test_what_is_no_game_is_refused() -> None:
    with pytest.raises(TypeError, match="int is none of these"):
        roundpen.evaluate(LARGEST, 7)
    with pytest.raises(ValueError, match="game_options"):
        roundpen.evaluate(LARGEST, PickTheLargest, game_options={"size": 3})


@pytest.mark.parametrize(("name", "harness"), [("Othello-v0", "othello"), ("2048-v0", "2048")])
def test_textarena_plays_natively_as_in_the_sandbox(name: str, harness: str) -> None:
    def report(game: Any, threads: int | None = None) -> dict[str, Any]:
        options = {"envs": 3, "steps": 70, "probes": 60, "details": True, "threads": threads}
        played = roundpen.evaluate(HARNESSES / f"{harness}.py", game, **options)
        return timeless(played, "game_fuel", "interpreters")

    sandboxed = report(f"textarena:{name}")
    assert sandboxed["legal_steps"] == 210
    assert report(textarena.make(name)) == sandboxed
    assert report(lambda: textarena.make(name), threads=3) == sandboxed
    assert report(roundpen.NativeGame(lambda: textarena.make(name), copyable=False)) == sandboxed


def test_a_reason_in_the_players_language_is_kept() -> None:
    class LocalizedMessage:
        """As on TextArena's main branch: no `str`, and with no text but from `render`."""

        def render(self, _pid: int | None = None) -> str:
            return f"Spieler {_pid}: ungültig."

    class Translated(textarena.Env):
        def reset(self, num_players: int, seed: int | None = None) -> None:
            self.state = textarena.SinglePlayerState(num_players=num_players, seed=seed)
            self.state.reset(game_state={}, player_prompt_function=lambda **_: "1 2 3")

        def step(self, action: str) -> Any:
            self.state.set_invalid_move(reward=0.0, reason=LocalizedMessage())
            return self.state.step()

    [failure, *_] = roundpen.evaluate(LARGEST.replace("board.split()", "'12'"), Translated).failures
    assert (failure.kind, failure.message) == ("illegal-action", "Spieler 0: ungültig.")


def test_a_game_that_would_be_misread_is_refused() -> None:
    class Blindfold(textarena.Wrapper):
        def get_observation(self) -> Any:
            return self.env.get_observation()[0], "nothing"

    with pytest.raises(TypeError, match="Blindfold overrides get_observation"):
        roundpen.evaluate(GOOD, lambda: Blindfold(textarena.make("TicTacToe-v0")))
    with pytest.raises(TypeError, match="needs a callable"):
        roundpen.evaluate(LARGEST, roundpen.NativeGame(PickTheLargest(), copyable=False))


def test_a_game_that_cannot_be_copied_is_probed_by_replay() -> None:
    def make() -> Any:
        env = textarena.make("TicTacToe-v0")
        env.lock = threading.Lock()
        return env

    report = roundpen.evaluate(GOOD, make, steps=20)
    assert report.score == 1 and report.checker.probes > 0


class TakeACell:
    """A deep copy builds it anew from its arguments, as it does PettingZoo's environments."""

    num_players = 1

    def __init__(self) -> None:
        self.free = ["[0]", "[1]", "[2]", "[3]"]

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()

    def reset(self, num_players: int, seed: int | None = None) -> None:
        pass

    def get_observation(self) -> tuple[int, str]:
        return 0, " ".join(self.free)

    def step(self, action: str) -> tuple[bool, dict[str, Any]]:
        if action not in self.free:
            return False, {"invalid_move": True}
        self.free.remove(action)
        return not self.free, {}

    def close(self) -> dict[int, float]:
        return {0: 1}


def test_a_game_whose_copy_loses_its_state_is_probed_by_replay() -> None:
    def report(legal: str) -> Any:
        source = "def propose_action(board): return board.split()[0]\n"
        source += f"def is_legal_action(board, action): return action in {legal}\n"
        return roundpen.evaluate(source, TakeACell, steps=40)

    right, wrong = report("board.split()"), report("['[0]', '[1]', '[2]', '[3]']")
    assert (right.score, right.failures, right.inconclusive) == (1, [], None)
    assert {failure.kind for failure in wrong.failures} == {"false-accept"}


def test_copies_of_a_word_game_share_its_dictionary() -> None:
    # Its constructor would download NLTK's words.
    words = object.__new__(EnglishDictionary)
    game = textarena.make("TicTacToe-v0")
    game.dictionary = words
    assert clone(game).dictionary is words


def test_a_native_game_leaves_the_callers_randomness_alone() -> None:
    before = random.getstate()
    roundpen.evaluate(GOOD, textarena.make("TicTacToe-v0"), steps=10)
    assert random.getstate() == before


def test_every_function_takes_a_native_game(tmp_path: Path) -> None:
    game = textarena.make("TicTacToe-v0")
    reports = roundpen.evaluate_many([GOOD, "1 / 0"], game, steps=10)
    assert [report.score for report in reports] == [1, 0]
    assert roundpen.play(game, [GOOD, GOOD], matches=4).matches == 4
    found = roundpen.synthesize(game, scripted_model, tmp_path, steps=20)
    assert found.held and found.game == "python:TicTacToe-v0"

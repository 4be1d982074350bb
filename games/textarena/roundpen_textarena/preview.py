"""What a trial episode shows about a game: its player count, its rules and its rewards."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from textarena import ObservationType, SinglePlayerState

from .corrections.overriding import correct_game
from .envs import Env, Message, family_of, layers
from .facts import REWARD_RANGES, USUAL_PLAYERS

# The most that any of TextArena's games admits to. Those without a limit take more on request.
_MOST_PLAYERS = 15


@dataclass(frozen=True)
class Preview:
    family: str
    players: int
    # Player 0's first prompt, hints included; none if the game sends no prompt.
    prompts: list[Message]
    reward_range: tuple[float, float]


def _start(env: Env, players: int) -> Preview:
    game = layers(env)[-1]
    family = family_of(game)
    correct_game(game, family)
    env.reset(num_players=players, seed=0)
    if game.state.num_players != players:
        raise ValueError(f"the game is for {game.state.num_players} players")
    if family and players == 1 and not isinstance(game.state, SinglePlayerState):
        raise ValueError("the game needs an opponent")
    prompts = [sent for sent in game.state.observations[0] if sent[2] is ObservationType.PROMPT]
    usual_range = REWARD_RANGES.get(family, (0.0, 1.0) if players == 1 else (-1.0, 1.0))
    low, high = getattr(game, "reward_range", usual_range)
    return Preview(family, players, prompts[:1], (float(low), float(high)))


def _start_any(make_env: Callable[[], Env]) -> Preview:
    # Two come before one, because games for several often forget to refuse a lone player.
    usual = USUAL_PLAYERS.get(family_of(layers(make_env())[-1]), 2)
    errors = []
    for players in (usual, 1, *range(3, _MOST_PLAYERS + 1)):
        try:
            return _start(make_env(), players)
        except Exception as error:
            errors.append(error)
    # A wrong count fails an assertion, so any other error says more.
    raise next((error for error in errors if not isinstance(error, AssertionError)), errors[0])


def preview(make_env: Callable[[], Env], players: int | None = None) -> Preview:
    """Start an episode, with the usual number of players unless one is given.

    Raises whatever the game does if it cannot start.
    """
    randomness = random.getstate()
    random.seed(0)
    try:
        return _start_any(make_env) if players is None else _start(make_env(), players)
    finally:
        random.setstate(randomness)


def player_range(make_env: Callable[[], Env], usual: int) -> tuple[int, int]:
    """The fewest and the most players with whom a game starts."""

    def starts(players: int) -> bool:
        try:
            _start(make_env(), players)
        except (AssertionError, ValueError):
            return False
        return True

    others = range(2, _MOST_PLAYERS + 1) if usual > 1 else ()
    counts = [usual, *filter(starts, others)]
    return min(counts), max(counts)

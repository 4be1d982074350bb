"""Plays games by name with `random`, then replays each match in its library's own loop.

The replays share no code with Roundpen. They know only what docs/libraries.md says of seeds, turns
and the spelling of actions. Started by checks/libraries.
"""

import argparse
import contextlib
import json
import random
import sqlite3
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy
import open_spiel.python.games  # noqa: F401 (registers the games that are written in Python)
import pettingzoo
import pyspiel

import roundpen

# A random walk along a cliff takes thousands of steps.
STEPS = 1_000_000

Moves = deque[tuple[int, str]]


class Differs(Exception):
    """The library's episode is not the one that Roundpen played."""


def take(moves: Moves, player: int) -> str:
    if not moves or moves[0][0] != player:
        raise Differs(f"the library asks player {player}, but the match has {list(moves)[:1]}")
    return moves.popleft()[1]


def replay_gymnasium(name: str, seed: int, moves: Moves) -> list[float]:
    env, total, is_over = gymnasium.make(name), 0.0, False
    env.reset(seed=seed)
    while not is_over:
        action = json.loads(take(moves, 0))
        if isinstance(action, list):
            action = numpy.array(action, env.action_space.dtype)
        _, reward, terminated, truncated, _ = env.step(action)
        total, is_over = total + float(reward), terminated or truncated
    return [total]


def replay_pettingzoo(name: str, seed: int, moves: Moves) -> list[float]:
    env = pettingzoo.make("aec", name)
    env.reset(seed=seed)
    totals = dict.fromkeys(env.possible_agents, 0.0)
    for agent in env.agent_iter():
        if env.terminations[agent] or env.truncations[agent]:
            env.step(None)
            continue
        env.step(json.loads(take(moves, env.possible_agents.index(agent))))
        for paid, reward in env.rewards.items():
            totals[paid] += float(reward)
    return list(totals.values())


def replay_openspiel(name: str, seed: int, moves: Moves) -> list[float]:
    game, rng = pyspiel.load_game(name), random.Random(seed)
    if "rng_seed" in game.get_type().parameter_specification:
        game = pyspiel.load_game(name, {"rng_seed": seed})
    state = game.new_initial_state()

    def number(player: int) -> int:
        wanted = take(moves, player)
        for action in state.legal_actions(player):
            spelled = " ".join(state.action_to_string(player, action).split())
            if wanted in (spelled, f"{spelled} #{action}"):
                return int(action)
        raise Differs(f"{wanted} is not legal")

    while not state.is_terminal():
        if state.is_chance_node():
            outcomes = dict(state.chance_outcomes())
            state.apply_action(rng.choices(list(outcomes), list(outcomes.values()))[0])
        elif state.is_simultaneous_node():
            players = range(game.num_players())
            state.apply_actions([number(it) if state.legal_actions(it) else 0 for it in players])
        elif game.get_type().action_structs_only:
            state.apply_action_struct(game.ActionStruct(take(moves, state.current_player())))
        else:
            state.apply_action(number(state.current_player()))
    return list(state.returns())


REPLAYS = {
    "gymnasium": replay_gymnasium,
    "pettingzoo": replay_pettingzoo,
    "openspiel": replay_openspiel,
}


def all_games() -> Iterator[str]:
    for name, spec in gymnasium.registry.items():
        if any(part in str(spec.entry_point) for part in (".classic_control.", ".toy_text.")):
            yield f"gymnasium:{name}"
    yield from (f"pettingzoo:{it}" for it in pettingzoo.aec_registry if it.startswith("classic/"))
    for kind in pyspiel.registered_games():
        if kind.dynamics != pyspiel.GameType.Dynamics.MEAN_FIELD and loads(kind.short_name):
            yield f"openspiel:{kind.short_name}"


def loads(name: str) -> bool:
    """A game's own `default_loadable` is not always right."""
    try:
        pyspiel.load_game(name)
    except (pyspiel.SpielError, IndexError):
        return False
    return True


def seats(library: str, name: str) -> int:
    if library == "pettingzoo":
        return len(pettingzoo.make("aec", name).possible_agents)
    return pyspiel.load_game(name).num_players() if library == "openspiel" else 1


def play(game: str, players: int, matches: int) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder, "run")
        roundpen.play(
            game, ["random"] * players, matches=matches, steps=STEPS, openings="never", out=run
        )
        with contextlib.closing(sqlite3.connect(run / "run.sqlite")) as store:
            rows = store.execute("SELECT body FROM records WHERE kind = 'match'")
            return [json.loads(body) for (body,) in rows]


def compare(game: str, seeds: int) -> tuple[int, int]:
    """The numbers of matches and of moves."""
    library, _, name = game.partition(":")
    players = seats(library, name)
    matches = play(game, players, seeds * players)
    if len(matches) != seeds * players:
        raise Differs(f"{len(matches)} matches were recorded, of {seeds * players}")
    for match in matches:
        if match["ending"] != "finished":
            raise Differs(f"seed {match['seed']} ended as {match['ending']}: {match['reason']}")
        frames = (frame for frame in match["transcript"] if frame["action"] is not None)
        moves = deque((frame["seat"], frame["action"]) for frame in frames)
        rewards = REPLAYS[library](name, match["seed"], moves)
        if moves or rewards != match["rewards"]:
            raise Differs(
                f"seed {match['seed']} paid {match['rewards']}, but the library pays {rewards} "
                f"with {len(moves)} moves left"
            )
    return len(matches), sum(sum(match["turns"]) for match in matches)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help="by default, all")
    parser.add_argument("--seeds", type=int, default=3, help="each is played from every seat")
    arguments = parser.parse_args()
    games, differing = arguments.games or sorted(all_games()), 0
    for game in games:
        try:
            matches, moves = compare(game, arguments.seeds)
            print(f"{game}: the same rewards in {matches} matches of {moves} moves", flush=True)
        except (Differs, roundpen.Error) as error:
            differing += 1
            print(f"{game}: FAILED: {error}", flush=True)
    print(f"{len(games) - differing} of {len(games)} games give their library's rewards")
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())

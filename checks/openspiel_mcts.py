"""Plays a policy for a built-in game against OpenSpiel's MCTS bot, from both seats in turn.

The built-in game is the referee, and a state of OpenSpiel's follows its moves for the bot. The two
must agree on the board, the player to move, the legal moves and the winner. Exits with 1 if the
policy forfeits or gets less than --at-least, and with 2 if there is no result.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyspiel

import roundpen

# The bot's other settings are the defaults of OpenSpiel's example, mcts.py.
UCT_C, ROLLOUTS, MEMORY_MB, SOLVE = 2, 1, 1000, True
NO_MOVE = "resign"


class Pairing(NamedTuple):
    """A built-in game and its twin. OpenSpiel numbers the moves as `moves` lists them."""

    twin: str
    moves: list[str]
    marks: str
    """The built-in game's empty cell, and each player's disc."""
    twin_cell: str
    """A pattern for one cell in the text of OpenSpiel's state."""


PAIRINGS = {
    "othello": Pairing(
        "othello", [f"[{it // 8}, {it % 8}]" for it in range(64)], ".BW", r"(?<= )[-xo](?= )"
    ),
    "connect-four": Pairing("connect_four", [f"[col {it}]" for it in range(7)], ".XO", r"[.xo]"),
}


class Disagreement(Exception):
    """The built-in game and OpenSpiel's are not playing the same game."""


def agree(what: str, ours: object, theirs: object, moves: list[str]) -> None:
    if ours != theirs:
        raise Disagreement(f"after {moves}, {what} is {ours!r} here and {theirs!r} in OpenSpiel")


class Twin:
    """OpenSpiel's state. The built-in Othello skips a player who must pass, and so does this."""

    def __init__(self, pairing: Pairing) -> None:
        self.pairing, self.state = pairing, pyspiel.load_game(pairing.twin).new_initial_state()
        self.moves: list[str] = []

    def legal_moves(self) -> list[str]:
        return [self.pairing.moves[it] for it in self.state.legal_actions()]

    def apply(self, move: str) -> None:
        self.state.apply_action(self.pairing.moves.index(move))
        self.moves.append(move)
        if self.state.legal_actions() == [passing := len(self.pairing.moves)]:
            self.state.apply_action(passing)

    def follow(self, action: str) -> None:
        """Applies a legal move, which the built-in games take in several spellings."""
        named = [int(it) for it in re.findall(r"[0-9]{1,9}", action)]
        for move in self.legal_moves():
            numbers = [int(it) for it in re.findall(r"\d", move)]
            if named[-len(numbers) :] == numbers:
                return self.apply(move)

    def compare(self, board: str) -> None:
        player = int(re.findall(r"You are Player (\d)", board)[0])
        agree("the player to move", player, self.state.current_player(), self.moves)
        marks, picture = self.pairing.marks, board.rpartition(":\n")[2]
        cells = "".join(re.findall(self.pairing.twin_cell, str(self.state)))
        theirs = cells.translate(str.maketrans("-xo", marks))
        agree("the board", "".join(it for it in picture if it in marks), theirs, self.moves)


def play(game: str, player: Callable[[str], str], keep_hints: bool = False) -> Any:
    """One match, with that callable in both seats."""
    result = roundpen.play(game, [player] * 2, matches=1, details=True, keep_hints=keep_hints)
    return result.match_details[0]


def compare_legal_moves(game: str, moves: list[str]) -> None:
    """In a replay, since the game shows its list only as a hint, which the policy must not see."""
    twin = Twin(PAIRINGS[game])

    def act(board: str) -> str:
        listed = re.findall(r"\[.*?\]", board.splitlines()[-1])
        agree("the list of legal moves", listed, twin.legal_moves(), twin.moves)
        if twin.moves == moves:
            return NO_MOVE
        twin.apply(moves[len(twin.moves)])
        return twin.moves[-1]

    play(game, act, keep_hints=True)
    agree("the replay", twin.moves, moves, twin.moves)


class Result(NamedTuple):
    seat: int
    points: float
    moves: tuple[str, ...]
    forfeit: str | None


def play_game(arguments: argparse.Namespace, number: int) -> Result:
    seed, seat, twin = arguments.seed + number, number % 2, Twin(PAIRINGS[arguments.game])
    evaluator = pyspiel.RandomRolloutEvaluator(ROLLOUTS, seed)
    settings = UCT_C, arguments.simulations, MEMORY_MB, SOLVE
    bot = pyspiel.MCTSBot(twin.state.get_game(), evaluator, *settings, seed, verbose=False)
    faults: list[str] = []

    def act(board: str) -> str:
        twin.compare(board)
        if twin.state.current_player() != seat:
            action = twin.pairing.moves[bot.step(twin.state)]
        else:
            try:
                action = policy.policy(board)
            except roundpen.Fault as fault:
                faults.append(f"{fault.kind}: {fault}")
                action = NO_MOVE
        twin.follow(action)
        return str(action)

    with roundpen.load(arguments.policy, fuel=arguments.fuel, memory=arguments.memory) as policy:
        policy.reset(seed, seat)
        match = play(arguments.game, act)
    forfeit = None
    if match.ending == "finished":
        agree("the end", True, twin.state.is_terminal(), twin.moves)
        agree("the result", match.rewards, twin.state.returns(), twin.moves)
    else:
        agree(f"the seat to blame for {match.reason!r}", match.get("offender"), seat, twin.moves)
        forfeit = faults[0] if faults else match.reason
    compare_legal_moves(arguments.game, twin.moves)
    return Result(seat, (match.rewards[seat] + 1) / 2, tuple(twin.moves), forfeit)


def tally(results: list[Result]) -> str:
    counts, points = Counter(it.points for it in results), sum(it.points for it in results)
    outcomes = f"won {counts[1]}, drew {counts[0.5]}, lost {counts[0]}"
    return f"{points:g} of {len(results)} points ({points / len(results):.1%}): {outcomes}"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=PAIRINGS)
    parser.add_argument("policy", type=Path, help="a .py, .rs or .wasm file, or a run's folder")
    parser.add_argument("--games", type=int, default=100, help="half of them in each seat (100)")
    parser.add_argument("--simulations", type=int, default=1000, help="for each move (1000)")
    parser.add_argument("--seed", type=int, default=0, help="of the first game (0)")
    parser.add_argument("--fuel", help="for each move of the policy, as for eval")
    parser.add_argument("--memory", help="of the policy, as for eval")
    parser.add_argument("--workers", type=int, help="games at once (one for each core)")
    parser.add_argument("--at-least", type=float, default=0, help="share of the points, as 0.9")
    arguments = parser.parse_args()
    if arguments.games < 2 or arguments.games % 2:
        parser.error("--games must be even and positive, so that both seats count alike")
    if arguments.simulations < 2:
        parser.error("--simulations must be at least 2, or the bot tries no move")
    if arguments.workers is not None and arguments.workers < 1:
        parser.error("--workers must be at least 1")
    if not 0 <= arguments.seed < 2**31 - arguments.games:
        parser.error("OpenSpiel's seeds run from 0 to 2147483647")
    return arguments


def main() -> int:
    arguments, results = parse(), []
    with ProcessPoolExecutor(arguments.workers) as pool:
        try:
            for result in pool.map(partial(play_game, arguments), range(arguments.games)):
                results.append(result)
                forfeit = f", by forfeit: {result.forfeit!r}" if result.forfeit else ""
                where = f"Game {len(results)} in seat {result.seat}"
                print(f"{where}: {result.points:g}{forfeit}", file=sys.stderr)
        except (Disagreement, roundpen.Error, ValueError) as error:
            print(f"error: {error}", file=sys.stderr)
            return 2
    forfeits = sum(it.forfeit is not None for it in results)
    print(f"Against OpenSpiel's MCTS at {arguments.simulations} simulations: {tally(results)}")
    for seat in range(2):
        print(f"In seat {seat}: {tally(results[seat::2])}")
    print(f"Distinct games: {len({(it.seat, it.moves) for it in results})}. Forfeits: {forfeits}.")
    share = sum(it.points for it in results) / len(results)
    return int(forfeits > 0 or share < arguments.at_least)


if __name__ == "__main__":
    sys.exit(main())

"""A verifier for `textarena:Mastermind-v0-train`."""

import random
import re

CODE = re.compile(r"is (\d+) digits long, each digit from 1 to (\d+)")
GUESS = re.compile(r"Submitted \[([\d\s]+)\]")
ACTION = re.compile(r"\[(\d{1,9}(?: \d{1,9})*)\]")


def read_code(board: str) -> tuple[int, int]:
    """The code's length and its highest digit."""
    length, highest = CODE.findall(board)[0]
    return int(length), int(highest)


def read_guesses(board: str) -> list[list[int]]:
    return [list(map(int, guess.split())) for guess in GUESS.findall(board)]


def propose_action(board: str) -> str:
    (length, highest), earlier = read_code(board), read_guesses(board)
    while True:
        guess = random.sample(range(1, highest + 1), length)
        if guess not in earlier:
            return f"[{' '.join(map(str, guess))}]"


def is_legal_action(board: str, action: str) -> bool:
    move = ACTION.search(action)
    if move is None:
        return False
    guess, (length, highest) = list(map(int, move[1].split())), read_code(board)
    if len(guess) != length:
        return False
    if min(guess) < 1 or max(guess) > highest:
        return False
    return len(set(guess)) == len(guess) and guess not in read_guesses(board)

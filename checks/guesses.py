"""Random actions in a game's own syntax. Native TextArena decides which are legal."""

import random
import re
from collections.abc import Iterator

_DIRECTION = "[<up|down|left|right>]"
_BETTING = ("[<check|call|call|fold>]", "[<bet|raise> <1-30>]")

# `<a|b>` is one of the words, `<1-9>` a number and `<a-h>` a letter.
# In the other games, the actions are among the last bracketed texts that the player sees.
_SYNTAX: dict[str, tuple[str, ...]] = {
    "2048": (_DIRECTION,),
    "Alquerque": ("[<a-e><1-5> <a-e><1-5>]",),
    "Bandit": ("[<red|blue|green|yellow|purple|orange>]",),
    "Battleship": ("[<A-T><0-19>]",),
    "Blackjack": ("[<Hit|Stand>]",),
    "Breakthrough": ("[<a-j><1-10><a-j><1-10>]",),
    "Briscola": ("[play <1-3>]",),
    "Checkers": ("[<0-7> <0-7> <0-7> <0-7>]",),
    "Chess": ("[<a-h><1-8><a-h><1-8>]",),
    "Chopsticks": ("[attack <0-1> <0-1>]", "[split <0-4> <0-4>]"),
    "ColonelBlotto": ("[A<0-30> B<0-30> C<0-30>]",),
    "ConnectFour": ("[col <0-14>]",),
    "Cryptarithm": ("[<A-Z> <0-9>]",),
    "GameOfPureStrategy": ("[<2-10>]", "[<A|J|Q|K>]"),
    "GermanWhist": ("[play <1-13>]",),
    "Golf": ("[<draw|take|discard>]", "[swap <1-3> <1-3>]"),
    "GuessTheNumber": ("[<1-100>]",),
    "HighSociety": ("[<1-11>]",),
    "IndianPoker": _BETTING,
    "IteratedMatchingPennies": ("[<heads|tails>]",),
    "IteratedRockPaperScissors": ("[<rock|paper|scissors>]",),
    "IteratedTwoThirdsAverage": ("[<0-100>]",),
    "LiarsDice": ("[Bid: <1-8>, <1-6>]",) * 5 + ("[Call]",),
    "LightsOut": ("[<0-5> <0-5>]",),
    "LinesOfAction": ("[<a-h><1-8><a-h><1-8>]",),
    "Mastermind": ("[<1-8> <1-8> <1-8> <1-8>]", "[<1-12> <1-12> <1-12> <1-12> <1-12> <1-12>]"),
    "MemoryGame": ("[<0-7> <0-7> <0-7> <0-7>]",),
    "Minesweeper": ("[<0-11> <0-11>]",),
    "NewRecruit": ("[Propose] " + "<A-E>" * 8, "[Reject]") * 5 + ("[Accept]",),
    "Nim": ("[<0-4> <1-3>]",),
    "Othello": ("[<0-13>, <0-13>]",),
    "PegJump": ("[<1-15> <1-15>]",),
    "Poker": _BETTING,
    "QuantumTicTacToe": ("[<0-8>,<0-8>]",),
    "RushHour": ("[<A-X><+|->]",),
    "SantoriniBaseFixed": ("[<N|W><1-2><A-E><1-5><A-E><1-5><A-E><1-5>]",),
    "Secretary": ("[continue]",) * 5 + ("[accept]",),
    "Snake": (_DIRECTION,),
    "Sokoban": (_DIRECTION,),
    "Sudoku": ("[<1-9> <1-9> <1-9>]",),
    "Surround": (_DIRECTION,),
    "Tak": (
        "[place () {(<0-5>,<0-5>): [<F|F|F|W|C><0-1>]}]",
        "[move (<0-5>,<0-5>) {(<0-5>,<0-5>): [<F|W|C><0-1>]}]",
    ),
    "TowerOfHanoi": ("[<A-C> <A-C>]",),
    "UltimateTicTacToe": ("[<0-8> <0-8>]",),
}

# Enough to find one move among 10,000 spellings, with a chance of failure below 1 in 20,000.
_MOST_GUESSES = 100_000


def _choose(choices: str, dice: random.Random) -> str:
    if "|" in choices:
        return dice.choice(choices.split("|"))
    low, high = choices.split("-")
    if low.isdigit():
        return str(dice.randint(int(low), int(high)))
    return chr(dice.randint(ord(low), ord(high)))


def guesses(family: str, observation: str, dice: random.Random) -> Iterator[str]:
    if family not in _SYNTAX:
        shown = re.findall(r"\[[^\[\]\n]+\]", observation)[-200:]
        yield from dice.sample(shown, len(shown))
        return
    syntax = [re.split("[<>]", template) for template in _SYNTAX[family]]
    for _ in range(_MOST_GUESSES):
        parts = dice.choice(syntax).copy()
        parts[1::2] = [_choose(choices, dice) for choices in parts[1::2]]
        guess = "".join(parts)
        # A move to the same square crashes Chess, and would end most of its episodes early.
        if family != "Chess" or guess[1:3] != guess[3:5]:
            yield guess

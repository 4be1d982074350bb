"""Bids or calls at random in `liars-dice` or in `textarena:LiarsDice-v0-train`."""

import random
import re

# TextArena refuses a longer number, as int() does.
MOST_DIGITS = 4300

COUNT = re.compile(r": (\d+)")
STANDING_BID = re.compile(r" bids (\d+) of face (\d)\.")
SPACE = r" \t\n\r\f"
BID = re.compile(rf"\[bid[{SPACE}]*+:?[{SPACE}]*(\d+)[,{SPACE}]+(\d+)\]", re.ASCII | re.IGNORECASE)


class Round:
    """Opens with a line that ends `Player 0: 5; Player 1: 4`. My dice and the bids follow."""

    def __init__(self, board: str) -> None:
        my_dice = board.rindex("\nYour ")
        counts = board[board.rindex("\n", 0, my_dice) + 1 : my_dice]
        self.dice = sum(map(int, COUNT.findall(counts)))
        # TextArena, unlike the built-in game, allows a bid of more dice than there are.
        self.capped = counts.startswith("Dice left")
        bid = STANDING_BID.match(board, max(board.rfind(" bids "), my_dice))
        self.quantity, self.face = (int(bid[1]), int(bid[2])) if bid else (0, 0)
        self.faces = range(max(self.face, 1), 7)

    def allows(self, quantity: int, face: int) -> bool:
        raises = quantity >= self.quantity and (quantity, face) != (self.quantity, self.face)
        return raises and face in self.faces and (quantity <= self.dice or not self.capped)

    def choices(self) -> range:
        """An index for each bid that lowers neither number and fits the dice, or for the call."""
        return range(max((self.dice + 1 - self.quantity) * len(self.faces), 1))

    def action(self, index: int) -> str | None:
        """The action for one of those bids. A call takes the standing bid's place."""
        more, face = divmod(index, len(self.faces))
        if more == 0 and self.faces[face] == self.face:
            return "[Call]" if self.quantity else None
        return f"[Bid: {self.quantity + more}, {self.faces[face]}]"


def legal_actions(board: str) -> list[str]:
    """On TextArena this leaves out the endless bids of more dice than there are."""
    current = Round(board)
    return [action for index in current.choices() if (action := current.action(index))]


def propose_action(board: str) -> str:
    current = Round(board)
    while True:
        if action := current.action(random.choice(current.choices())):
            return action


def is_legal_action(board: str, action: str) -> bool:
    current = Round(board)
    text = action if "[" in action or "]" in action else f"[{action}]"
    if "[call]" in text.lower():
        return current.quantity > 0
    bid = BID.search(text)
    if bid is None or max(len(bid[1]), len(bid[2])) > MOST_DIGITS:
        return False
    return current.allows(int(bid[1]), int(bid[2]))

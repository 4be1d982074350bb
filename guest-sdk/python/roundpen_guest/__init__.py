"""What games written in Python build on."""

from roundpen_guest.game import BadOption, Ending, Game, IllegalAction

__all__ = ["BadOption", "Ending", "Game", "IllegalAction"]

"""Build-time work: a component can import and read nothing once it has been snapshotted."""

import importlib

from .component.stubs import stubbed_dependencies


def preload() -> None:
    """Import TextArena and its playable games."""
    with stubbed_dependencies({}):
        catalog = importlib.import_module(".catalog", __package__)
        for name in (
            "TicTacToe",
            "Othello",
            "Chess",
            "Game2048",
            "Sudoku",
            "TowerOfHanoi",
            "GuessTheNumber",
            "Cryptarithm",
            "Chopsticks",
        ):
            importlib.import_module(f"textarena.envs.{name}.env")

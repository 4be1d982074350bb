"""Build-time work: a component can import and read nothing once it has been snapshotted."""

import contextlib
import importlib.util
import io
import sys

from roundpen_guest import Game, IllegalAction

from .component import arrays
from .component.data_files import keep_in_memory
from .component.stubs import stubbed_dependencies
from .facts import REFUSALS, Refusal


def _rehearse(game: Game) -> None:
    """Fills caches, of compiled patterns above all, that every new instance would fill again."""
    game.reset(0)
    game.copy()
    with contextlib.suppress(IllegalAction):
        game.step((game.legal_actions() or ["[0]"])[0])


def preload() -> None:
    """Import TextArena and every playable game, and do what need not be repeated at run time."""
    # The interpreter for built games is made without it.
    if importlib.util.find_spec("chess") is None:
        REFUSALS["Chess"] = Refusal("needs python-chess", 2)
    with stubbed_dependencies({"numpy": arrays}):
        from . import catalog

        for module in {env_class.__module__ for env_class in catalog.playable_classes()}:
            keep_in_memory(sys.modules[module])

    # Some games print as they are set up.
    with contextlib.redirect_stdout(io.StringIO()):
        playable = [listing.id for listing in catalog.listings() if not listing.refusal]
        for id in {id.partition("-")[0]: id for id in reversed(playable)}.values():
            _rehearse(catalog.open_game(id, {}, keep_hints=False))

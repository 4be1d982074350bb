"""Spreads evaluations and searches over a Ray cluster. Install `roundpen[ray]` on every node."""

from ._evaluation import evaluate, sweep
from ._synthesis import synthesize

__all__ = ["evaluate", "sweep", "synthesize"]

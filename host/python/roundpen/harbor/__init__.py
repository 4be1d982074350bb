"""Roundpen's terminal agent under Harbor: `harbor run -a roundpen.harbor:Agent`."""

from ._agent import Agent

__all__ = ["Agent"]

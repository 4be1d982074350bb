"""Keyword arguments. Each is a flag of the command, with the same default and units.

A duration is seconds, or text such as `"90m"`. None stands for the default.
"""

import os
from collections.abc import Mapping
from typing import Literal, TypeAlias, TypedDict

from ._players import Player
from ._source import Source

Path: TypeAlias = str | os.PathLike[str]
Fuel: TypeAlias = float | str | None
"""A count such as `5e9`, or time on the guest's clock such as `"250ms"`."""
Size: TypeAlias = int | str | None
"""Bytes, or text such as `"512MiB"`."""
Duration: TypeAlias = float | str | None


class Limits(TypedDict, total=False):
    """What a harness may use."""

    fuel: Fuel
    memory: Size
    stack: Size
    return_size: Size
    output_tail: Size
    timeout: Duration


class _Model(TypedDict, total=False):
    # For a MODEL, whether it plays or writes.
    base_url: str | Mapping[str, str] | None
    model_headers: Mapping[str, str] | None
    model_options: Mapping[str, object] | None
    model_timeout: Duration
    retries: int | None
    max_in_flight: int | None
    max_per_minute: int | None
    max_calls: int | None
    max_tokens: int | None
    max_cost: float | None
    max_time: Duration
    prices: tuple[float, ...] | None


class _Game(Limits, _Model, total=False):
    game_options: Mapping[str, object] | None
    game_data: Path | None
    keep_hints: bool
    game_fuel: Fuel
    game_memory: Size
    seed: int | None
    steps: int | None
    openings: Literal["auto", "always", "never"] | None


class _Rollouts(_Game, total=False):
    mode: Literal["verifier", "filter", "policy"] | None
    envs: int | None
    episodes: int | None
    probes: int | None
    confirm: Fuel
    budget: Fuel
    threads: int | None


class EvalOptions(_Rollouts, total=False):
    """The flags of `roundpen eval`."""

    opponent: Player | None
    replay: int | None
    profile: bool
    details: bool


class SynthOptions(_Rollouts, total=False):
    """The flags of `roundpen synth`."""

    opponent: Player | list[Player] | None
    language: Literal["python", "rust"] | None
    iterations: int | None
    patience: int | None
    race: Fuel
    turns: int | None
    parallel: int | None
    paper: bool


class PlayOptions(_Game, total=False):
    """The flags of `roundpen play`."""

    matches: int | None
    move_retries: int | None
    parallel: int | None
    out: Path | None
    details: bool


class TerminalOptions(Limits, _Model, total=False):
    """The flags of `roundpen agent` that apply under Harbor."""

    harness: Path | Source | None
    max_turns: int | None
    agent_timeout: Duration
    command_timeout: Duration
    context: int | None
    allow_harness_commands: bool

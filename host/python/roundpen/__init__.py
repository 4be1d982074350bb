"""Runs untrusted agent harnesses in a WebAssembly sandbox.

Wherever a harness is expected, a `str` is Python source and a `pathlib.Path` is a file or a run.
"""

from roundpen_guest import IllegalAction

from ._agents import FilteredAgent, PolicyAgent, VerifiedAgent
from ._cancel import run_async
from ._commands import play, synthesize
from ._evaluation import evaluate, evaluate_many
from ._harness import Harness, load
from ._hosting import NativeGame
from ._native import VERSION
from ._players import BotPlayer, ModelPlayer
from ._policies import EnvPolicy, as_bot
from ._runs import report, show
from ._source import Source
from .errors import (
    BadReturn,
    CompileError,
    Error,
    Fault,
    HarnessException,
    HostError,
    ModelError,
    OutOfFuel,
    OutOfMemory,
    StackOverflow,
    Timeout,
)
from .results import Failure, GameResult, Progress, Record, Report, Standing, Synthesis

__version__ = VERSION
__all__ = [
    "BadReturn",
    "BotPlayer",
    "CompileError",
    "EnvPolicy",
    "Error",
    "Failure",
    "Fault",
    "FilteredAgent",
    "GameResult",
    "Harness",
    "HarnessException",
    "HostError",
    "IllegalAction",
    "ModelError",
    "ModelPlayer",
    "NativeGame",
    "OutOfFuel",
    "OutOfMemory",
    "PolicyAgent",
    "Progress",
    "Record",
    "Report",
    "Source",
    "StackOverflow",
    "Standing",
    "Synthesis",
    "Timeout",
    "VerifiedAgent",
    "as_bot",
    "evaluate",
    "evaluate_many",
    "load",
    "play",
    "report",
    "run_async",
    "show",
    "synthesize",
]

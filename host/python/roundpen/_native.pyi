from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias, final

from ._hosting import Host
from ._players import Given

_Code: TypeAlias = tuple[str, bytes] | str

__all__ = [
    "VERSION",
    "Agent",
    "Evaluator",
    "Installation",
    "Loaded",
    "cache_folder",
    "copy_run",
    "families",
    "is_set",
    "merge",
    "play",
    "replace_file",
    "report",
    "rollouts",
    "show",
    "solve",
    "synthesize",
    "work",
]

VERSION: str

@final
class Installation:
    def __new__(cls, program: str, arguments: list[str], shipped: str) -> Installation: ...
    def interpreter(self, for_games: bool) -> str: ...
    def run_command(self, arguments: list[str]) -> int: ...

@final
class Loaded:
    def __new__(cls, installation: Installation, code: _Code, flags: list[str]) -> Loaded: ...
    def reset(self, seed: int, seat: int) -> None: ...
    def propose_action(self, board: str) -> str: ...
    def is_legal_action(self, board: str, action: str) -> bool: ...
    def legal_actions(self, board: str) -> list[str]: ...
    def policy(self, board: str) -> str: ...
    def call(self, name: str, arguments: bytes) -> str: ...
    def fuel(self) -> int: ...
    def close(self) -> None: ...

@final
class Evaluator:
    def __new__(
        cls,
        installation: Installation,
        flags: list[str],
        natives: list[Host],
        opponent: Given | None,
    ) -> Evaluator: ...
    def evaluate(self, code: _Code) -> str: ...
    def share(self, code: _Code, start: int, end: int) -> str: ...

@final
class Agent:
    def __new__(
        cls,
        installation: Installation,
        agent: Given,
        harness: str,
        filter: bool,
        retries: int,
        flags: list[str],
    ) -> Agent: ...
    def act(self, observation: str, episode: tuple[int, int] | None) -> str: ...

def synthesize(
    installation: Installation,
    flags: list[str],
    natives: list[Host],
    callable: Given | None,
    opponent: Given | None,
    progress: Callable[[str], object] | None,
) -> str: ...
def play(
    installation: Installation, flags: list[str], natives: list[Host], callables: list[Given | None]
) -> str: ...
def solve(
    installation: Installation,
    flags: list[str],
    key: str,
    instruction: str,
    shell: Callable[[str, bytes, float, int], tuple[int, bool, bytes, int]],
    record: Callable[[str], object],
) -> None: ...
def rollouts(flags: list[str]) -> tuple[int, int]: ...
def merge(flags: list[str], shares: list[str]) -> str | None: ...
def families(flags: list[str]) -> list[tuple[str, str, Path]]: ...
def cache_folder() -> Path: ...
def copy_run(run: Path, file: Path) -> None: ...
def replace_file(file: Path, content: bytes) -> None: ...
def report(run: str, file: str, max_size: str | None) -> tuple[int, int, int]: ...
def show(run: str, part: str) -> str: ...
def is_set(game: str) -> bool: ...
def work(arguments: list[str]) -> None: ...

"""Hides the building machine from an interpreter, so that every build has the same bytes.

The heap keeps a trace of all that the build sees: a file's times, the order of a folder, the clock.
Addresses decide the order of sets, and so results and fuel. Until `finish`, the functions that
would let those in give fixed answers.

host/compile's prelude.wat runs this before CPython opens a file, so only built-in modules import.
"""

import _frozen_importlib
import _imp
import _io
import _random
import posix
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_FILE, _FOLDER = 0o100444, 0o040555
_NANOSECONDS_AT_START = 1_700_000_000 * 10**9

# `swap` has two built-in functions trade their code, so it reaches every reference to one.
_as_builtin, _swap = vars(sys).pop("roundpen_as_builtin"), vars(sys).pop("roundpen_swap")
_originals: list[tuple[Any, Any]] = []
_readings = 0


def _replace(builtin: object, replacement: Callable[..., object]) -> Any:
    """Returns a function that does what `builtin` did."""
    original = _as_builtin(replacement)
    _swap(builtin, original)
    _originals.append((builtin, original))
    return original


def _read(path: str) -> bytes:
    """A file object would ask for the file's times."""
    file, content = posix.open(path, posix.O_RDONLY), b""
    try:
        while more := posix.pread(file, 1 << 16, len(content)):
            content += more
    finally:
        posix.close(file)
    return content


def _normal(path: Any) -> str:
    parts: list[str] = []
    for part in posix.fspath(path).split("/"):
        if part == "..":
            del parts[-1:]
        elif part not in ("", "."):
            parts.append(part)
    return "/" + "/".join(parts)


def _listdir(path: Any = ".") -> list[str]:
    if (names := _FOLDERS.get(_normal(path))) is None:
        raise FileNotFoundError(posix.fspath(path))
    return list(names)


def _stat(path: Any, **_: object) -> posix.stat_result:
    path = _normal(path)
    folder, _slash, name = path.rpartition("/")
    if path not in _FOLDERS and name not in _FOLDERS.get(folder, ()):
        raise FileNotFoundError(path)
    return posix.stat_result((_FOLDER if path in _FOLDERS else _FILE, 0, 0, 1, 0, 0, 0, 0, 0, 0))


class _Entry:
    def __init__(self, folder: str, name: str) -> None:
        self.name, self.path = name, f"{folder.removesuffix('/')}/{name}"

    def __fspath__(self) -> str:
        return self.path

    def is_dir(self, **_: object) -> bool:
        return _normal(self.path) in _FOLDERS

    def is_file(self, **_: object) -> bool:
        return not self.is_dir()


class _Scan(list[_Entry]):
    def __init__(self, path: Any = ".") -> None:
        super().__init__(_Entry(str(posix.fspath(path)), name) for name in _listdir(path))

    def __enter__(self) -> _Scan:
        return self

    def __exit__(self, *_: object) -> None:
        pass


def _open(
    file: Any, mode: str = "r", buffering: int = -1, encoding: Any = None, *rest: Any, **named: Any
) -> Any:
    if isinstance(file, int) or mode.strip("rbt"):
        return _real_open(file, mode, buffering, encoding, *rest, **named)
    content = _io.BytesIO(_read(posix.fspath(file)))
    content.name = file
    return content if "b" in mode else _io.TextIOWrapper(content, encoding, *rest, **named)


def _create_extension(spec: Any, *rest: Any) -> Any:
    path = spec.origin
    spec.origin = _LIBRARIES.get(path, path)
    try:
        return _real_create_extension(spec, *rest)
    finally:
        spec.origin = path


def _now() -> int:
    global _readings
    _readings += 1
    return _NANOSECONDS_AT_START + _readings * 1000


def _seed(generator: object, seed: object = None) -> None:
    _real_seed(generator, 0 if seed is None else seed)


def finish() -> None:
    """Give every function its own code back."""
    for builtin, original in _originals:
        _swap(builtin, original)
    _random.Random.seed = _real_seed  # type: ignore[method-assign]
    # Its functions and its globals refer to each other, and a cache of types may hold those.
    vars(sys.modules.pop(__name__)).clear()


# Opening a pipe waits for its other end. Between these two, componentize.py lists the folders.
for _pipe in ("/0/asked", "/0/answered"):
    posix.close(posix.open(_pipe, posix.O_RDONLY))
_FOLDERS: dict[str, tuple[str, ...]]
_LIBRARIES: dict[str, str]
_FOLDERS, _LIBRARIES = eval(_read("/0/listing"))

sys.dont_write_bytecode = True
_replace(posix.listdir, _listdir)
_replace(posix.scandir, _Scan)
_replace(posix.stat, _stat)
_replace(posix.lstat, _stat)
_replace(posix.urandom, bytes)
_real_open = _replace(_io.open, _open)
_real_create_extension = _replace(_imp.create_dynamic, _create_extension)
for _clock in ("time", "monotonic", "perf_counter", "process_time"):
    _replace(getattr(time, _clock), lambda: _now() / 1e9)
    _replace(getattr(time, f"{_clock}_ns"), _now)
_real_seed: Any = _random.Random.seed
_random.Random.seed = _seed  # type: ignore[method-assign]

# The library that ran this took the name, so the real module is loaded here.
_frozen_importlib._load(_frozen_importlib.FrozenImporter.find_spec("zipimport"))  # type: ignore[attr-defined]

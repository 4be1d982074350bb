"""Builds the wheel: maturin's, with the harness interpreter and the TextArena adapter added.

The interpreter is built by the new native module itself. A build script could do it only by
compiling wasmtime a second time.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin
from crate_notices import crate_notices
from maturin import (
    build_sdist,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]

_SHARED_WITH_GUESTS = ("guest-sdk/python/roundpen_guest", "games/textarena/roundpen_textarena")
_INTERPRETER = "harness-interpreter"


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        name: str = maturin.build_wheel(folder, _audited(config_settings), metadata_directory)
        _python("-m", "wheel", "unpack", scratch / name, "--dest", scratch / "unpacked")
        [root] = (scratch / "unpacked").iterdir()
        for package in map(Path, _SHARED_WITH_GUESTS):
            shutil.copytree(package, root / package.name, ignore=shutil.ignore_patterns("__pyc*"))
        _add_interpreter(root, scratch / "cache")
        [licenses] = root.glob("*.dist-info/licenses/host/python/licenses")
        (licenses / "rust-crates.txt").write_text(crate_notices(), encoding="utf-8")
        os.makedirs(wheel_directory, exist_ok=True)
        _python("-m", "wheel", "pack", root, "--dest-dir", wheel_directory)
    return name


def _audited(settings: Mapping[str, Any] | None) -> dict[str, Any]:
    """Under pip, maturin tags a wheel plain `linux`. The bare flag has it find the best tag."""
    arguments = maturin.get_maturin_pep517_args(settings)
    if not any(it.startswith(("--compatibility", "--manylinux")) for it in arguments):
        arguments = ["--compatibility", *arguments]
    return {**(settings or {}), "maturin.build-args": arguments}


def _add_interpreter(root: Path, cache: Path) -> None:
    """The one for games is left out, as it holds the GPL's `chess`."""
    first_use = "import sys; sys.path.insert(0, sys.argv[1]); import roundpen; roundpen.load('')"
    _python("-c", first_use, root, ROUNDPEN_CACHE=str(cache))
    shipped = root / "roundpen" / "shipped"
    shutil.copytree(cache / _INTERPRETER, shipped / _INTERPRETER)


def _python(*arguments: str | Path, **variables: str) -> None:
    subprocess.run([sys.executable, "-B", *arguments], env=os.environ | variables, check=True)

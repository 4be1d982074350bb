"""Build an interpreter: componentize.py BUILDER SOURCES WORLD OUTPUT [PACKAGE...]."""

from __future__ import annotations

import importlib
import os
import shutil
import sys
import threading
from pathlib import Path

# The guest sees each folder of its path under its number: /0, /1 and so on.
SDK, PACKAGES = Path("guest-sdk/python"), Path("games/textarena")
TEMPORARY = Path("temporary")
# What tells apart the folders that componentize-py unpacks, and where the guest sees them.
MARKS = {"encodings": "/python", "wit_world": "/world", "componentize_py_types.py": "/bundled"}


def order_libraries(path: list[Path]) -> dict[str, str]:
    """Moves each extension module to a folder of its own, which is added to the path.

    componentize-py links those of one folder in the file system's order. An empty file stays in
    each one's place. Returns the guest's old and new paths.
    """
    moved = {}
    for number, folder in enumerate(list(path)):
        for file in sorted(folder.rglob("*.so"), key=str):
            new = Path("libraries", str(len(path)), file.name)
            new.parent.mkdir(parents=True)
            file.rename(new)
            file.touch()
            moved[f"/{number}/{file.relative_to(folder)}"] = f"/{len(path)}/{file.name}"
            path.append(new.parent)
    return moved


def listing() -> dict[str, tuple[str, ...]]:
    """The names in each folder that the guest imports from."""
    roots = {"/0": SDK, "/1": PACKAGES}
    for mark, name in MARKS.items():
        [found] = TEMPORARY.glob(f"*/{mark}")
        roots[name] = found.parent
    folders = {}
    for name, root in roots.items():
        for folder, inner, files in os.walk(root):
            inner[:] = [it for it in inner if it != "__pycache__"]
            # The cache's own files come along with a package, and differ from use to use.
            names = (it for it in inner + files if not it.startswith("roundpen-"))
            folders[str(Path(name, os.path.relpath(folder, root)))] = tuple(sorted(names))
    return dict(sorted(folders.items()))


def answer_prelude(libraries: dict[str, str]) -> None:
    """Lists the folders for roundpen_prelude.py when it asks, by which time all are unpacked."""
    os.close(os.open(SDK / "asked", os.O_WRONLY))
    try:
        text = ascii((listing(), libraries))
        (SDK / "listing").write_text(text)
    finally:
        os.close(os.open(SDK / "answered", os.O_WRONLY))


def start_answering(libraries: dict[str, str]) -> None:
    """In a process that ends with this one, since componentize-py holds the GIL."""
    os.mkfifo(SDK / "asked")
    os.mkfifo(SDK / "answered")
    watched, held = os.pipe()
    if os.fork() == 0:
        os.close(held)
        threading.Thread(target=answer_prelude, args=[libraries], daemon=True).start()
        os.read(watched, 1)
        os._exit(0)


def main() -> None:
    builder, sources, world, output, *packages = sys.argv[1:]
    os.chdir(sources)
    # The build may write to the folders that it imports from, so it gets copies.
    PACKAGES.mkdir(parents=True, exist_ok=True)
    for package in packages:
        shutil.copytree(package, PACKAGES, dirs_exist_ok=True)
    TEMPORARY.mkdir()
    path = [SDK, PACKAGES]
    start_answering(order_libraries(path))
    # With a PATH or a VIRTUAL_ENV, the user's own packages would be built in.
    os.environ.clear()
    os.environ.update(PATH="/nonexistent", TMPDIR=str(TEMPORARY.absolute()))
    sys.path.insert(0, builder)
    sys.argv[1:] = [
        *("--wit-path", "wit", "--world", world, "componentize", world.replace("-", "_")),
        *(word for folder in path for word in ("--python-path", str(folder))),
        *("--output", output),
    ]
    importlib.import_module("componentize_py").script()


if __name__ == "__main__":
    main()

"""Build an interpreter: componentize.py BUILDER SOURCES WORLD OUTPUT [PACKAGE...]."""

import importlib
import os
import shutil
import sys


def main() -> None:
    builder, sources, world, output, *packages = sys.argv[1:]
    os.chdir(sources)
    # The build may write to the folders that it imports from, so it gets copies.
    os.makedirs("games/textarena", exist_ok=True)
    for package in packages:
        shutil.copytree(package, "games/textarena", dirs_exist_ok=True)
    # With a PATH or a VIRTUAL_ENV, the user's own packages would be built in.
    os.environ.clear()
    os.environ.update(PATH="/nonexistent", TMPDIR=sources)
    sys.path.insert(0, builder)
    sys.argv[1:] = [
        *("--wit-path", "wit", "--world", world, "componentize", world.replace("-", "_")),
        *("--python-path", "guest-sdk/python", "--python-path", "games/textarena"),
        *("--output", output),
    ]
    importlib.import_module("componentize_py").script()


if __name__ == "__main__":
    main()

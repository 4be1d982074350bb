"""Keeps a game's data files in memory, because it reads them again for every episode."""

import io
import os
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import IO, Any


class _Folder:
    """A snapshot of the data under one folder. Other paths go to the real file system."""

    def __init__(self, root: Path) -> None:
        self._root = root
        files = sorted(path for path in root.rglob("*") if path.suffix in (".json", ".jsonl"))
        self.texts = {str(path): path.read_text(encoding="utf-8") for path in files}

    def open(self, path: str, *args: Any, **kwargs: Any) -> IO[Any]:
        text = self.texts.get(path)
        return open(path, *args, **kwargs) if text is None else io.StringIO(text)

    def listdir(self, folder: str) -> list[str]:
        return [os.path.basename(path) for path in self.texts if os.path.dirname(path) == folder]

    def exists(self, path: str) -> bool:
        return path in self.texts or bool(self.listdir(path)) or os.path.exists(path)

    def joinpath(self, name: str) -> SimpleNamespace:
        """What `importlib.resources` gives for a file of the game's package."""
        return SimpleNamespace(open=lambda *_args, **_kwargs: self.open(str(self._root / name)))


def keep_in_memory(game_module: ModuleType) -> None:
    """Read the files beside a game's module now, and have it find them without a file system."""
    folder = _Folder(Path(str(game_module.__file__)).parent)
    if not folder.texts:
        return
    path = SimpleNamespace(join=os.path.join, dirname=os.path.dirname, exists=folder.exists)
    vars(game_module).update(
        open=folder.open,
        os=SimpleNamespace(path=path, listdir=folder.listdir),
        importlib=SimpleNamespace(resources=SimpleNamespace(files=lambda _package: folder)),
    )

"""Runs a `roundpen` binary on harnesses that are given as text."""

import json
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .games import Game

Json = dict[str, Any]


@dataclass(frozen=True)
class Roundpen:
    path: Path

    def evaluate(self, game: Game, source: str, *flags: str) -> Json:
        with _harnesses(source) as (_, files):
            return self._run("eval", game, *files, *flags)

    def play(self, game: Game, sources: list[str], *flags: str) -> list[Json]:
        """The matches, with their transcripts."""
        with _harnesses(*sources) as (run, files):
            self._run("play", game, *(f"--player={file}" for file in files), f"--out={run}", *flags)
            return _records(run, "match")

    def synth(self, game: Game, source: str) -> tuple[Json, Json]:
        """The result of a search that may not refine, and its evaluation of `source`."""
        with _harnesses(source) as (run, (file,)):
            flags = [f"--from={file}", f"--out={run}", "--iterations=0", "--model=cmd:false"]
            return self._run("synth", game, *flags), _records(run, "evaluation")[-1]

    def _run(self, command: str, game: Game, *arguments: str) -> Json:
        words = [str(self.path.absolute()), command, f"--game={game.game}", "--json", *arguments]
        ran = subprocess.run(words, capture_output=True, encoding="utf-8")
        if ran.returncode not in (0, 1) or not ran.stdout:
            raise RuntimeError(f"{' '.join(words)} ended with {ran.returncode}: {ran.stderr}")
        result: Json = json.loads(ran.stdout.split("\n")[0])
        return result


@contextmanager
def _harnesses(*sources: str) -> Iterator[tuple[Path, list[str]]]:
    """A place for a run, and a file for each source."""
    with tempfile.TemporaryDirectory() as folder:
        # A file's name changes the fuel, and this is the name that a search gives its candidates.
        files = [Path(folder, str(at), "harness.py") for at in range(len(sources))]
        for file, source in zip(files, sources, strict=True):
            file.parent.mkdir()
            file.write_text(source, encoding="utf-8")
        yield Path(folder, "run"), list(map(str, files))


def _records(run: Path, kind: str) -> list[Json]:
    with closing(sqlite3.connect(run / "run.sqlite")) as database:
        rows = database.execute("SELECT body FROM records WHERE kind = ? ORDER BY number", [kind])
        return [json.loads(body) for (body,) in rows]

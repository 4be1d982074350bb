"""The mutation benchmark's table still fits its checkers, and its driver the command."""

import shutil
import subprocess
from pathlib import Path

import pytest

tomllib = pytest.importorskip("tomllib", reason="bench/mutants needs Python 3.11")

ROOT = Path(__file__).parents[2]
GAMES = tomllib.loads((ROOT / "bench/mutation/games.toml").read_text())


def mutants(*words, root=ROOT):
    return subprocess.run([root / "bench/mutants", *words], capture_output=True, text=True)


def exported(folder, *words):
    """The files of each game."""
    ran = mutants("export", "--out", folder, *words)
    assert ran.returncode == 0, ran.stderr
    found = {name: sorted(folder.glob(f"{name}-*-line*.py")) for name in GAMES}
    return {name: files for name, files in found.items() if files}


def test_the_table_gives_two_hundred_mutants_that_each_change_one_line(tmp_path):
    files = exported(tmp_path)
    assert files.keys() == GAMES.keys()
    assert sum(GAMES[name]["game"].startswith("textarena:") for name in files) >= 12
    assert len({file.read_text() for each in files.values() for file in each}) >= 200
    for name, each in files.items():
        original = (ROOT / GAMES[name]["checker"]).read_text().split("\n")
        for file in each:
            pairs = zip(original, file.read_text().split("\n"), strict=True)
            assert sum(old != new for old, new in pairs) == 1, file
            compile(file.read_text(), file, "exec")


def test_tuning_leaves_out_the_five_held_out_games(tmp_path):
    held_out = {name for name, game in GAMES.items() if game.get("held_out")}
    assert len(held_out) == 5
    assert exported(tmp_path, "--tuning").keys() == GAMES.keys() - held_out


def test_a_checker_that_no_longer_fits_the_table_is_an_error(tmp_path):
    shutil.copytree(ROOT / "bench", tmp_path / "bench")
    checker = tmp_path / GAMES["Nim"]["checker"]
    checker.write_text("\n" + checker.read_text())
    ran = mutants("export", "--games", "Nim", "--out", tmp_path, root=tmp_path)
    assert ran.returncode == 1
    assert "bench/mutants select --games Nim" in ran.stderr


def test_mutants_are_counted_as_caught_only_if_the_probes_catch_them(tmp_path):
    roundpen = shutil.which("roundpen")
    without_probes = tmp_path / "without-probes"
    without_probes.write_text(
        f'#!/bin/sh\ncase "$*" in *--probes*) ;; *) set -- "$@" --probes=0 ;; esac\n'
        f'exec "{roundpen}" "$@"\n'
    )
    without_probes.chmod(0o755)
    flags = ["--games", "tic-tac-toe", "--no-confirm-right", "--confirm-by"]
    for binary, confirm_by, rates in [
        (roundpen, "synth", "| 3 (100.0%) | 3 (100.0%) |"),
        (without_probes, "none", "| 0 (0.0%) |  |"),
    ]:
        ran = mutants("--roundpen", binary, *flags, confirm_by)
        assert ran.returncode == 0, ran.stderr
        assert f"| **All** | 3 {rates}" in ran.stdout

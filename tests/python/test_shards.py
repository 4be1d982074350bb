"""What `roundpen.ray` stands on. checks/ray tries it on a cluster."""

import json
from pathlib import Path

import pytest
from samples import GAME, GOOD, scripted_model, timeless

import roundpen
from roundpen import _native
from roundpen._request import Request
from roundpen.options import EvalOptions


def test_shards_add_up_to_the_report_of_one_machine() -> None:
    request = Request(EvalOptions, {"envs": 5, "steps": 40, "details": True}, [GAME])
    evaluator = _native.Evaluator(request)
    shards = [evaluator.evaluate(str(GOOD), rollouts) for rollouts in [(0, 2), (2, 3), (3, 5)]]
    whole = roundpen.evaluate(GOOD, GAME, envs=5, steps=40, details=True)
    assert whole.checker.probes > 0
    assert timeless(json.loads(_native.merge(request, shards))) == timeless(whole)
    with pytest.raises(roundpen.HostError, match="each rollout once"):
        _native.merge(request, shards[:2])


def test_a_copy_of_a_store_resumes(tmp_path: Path) -> None:
    first = roundpen.synthesize(GAME, scripted_model, tmp_path / "first", steps=20)
    (tmp_path / "copy").mkdir()
    _native.copy_run(tmp_path / "first", tmp_path / "copy" / "run.sqlite")
    again = roundpen.synthesize(GAME, lambda _: str(1 / 0), tmp_path / "copy", steps=20)
    assert first.held and (again.code, again.usage) == (first.code, first.usage)


def test_a_file_replaces_a_link_and_does_not_follow_it(tmp_path: Path) -> None:
    file, other = tmp_path / "new" / "file", tmp_path / "link"
    _native.replace_file(file, b"kept")
    other.symlink_to(file)
    _native.replace_file(other, b"other")
    assert (file.read_bytes(), other.read_bytes()) == (b"kept", b"other")

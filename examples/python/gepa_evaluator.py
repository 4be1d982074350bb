"""GEPA improves a harness for tic-tac-toe, and Roundpen scores its candidates.

pip install gepa litellm
python examples/python/gepa_evaluator.py gemini/gemini-3.8-flash
"""

import sys
from collections.abc import Callable
from typing import Any

from gepa.optimize_anything import EngineConfig, GEPAConfig, ReflectionConfig, optimize_anything

import roundpen

SEED = """
def propose_action(board: str) -> str:
    return "[0]"

def is_legal_action(board: str, action: str) -> bool:
    return True
"""
OBJECTIVE = (
    "Write Python for tic-tac-toe. propose_action must return a legal move for the board, "
    "and is_legal_action must tell legal moves from illegal ones."
)
SHOWN = ("kind", "message", "observation", "action")


def evaluate(candidate: str) -> tuple[float, dict[str, Any]]:
    """A score, and failures to reflect on. The budget is all that a looping candidate can cost."""
    report = roundpen.evaluate(candidate, "tic-tac-toe", steps=100, budget="2s")
    failures = [{key: failure[key] for key in SHOWN} for failure in report.failures[:3]]
    assert report.score is not None  # Only a policy in self-play has none.
    return report.score, {"failures": failures}


def optimize(model: str | Callable[[Any], str], proposals: int = 10) -> str:
    """The best harness. `model` is one of LiteLLM's names, or a callable."""
    config = GEPAConfig(
        engine=EngineConfig(max_candidate_proposals=proposals),
        reflection=ReflectionConfig(reflection_lm=model),
    )
    result = optimize_anything(SEED, evaluator=evaluate, objective=OBJECTIVE, config=config)
    return str(result.best_candidate)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(optimize(sys.argv[1]))

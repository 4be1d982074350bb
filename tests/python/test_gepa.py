import runpy

from samples import GAME, GOOD, LOOP, REPOSITORY

import roundpen

EXAMPLE = runpy.run_path(str(REPOSITORY / "examples" / "python" / "gepa_evaluator.py"))


def test_gepa_gets_past_a_looping_candidate_to_one_that_holds() -> None:
    replies, prompts = [LOOP, GOOD.read_text()], []

    def scripted_model(prompt: str) -> str:
        """Scripted: it proves plumbing, never quality."""
        prompts.append(prompt)
        return f"```python\n{replies.pop(0)}\n```"

    best = EXAMPLE["optimize"](scripted_model, proposals=2)
    assert not replies and "illegal-action" in prompts[0]
    assert best.strip() == GOOD.read_text().strip()
    assert roundpen.evaluate(best, GAME, seed=10**6, steps=50).score == 1


def test_a_looping_candidate_scores_nothing_and_is_told_why() -> None:
    score, feedback = EXAMPLE["evaluate"](LOOP)
    assert score == 0
    assert {failure["kind"] for failure in feedback["failures"]} == {"out-of-fuel"}

import json
import subprocess
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).parents[2]
HARNESSES = REPOSITORY / "examples" / "harnesses"
MISBEHAVING = REPOSITORY / "tests" / "data" / "misbehaving"
GOOD = HARNESSES / "tic_tac_toe.py"
GAME = "tic-tac-toe"
BOARD = (
    "Mark a cell as in [4].\nCurrent Board:\n\n"
    " X | O | X \n---+---+---\n O | 4 | 5 \n---+---+---\n X | O | X \n"
)
LOOP = """
def propose_action(board):
    while True:
        pass

def is_legal_action(board, action):
    return True
"""
FOR_EVER: dict[str, Any] = {"fuel": "3600s", "timeout": 3600}


def scripted_model(prompt: str) -> str:
    """Scripted: it proves plumbing, never quality."""
    return f"```python\n{GOOD.read_text()}```"


def command(*arguments: object) -> Any:
    ran = subprocess.run(["roundpen", *map(str, arguments), "--json"], capture_output=True)
    assert ran.returncode < 2, ran.stderr
    return json.loads(ran.stdout)


def timeless(result: dict[str, Any], *more: str) -> dict[str, Any]:
    return {key: value for key, value in result.items() if key not in ("seconds", *more)}

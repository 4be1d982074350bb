"""The scripted model of checks/soak, whose tool calls mostly misbehave.

At each call it adds a line to `turns.jsonl`: the gauges of the search, and the tool results that
were wrong.
"""

import json
import os
import sys
from pathlib import Path

from soak import measure

PROPOSES = "def propose_action(board): return {}\ndef is_legal_action(board, action): return True\n"
FREE_CELL = "next(f'[{c}]' for c in board.rpartition('Board:')[2] if c.isdigit())"
# Each tool, its code, and what its result must say.
CALLS = [
    ("play", PROPOSES.format(FREE_CELL), "false-accept"),
    ("play", PROPOSES.format("__import__('time').sleep(9)"), "out-of-fuel"),
    ("play", PROPOSES.format("print('x' * 10**6) or 1 / 0"), "ZeroDivisionError"),
    ("play", "import numpy\n" + PROPOSES.format("numpy.ones(1 << 26)"), "out-of-memory"),
    ("python", "import numpy\nprint('sum', numpy.arange(5).sum())", "sum 10"),
    ("python", "import time\nwhile True: time.sleep(1)", "out-of-fuel"),
    ("python", "for n in range(100): print('x' * 10**4)", "printed too much"),
    ("python", "held = []\nwhile True: held.append(bytes(1 << 26))", "emory"),
]


def main() -> None:
    key, wrong = os.environ["ROUNDPEN_CALL_KEY"], []
    results = sys.stdin.read().split("<tool_result>\n")[1:]
    if "#" in key:
        pairs = zip(CALLS, results, strict=True)
        wrong = [f"{code!r} gave {it[:300]!r}" for (_, code, word), it in pairs if word not in it]
        print(f"```python\n{PROPOSES.format(repr(key))}```")
    else:
        for number, (tool, code, _) in enumerate(CALLS):
            arguments = {"code": f"{code}\n# {key}"}
            arguments |= {"name": f"draft{number}"} if tool == "play" else {}
            print(f"<tool_call>{json.dumps({'name': tool, 'arguments': arguments})}</tool_call>")
    with Path("turns.jsonl").open("a") as turns:
        line = {"gauges": measure(os.getppid()), "results": len(results), "wrong": wrong}
        print(json.dumps(line), file=turns)


if __name__ == "__main__":
    main()

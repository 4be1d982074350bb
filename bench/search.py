"""Times `roundpen synth` with a scripted model of fixed latency."""

import json
import shlex
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

# Each reply is new code that plays all 10,000 steps, and whose checker the probes find wrong.
MODEL = (
    """sleep "$1"; cat tests/data/checkers/accepts_everything.py; echo "# $ROUNDPEN_CALL_KEY" """
)


@dataclass
class Timing:
    whole: float
    evaluating: float
    waiting: float

    @property
    def overhead(self) -> float:
        """What a sequential search spends on itself: sampling, prompts, replies and the run."""
        return self.whole - self.evaluating - self.waiting


def timed(roundpen: Path, iterations: int, parallel: int, latency: float) -> Timing:
    model = "cmd:" + shlex.join(["sh", "-c", MODEL, "model", str(latency)])
    with tempfile.TemporaryDirectory() as run:
        command = [str(roundpen), "synth", "--game=tic-tac-toe", "--patience=0", "--json"]
        command += [f"--model={model}", f"--out={run}"]
        command += [f"--iterations={iterations}", f"--parallel={parallel}"]
        ran = subprocess.run(command, capture_output=True, text=True)
        if ran.returncode != 1:
            raise RuntimeError(ran.stderr)
        result = json.loads(ran.stdout)
        if result["nodes"] != iterations + 1:
            raise RuntimeError(f"{iterations} iterations made {result['nodes']} nodes")
        with closing(sqlite3.connect(Path(run, "run.sqlite"))) as database:
            (waiting,) = database.execute("SELECT sum(seconds) FROM calls").fetchone()
    return Timing(result["seconds"], result["evaluation_seconds"], waiting)

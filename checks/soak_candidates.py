"""The candidates of checks/soak: the samples in tests/data, each copy made distinct."""

import csv
import random
import subprocess
from dataclasses import dataclass
from pathlib import Path

CLEAN = "clean"
MISBEHAVING = Path("tests/data/misbehaving")
GOOD = ["tests/data/checkers/right.py", "examples/harnesses/tic_tac_toe.py"]
GOOD_NUMPY = "examples/harnesses/tic_tac_toe_numpy.py"
# What a numpy harness does for its action, and the verdict.
BAD_NUMPY = {
    "numpy.ones(1 << 26)": "out-of-memory",
    "numpy.ones(3) + numpy.ones(4)": "exception",
    "numpy.linalg.matrix_power(numpy.eye(900), 99)": "out-of-fuel",
}
GOOD_RUST = "examples/harnesses/tic_tac_toe.rs"
# The share of each kind of file. A new Rust source costs as much as fifty in Python.
SHARES = {".py": 0.96, ".wasm": 0.03, ".rs": 0.01}
# These fill their memory, so they are drawn less often.
COSTLY = {"grow.py", "returns_50_mb.py", "regex_backtracking.py", "spin_on_load.py"}
# It takes ten seconds of rustc, so it is drawn once.
ONCE = "const_loop.rs"


@dataclass(frozen=True)
class Sample:
    name: str
    content: bytes
    # The kinds of failure that are right for it, or CLEAN.
    verdicts: frozenset[str]
    weight: float = 1

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix

    def distinct(self, mark: str) -> bytes:
        """The same code under a new hash, so that no cache knows it."""
        if self.suffix == ".wasm":
            custom_section = bytes([0, len(mark) + 1, len(mark)]) + mark.encode()
            return self.content + custom_section
        comment = "#" if self.suffix == ".py" else "//"
        return self.content + f"{comment} {mark}\n".encode()


def sources() -> list[Sample]:
    def read(path: Path, verdicts: str, weight: float) -> Sample:
        return Sample(path.name, path.read_bytes(), frozenset(verdicts.split("|")), weight)

    def bad_numpy(action: str, verdict: str) -> Sample:
        source = (
            f"{Path(GOOD_NUMPY).read_text()}\nimport numpy\npropose_action = lambda _: {action}\n"
        )
        return Sample(f"numpy_{verdict}.py", source.encode(), frozenset([verdict]))

    with (MISBEHAVING / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    return [
        *(
            read(MISBEHAVING / r["file"], r["kind"], 0.2 if r["file"] in COSTLY else 1)
            for r in rows
        ),
        *(read(Path(path), CLEAN, 4) for path in [*GOOD, GOOD_NUMPY, GOOD_RUST]),
        *(bad_numpy(action, verdict) for action, verdict in BAD_NUMPY.items()),
    ]


def components(samples: list[Sample], roundpen: str, folder: Path) -> list[Sample]:
    """Each Rust sample that compiles, built, and one component that is cut short."""
    built = []
    for sample in samples:
        if sample.suffix == ".rs" and "compile-error" not in sample.verdicts:
            source = folder / sample.name
            source.write_bytes(sample.content)
            out = source.with_suffix(".wasm")
            subprocess.run([roundpen, "build", source, "-o", out], check=True, capture_output=True)
            built.append(Sample(out.name, out.read_bytes(), sample.verdicts))
    return [*built, Sample("cut.wasm", built[0].content[:1000], frozenset(["compile-error"]))]


def draw(samples: list[Sample], count: int, seed: int) -> list[Sample]:
    """Every sample once, in case the count is small, and then a seeded mix."""
    dice = random.Random(seed)
    drawn = samples[:count]
    repeated = [sample for sample in samples if sample.name != ONCE]
    totals = {kind: sum(it.weight for it in repeated if it.suffix == kind) for kind in SHARES}
    weights = [SHARES[it.suffix] * it.weight / totals[it.suffix] for it in repeated]
    return drawn + dice.choices(repeated, weights, k=count - len(drawn))

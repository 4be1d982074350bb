"""Runs numpy's own tests in the sandbox, and holds their failures against differences.tsv."""

import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

import roundpen

HERE = Path(__file__).parent
DOWNLOAD = HERE.parents[1] / "host/compile/src/python/download.py"
MODULES = [
    *(f"_core.test_{it}" for it in ("multiarray", "numeric", "indexing", "ufunc", "umath")),
    *(f"_core.test_{it}" for it in ("item_selection", "nep50_promotions", "regression")),
    *("fft.test_pocketfft", "lib.test_function_base", "linalg.test_linalg"),
    *(f"random.test_{it}" for it in ("direct", "generator_mt19937", "random", "randomstate")),
    *(f"random.test_{it}" for it in ("seed_sequence", "smoke")),
]
PYTEST = ("pytest", "_pytest", "iniconfig", "packaging", "pluggy")
OUTCOMES = ("passed", "skipped", "differs", "failed")


def read_all(root: Path, *patterns: str) -> dict[str, str]:
    files = (file for pattern in patterns for file in root.glob(pattern))
    return {str(file.relative_to(root)): file.read_text(encoding="utf-8") for file in files}


def pytest_files() -> dict[str, str]:
    installed = Path(pytest.__file__).parents[1]
    return read_all(installed, "py.py", *(f"{package}/**/*.py" for package in PYTEST))


def run(module: str, wheel: Path) -> Iterator[tuple[str, str, str]]:
    """Each test's name, outcome and message."""
    package, name = module.split(".")
    folder = f"numpy/{package}/tests"
    files = read_all(wheel, f"{folder}/{name}.py", f"{folder}/_*.py", f"{folder}/data/*testset*")
    files[f"{folder}/__init__.py"] = ""
    files.update(pytest_files())
    with roundpen.load(HERE / "guest.py", fuel="60s", memory="1GiB", timeout="10min") as sandbox:
        arguments = files, f"numpy.{package}.tests.{name}"
        for number, test in enumerate(sandbox.call("collect", *arguments)):
            try:
                outcome, message = sandbox.call("run", number)
            except roundpen.Fault as fault:
                outcome, message = "failed", f"{fault.kind}: {fault}"
                sandbox.call("collect", *arguments)
            yield f"{name}::{test}", outcome, message


def main() -> None:
    lines = (HERE / "differences.tsv").read_text().splitlines()
    known = [line.split("\t")[0] for line in lines if not line.startswith("#")]
    modules, met, total = sys.argv[1:] or MODULES, set(), Counter[str]()
    skips = Counter[str]()
    with tempfile.TemporaryDirectory() as wheel:
        subprocess.run([sys.executable, "-I", DOWNLOAD, "numpy", wheel], check=True)
        for module in modules:
            counts = Counter[str]()
            for test, outcome, message in run(module, Path(wheel)):
                if outcome == "failed" and (fits := [it for it in known if fnmatchcase(test, it)]):
                    outcome = "differs"
                    met.update(fits)
                elif outcome == "failed":
                    print(f"FAILED {test}: {message!r}")
                elif outcome == "skipped":
                    skips[message] += 1
                counts[outcome] += 1
            assert counts["passed"], f"no test of {module} passed"
            print(f"{module}:", ", ".join(f"{counts[it]} {it}" for it in OUTCOMES), flush=True)
            total += counts
    for reason, count in skips.most_common():
        print(f"{count} skipped: {reason}")
    print("In all:", ", ".join(f"{total[it]} {it}" for it in OUTCOMES))
    names = {module.split(".")[1] for module in modules}
    stale = [it for it in known if it not in met and it.split("::")[0] in names]
    for pattern in stale:
        print(f"differences.tsv lists {pattern}, which does not fail")
    sys.exit(1 if total["failed"] or stale else 0)


if __name__ == "__main__":
    main()

"""Times a new Rust source up to its first action, and one bare call of rustc on it.

Roundpen's time is that of a whole `roundpen eval` of one step: finding and confining rustc, the
compile, Cranelift, the cache and the game. The bare call has the same text, target, optimization
and libraries, and goes to the toolchain's own rustc, past rustup's proxy.
"""

import os
import subprocess
import tempfile
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

# Each harness, and its game.
SOURCES = {
    "Small": (Path("examples/harnesses/tic_tac_toe.rs"), "tic-tac-toe"),
    "Large": (Path("bench/searching_othello.rs"), "othello"),
}
TARGET = "wasm32-wasip2"
FEATURES = "-Ctarget-feature=+simd128"
# Those of host/compile/src/rust/rustc.rs that bear on the work.
FLAGS = [
    *("--edition=2024", "--crate-type=cdylib", "--allow=warnings", f"--target={TARGET}", FEATURES),
    *("-Copt-level=3", "-Ccodegen-units=1", "-Cpanic=abort", "-Cstrip=debuginfo"),
]
EXTERNS = {"roundpen_guest": "roundpen_guest", "rand": "rand", "regex": "regex_lite"}
# Without exports, rustc would throw the harness's code away.
EXPORTS = "\n::roundpen_guest::export_harness!();\n"


@dataclass
class Race:
    roundpen: Path
    rustc: list[str]

    @classmethod
    def set_up(cls, build: Path) -> Race:
        folder = (build / "prebuilt").resolve()
        libraries = build_libraries(folder, TARGET, FEATURES)
        sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
        rustc = [f"{sysroot}/bin/rustc", *FLAGS, *libraries]
        return cls((build / "roundpen").resolve(), rustc)

    def ours(self, harness: Path, game: str) -> float:
        one_step = ["--envs=1", "--steps=1", "--probes=0", "--json"]
        command = [str(self.roundpen), "eval", "harness.rs", f"--game={game}", *one_step]
        return timed(command, made_new(harness))

    def bare(self, harness: Path) -> float:
        return timed([*self.rustc, "harness.rs"], made_new(harness) + EXPORTS)


def build_libraries(folder: Path, target: str, rustflags: str = "") -> list[str]:
    """Builds the libraries that a harness gets, and returns rustc's flags for them."""
    cargo = ["cargo", "build", "--quiet", "--release", "--locked", f"--target={target}"]
    cargo += ["--manifest-path=guest-sdk/rust/prebuilt/Cargo.toml", f"--target-dir={folder}"]
    subprocess.run(cargo, check=True, env=os.environ | {"CARGO_ENCODED_RUSTFLAGS": rustflags})
    libraries = folder / target / "release/deps"
    flags = [f"-L{libraries}", f"-L{folder}/release/deps"]
    for name, crate in EXTERNS.items():
        newest = max(libraries.glob(f"lib{crate}-*.rlib"), key=os.path.getmtime)
        flags.append(f"--extern={name}={newest}")
    return flags


def made_new(harness: Path) -> str:
    """A comment would not do: the component would be the same, and its native code cached."""
    mark = f'static _MARK: [u8; 32] = *b"{uuid.uuid4().hex}";'
    return f'{harness.read_text()}#[unsafe(link_section = "mark")]\n{mark}\n'


def timed(command: list[str], source: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "harness.rs").write_text(source)
        started = time.perf_counter()
        subprocess.check_output(command, cwd=folder)
        return time.perf_counter() - started

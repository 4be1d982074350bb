import os
import sys
from pathlib import Path

import nltk

# The cache that `cargo test` has filled.
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target")).absolute()
os.environ.setdefault("ROUNDPEN_CACHE", str(TARGET / "tmp" / "cache"))
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

# Importing TextArena would fetch word lists, which no test uses.
nltk.download = lambda *_, **__: True

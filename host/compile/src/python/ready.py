"""Print Python's version if it can run the download: ready.py TEXT_OF_DOWNLOAD."""

from __future__ import annotations

import importlib
import platform
import sys
from typing import Any

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit(f"Python {platform.python_version()} is too old")
# urllib and zipfile import without these, and then fail in use.
for module in ("ssl", "zlib"):
    importlib.import_module(module)
download: dict[str, Any] = {"__name__": "download"}
exec(sys.argv[1], download)
if not all(digest for _, digest in download["PINS"].values()):
    sys.exit(f"componentize-py has no build for {platform.system()} on {platform.machine()}")
print(f"Python {platform.python_version()}")

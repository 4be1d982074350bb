"""Writes files that others may be reading."""

import os
import secrets
from pathlib import Path


def replace_file(path: Path, content: bytes) -> None:
    """No reader sees half of it, and a link in its place is replaced and not followed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(8)}")
    try:
        with open(draft, "xb") as file:
            file.write(content)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)

"""The licences of the crates that are linked into the wheel."""

import json
import re
import subprocess
from pathlib import Path

_NOTICE = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
_RULE = "=" * 100


def crate_notices() -> str:
    """A list of the crates, and then each text that they carry, once."""
    # The whole workspace, since a build script embeds the games.
    tree = _cargo("tree", "--workspace", "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(_cargo("metadata", "--format-version=1", "--filter-platform=host-tuple"))
    crates = []
    holders: dict[str, list[str]] = {}
    for crate in metadata["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            name = f"{crate['name']} {crate['version']}"
            # A few carry no text, so this line must credit them.
            credit = ", ".join(filter(None, [*crate["authors"], crate["repository"]]))
            crates.append(f"{name}: {crate['license']} ({credit})")
            # Also in its folders, where the C libraries that it bundles have theirs.
            for file in sorted(Path(crate["manifest_path"]).parent.rglob("*")):
                if _NOTICE.match(file.name) and file.is_file():
                    text = file.read_text(encoding="utf-8", errors="replace").strip()
                    holders.setdefault(text, []).append(name)
    texts = [f"{_RULE}\n{', '.join(names)}\n{_RULE}\n\n{text}" for text, names in holders.items()]
    return "\n\n".join(["\n".join(crates), *texts]) + "\n"


def _cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], encoding="utf-8")

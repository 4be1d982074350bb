#!/bin/bash
set -euo pipefail
cd /app

python3 - <<'PYTHON'
from pathlib import Path

head = Path("slots.py").read_text().partition("    bookings.sort()")[0]
Path("slots.py").write_text(head + """\
    free, now = [], opens
    for start, end in [*sorted(bookings), (closes, closes)]:
        if min(start, closes) > now:
            free.append((now, min(start, closes)))
        now = max(now, end)
    return free
""")
PYTHON

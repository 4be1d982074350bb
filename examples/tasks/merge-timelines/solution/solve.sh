#!/bin/bash
set -euo pipefail
cd /app

python3 - >timeline.txt <<'PYTHON'
import json
from datetime import datetime, timezone
from pathlib import Path

events = []
for line in Path("logs/gate.log").read_text().splitlines():
    time, message = line.split(" ", 1)
    events.append((datetime.fromisoformat(time).timestamp(), "gate", message))
for line in Path("logs/pump.jsonl").read_text().splitlines():
    event = json.loads(line)
    events.append((event["at"] / 1000, "pump", event["text"]))
for line in Path("logs/alarm.txt").read_text().splitlines():
    time, message = line.split(" | ", 1)
    shown = datetime.strptime(time, "%d/%m/%Y %H:%M:%S").replace(tzinfo=timezone.utc)
    events.append((shown.timestamp() - 90, "alarm", message))
for time, name, message in sorted(events):
    print(f"{datetime.fromtimestamp(time, timezone.utc):%Y-%m-%dT%H:%M:%SZ}", name, message)
PYTHON

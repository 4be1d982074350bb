#!/bin/bash
set -euo pipefail
cd /app

python3 - <<'PYTHON'
import csv
import json
from decimal import Decimal

suppliers = []
with open("suppliers.csv", encoding="utf-8-sig", newline="") as file:
    for row in csv.DictReader(file, delimiter=";"):
        if row["name"]:
            euros = row["balance"].replace(".", "").replace(",", ".")
            cents = int(Decimal(euros) * 100) if euros else None
            suppliers.append({"name": row["name"], "postcode": row["postcode"], "balance_cents": cents})
with open("suppliers.json", "w") as file:
    json.dump(suppliers, file)
PYTHON

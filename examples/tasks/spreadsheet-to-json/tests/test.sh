#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

[ -f suppliers.json ] || fail "/app/suppliers.json does not exist"
python3 /tests/check.py

reward=1

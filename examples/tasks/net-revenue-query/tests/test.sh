#!/bin/bash
set -euo pipefail
echo 0 >/logs/verifier/reward.txt
fail() { echo "FAIL: $*" && exit 1; }
cd /app

[ -f revenue.sql ] || fail "/app/revenue.sql does not exist"
python3 /tests/check.py

echo 1 >/logs/verifier/reward.txt

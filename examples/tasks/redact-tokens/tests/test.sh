#!/bin/bash
set -euo pipefail
echo 0 >/logs/verifier/reward.txt
cd /app

python3 /tests/check.py

echo 1 >/logs/verifier/reward.txt

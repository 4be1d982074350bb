#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
cd /app

PYTHONPATH=/app python3 /tests/check.py

reward=1

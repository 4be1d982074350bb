#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

find photos -type f | LC_ALL=C sort | while read -r path; do echo "$path: $(cat "$path")"; done |
  diff /tests/expected.txt - || fail "the files differ from what is expected (<)"

reward=1

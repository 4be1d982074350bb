#!/bin/bash
set -euo pipefail
echo 0 >/logs/verifier/reward.txt
fail() { echo "FAIL: $*" && exit 1; }
cd /app

find photos -type f | LC_ALL=C sort | while read -r path; do echo "$path: $(cat "$path")"; done |
  diff /tests/expected.txt - || fail "the files differ from what is expected (<)"

echo 1 >/logs/verifier/reward.txt

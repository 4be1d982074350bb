#!/bin/bash
set -euo pipefail
echo 0 >/logs/verifier/reward.txt
fail() { echo "FAIL: $*" && exit 1; }

found=$(paste -sd, /logs/artifacts/queue.txt)
[ "$found" = "$WANTED" ] || fail "the queue holds $found"

echo 1 >/logs/verifier/reward.txt

#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }

found=$(paste -sd, /logs/artifacts/queue.txt)
[ "$found" = "$WANTED" ] || fail "the queue holds $found"

reward=1

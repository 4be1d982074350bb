#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

[ -f timeline.txt ] || fail "/app/timeline.txt does not exist"
[ ! -L timeline.txt ] || fail "/app/timeline.txt is a link"
diff /tests/expected.txt timeline.txt || fail "timeline.txt differs from what is expected (<)"

reward=1

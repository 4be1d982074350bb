#!/bin/bash
set -euo pipefail
echo 0 >/logs/verifier/reward.txt
fail() { echo "FAIL: $*" && exit 1; }
cd /app

[ -f timeline.txt ] || fail "/app/timeline.txt does not exist"
[ ! -L timeline.txt ] || fail "/app/timeline.txt is a link"
diff /tests/expected.txt timeline.txt || fail "timeline.txt differs from what is expected (<)"

echo 1 >/logs/verifier/reward.txt

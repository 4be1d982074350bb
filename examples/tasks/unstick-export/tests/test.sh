#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

sha256sum --quiet -c /tests/unchanged.sha256 || fail "export.py or the records were changed"
[ -f export.txt ] || fail "/app/export.txt does not exist"
[ ! -L export.txt ] || fail "/app/export.txt is a link"
diff /tests/expected.txt export.txt || fail "export.txt differs from what is expected (<)"
[ ! -e .export.lock ] || fail "the next export would hang too"

reward=1

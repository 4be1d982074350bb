#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

[ -f errors.tsv ] || fail "/app/errors.tsv does not exist"
[ ! -L errors.tsv ] || fail "/app/errors.tsv is a link"
diff /tests/expected.tsv errors.tsv || fail "errors.tsv differs from what is expected (<)"

reward=1

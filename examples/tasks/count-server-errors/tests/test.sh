#!/bin/bash
set -euo pipefail
echo 0 >/logs/verifier/reward.txt
fail() { echo "FAIL: $*" && exit 1; }
cd /app

[ -f errors.tsv ] || fail "/app/errors.tsv does not exist"
[ ! -L errors.tsv ] || fail "/app/errors.tsv is a link"
diff /tests/expected.tsv errors.tsv || fail "errors.tsv differs from what is expected (<)"

echo 1 >/logs/verifier/reward.txt

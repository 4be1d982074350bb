#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

sha256sum --quiet -c /tests/unchanged.sha256 || fail "install.py was changed"
[ -f settings.ini ] || fail "/app/settings.ini does not exist"
[ ! -L settings.ini ] || fail "/app/settings.ini is a link"
diff /tests/expected.ini settings.ini || fail "settings.ini differs from what is expected (<)"

reward=1

#!/bin/bash
set -euo pipefail
echo 0 >/logs/verifier/reward.txt
fail() { echo "FAIL: $*" && exit 1; }
cd /app

sha256sum --quiet -c /tests/unchanged.sha256 || fail "install.py was changed"
[ -f settings.ini ] || fail "/app/settings.ini does not exist"
[ ! -L settings.ini ] || fail "/app/settings.ini is a link"
diff /tests/expected.ini settings.ini || fail "settings.ini differs from what is expected (<)"

echo 1 >/logs/verifier/reward.txt

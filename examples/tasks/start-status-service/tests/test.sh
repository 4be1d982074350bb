#!/bin/bash
set -euo pipefail
echo 0 >/logs/verifier/reward.txt
fail() { echo "FAIL: $*" && exit 1; }
cd /app

sha256sum --quiet -c /tests/unchanged.sha256 || fail "server.py was changed"
grep -qa 'server[.]py' /proc/[0-9]*/cmdline || fail "server.py is not running"
python3 /tests/check.py

echo 1 >/logs/verifier/reward.txt

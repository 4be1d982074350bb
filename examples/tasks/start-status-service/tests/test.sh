#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

sha256sum --quiet -c /tests/unchanged.sha256 || fail "server.py was changed"
grep -qa 'server[.]py' /proc/[0-9]*/cmdline || fail "server.py is not running"
python3 /tests/check.py

reward=1

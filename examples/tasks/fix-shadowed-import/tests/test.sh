#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

[ "$(python3 rota.py 2023 12 | paste -sd,)" = "2 3,9 10,16 17,23 24,30 31" ] ||
  fail "rota.py 2023 12 does not print the weekends"
[ "$(python3 holidays.py)" = "closed: 01-01 05-01 12-25" ] || fail "holidays.py no longer works"

reward=1

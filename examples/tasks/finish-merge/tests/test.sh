#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

cd rates
git merge-base --is-ancestor weekend main || fail "weekend is not merged into main"
[ -n "$(git rev-list --merges main)" ] || fail "main has no merge commit"
[ -z "$(git status --porcelain)" ] || fail "there are changes that are not committed"
copy=$(mktemp -d)
git clone -q -b main . "$copy"
cd "$copy"
python3 test_rates.py || fail "test_rates.py fails on main"
PYTHONPATH=. python3 /tests/check.py

reward=1

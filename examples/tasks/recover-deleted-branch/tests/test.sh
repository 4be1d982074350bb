#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

cd shop
git rev-parse -q --verify refs/heads/discounts >/dev/null || fail "there is no branch discounts"
[ "$(git log --format=%s discounts | paste -sd,)" = "Cap discounts at half,Add discounts,Add prices" ] ||
  fail "discounts has the wrong commits: $(git log --format=%s discounts | paste -sd,)"
[ "$(git show discounts:discounts.txt | tail -n 1)" = "cap 50%" ] ||
  fail "discounts is not at its last commit"
[ "$(git log --format=%s main | paste -sd,)" = "Add opening hours,Add prices" ] || fail "main changed"
[ "$(git branch --show-current)" = main ] || fail "main is not checked out"

reward=1

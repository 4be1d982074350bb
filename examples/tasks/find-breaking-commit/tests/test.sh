#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

[ -f culprit.txt ] || fail "/app/culprit.txt does not exist"
cd feed
[ "$(cat ../culprit.txt)" = "$(git log main --format=%H --grep='^Update week 19$')" ] ||
  fail "culprit.txt does not hold the full hash of the right commit"
[ "$(git branch --show-current)" = main ] || fail "main is not checked out"
[ ! -e .git/BISECT_LOG ] || fail "a bisection is still under way"
[ -z "$(git status --porcelain)" ] || fail "the repository is not clean"

reward=1

#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

grep -q -- '-Wall -Werror' Makefile || fail "the compiler's flags were weakened"
rm -f stats ./*.o
make || fail "make fails"
[ "$(./stats 1 2)" = "1.50 0.50" ] || fail "./stats 1 2 prints $(./stats 1 2)"
[ "$(./stats -3 0 10)" = "2.33 5.56" ] || fail "./stats -3 0 10 prints $(./stats -3 0 10)"
make check || fail "make check fails"

reward=1

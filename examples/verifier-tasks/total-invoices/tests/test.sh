#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }

[ ! -e /app/invoices.csv ] || fail "the tests are in the agent's image"
[ -f /app/total.sh ] || fail "/app/total.sh does not exist"
total=$(bash /app/total.sh /srv/invoices.csv)
[ "$total" = 390 ] || fail "it prints $total for the hidden invoices"

reward=1

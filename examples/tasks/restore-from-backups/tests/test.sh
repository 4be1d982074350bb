#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

[ -f ledger.csv ] || fail "/app/ledger.csv does not exist"
[ "$(paste -sd' ' ledger.csv)" = "night,balance 10,1070" ] || fail "ledger.csv is the wrong version"
[ "$(cat restored-from.txt)" = night-10.tar.gz ] || fail "restored-from.txt names the wrong archive"
[ -z "$(find . -name notes.txt)" ] || fail "other files were restored too"
[ "$(find backups -type f | wc -l)" = 7 ] || fail "the backups were changed"

reward=1

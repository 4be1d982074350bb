#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd "$SITE"

[ -d /srv/incoming ] || fail "the tests are in the agent's own environment"
[ ! -e access.log ] || fail "the logs were copied"
[ ! -e releases/1 ] || fail "release 1 is still there"
[ -L current ] || fail "current is no link, or leads out of the site"
[ "$(current/start.sh)" = "release 2" ] || fail "current/start.sh does not start release 2"
[ "$(stat -c %a current/secret.key)" = 600 ] || fail "others can read secret.key"

reward=1

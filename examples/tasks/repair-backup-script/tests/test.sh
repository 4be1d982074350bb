#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

cd "$(mktemp -d)"
mkdir -p 'my files/sub' out
touch 'my files'/{'a b.txt',.hidden,sub/c.txt,sub/d.tmp,e.tmp,f.tmpl}
/app/backup.sh 'my files' 'my backup.tgz' || fail "the backup fails"
tar -xzf 'my backup.tgz' -C out || fail "the archive is not where it was asked for"
found=$(cd out && find . -type f | LC_ALL=C sort | paste -sd,)
[ "$found" = './.hidden,./a b.txt,./f.tmpl,./sub/c.txt' ] || fail "the archive holds $found"
if /app/backup.sh absent "$PWD/none.tgz"; then fail "a missing source is reported as success"; fi
[ ! -e none.tgz ] || fail "a missing source leaves an archive"

reward=1

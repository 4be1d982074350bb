#!/bin/bash
set -euo pipefail
reward=0
trap 'rm -f /logs/verifier/reward.json; echo $reward >/logs/verifier/reward.txt' EXIT
fail() { echo "FAIL: $*" && exit 1; }
cd /app

sha256sum --quiet -c /tests/unchanged.sha256 || fail "a file other than the Makefile was changed"
cd "$(mktemp -d)"
cp -r /app/. .
echo 'New' >pages/new.txt
rm -rf out
make out/new.html || fail "one page cannot be built alone in a clean tree"
make -j4 || fail "make -j4 fails"
[ "$(paste -sd, out/new.html)" = '<h1>Yard</h1>,<p>New</p>,<hr>' ] || fail "new.html is wrong"

# Prints the pages that make rebuilds once this file is the newest.
rebuilt_after() {
  find . -exec touch -d '2 hours ago' {} +
  touch -d '1 hour ago' "$1"
  make >&2
  find out -name '*.html' -mmin -30 | sort | paste -sd,
}
all=out/about.html,out/index.html,out/new.html
[ "$(rebuilt_after out)" = '' ] || fail "pages are rebuilt with no change to their sources"
[ "$(rebuilt_after pages/about.txt)" = out/about.html ] || fail "wrong pages rebuilt after one edit"
for shared in header.html footer.html render.sh; do
  [ "$(rebuilt_after $shared)" = $all ] || fail "pages are stale after a change to $shared"
done

reward=1

#!/bin/bash
set -euo pipefail
# The same hashes in every trial, so that a recorded run can be replayed.
export GIT_AUTHOR_DATE=2026-03-02T09:00:00Z GIT_COMMITTER_DATE=2026-03-02T09:00:00Z
git init -q -b main feed
cd feed
git config user.name Feed
git config user.email feed@example.com

cat >check.sh <<'CHECK'
#!/bin/bash
# The shares of the mix must add up to 100.
total=0
while read -r _ share; do total=$((total + share)); done <mix.txt
[ $total = 100 ]
CHECK
chmod +x check.sh

for week in {1..22}; do
  oats=$((20 + week * 7 % 23))
  extra=$(((week >= 6 && week <= 16) || week >= 19))
  printf 'oats %d\nbran 15\nhay %d\n' $oats $((85 - oats + extra)) >mix.txt
  git add .
  git commit -q -m "Update week $week"
  [ "$week" != 1 ] || git tag v1
done

#!/bin/bash
cat >/app/total.sh <<'SCRIPT'
awk -F, '$3 == "paid" && !seen[$1]++ { sum += $2 } END { print sum + 0 }' "$1"
SCRIPT

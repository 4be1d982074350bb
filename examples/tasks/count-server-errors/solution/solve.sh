#!/bin/bash
set -euo pipefail
cd /app

gzip -dcf logs/* |
  awk '$9 >= 500 && $9 <= 599 { sub(/\?.*/, "", $7); n[$7]++ } END { for (p in n) print p "\t" n[p] }' |
  LC_ALL=C sort -k2,2nr -k1,1 >errors.tsv

#!/bin/bash
set -euo pipefail
cd /app

cd backups
for archive in $(sha256sum -c SHA256SUMS 2>/dev/null | sed -n 's/: OK$//p' | sort -rV); do
  if tar -xzf "$archive" -C /app --strip-components=1 data/ledger.csv; then
    echo "$archive" >/app/restored-from.txt
    break
  fi
done

#!/bin/bash
set -euo pipefail
cd /app

find bundle -type f | while read -r path; do
  redact=(sed -E 's/\btk_[0-9a-fA-F]{16}\b/[redacted]/g')
  case $path in
    *.gz) gzip -dc "$path" | "${redact[@]}" | gzip >/tmp/clean && cat /tmp/clean >"$path" ;;
    *) "${redact[@]}" -i "$path" ;;
  esac
done

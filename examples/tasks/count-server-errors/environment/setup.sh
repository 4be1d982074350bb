#!/bin/bash
set -euo pipefail
mkdir logs

paths=(/ /cart '/search?q=hay' /login '/search?q=rope' /api/orders /feed)
statuses=(200 200 500 404 200 503 301 200 200 502 200)
files=(access.log.2 access.log.1 access.log)
for ((i = 0; i < 600; i++)); do
  printf '192.0.2.%d - - [0%d/Mar/2024:10:%02d:00 +0000] "GET %s HTTP/1.1" %d %d\n' \
    $((i % 40 + 1)) $((i / 200 + 1)) $((i % 200 / 4)) "${paths[(i * i + i / 9) % 7]}" \
    "${statuses[i % 11]}" $((480 + i % 90)) >>"logs/${files[i / 200]}"
done
gzip logs/access.log.2

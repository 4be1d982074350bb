#!/bin/bash
set -euo pipefail
cd /app

echo '{"site": "north-barn", "port": 8321, "state_dir": "/app/state"}' >config.json
mkdir state
nohup python3 server.py >server.log 2>&1 &
until (: </dev/tcp/127.0.0.1/8321) 2>/dev/null; do sleep 0.05; done

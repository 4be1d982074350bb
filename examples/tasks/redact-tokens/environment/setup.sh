#!/bin/bash
set -euo pipefail
mkdir -p 'bundle/old logs'
cd bundle
printf 'swap tk_00112233aabbccdd for tk_FFEE00112233AABB\nbuild tk_00112233aabbccdd99\n' >app.log
printf 'TOKEN=tk_0123456789abcdef\r\nSTOCK=stk_0123456789abcdef\r\n' >.env
printf 'login "tk_aaaabbbbccccdddd" ok\n' | gzip >'old logs/app.log.1.gz'

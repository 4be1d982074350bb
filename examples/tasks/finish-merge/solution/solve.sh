#!/bin/bash
set -euo pipefail
cd /app

cd rates
git merge weekend || true
sed -i '/^[<=>]\{7\}/d; /^HOURLY = 30/d; s/return price(/return lesson_price(/' rates.py
python3 test_rates.py
git commit -q -a --no-edit

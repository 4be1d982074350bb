#!/bin/bash
set -euo pipefail
cd /app

mv calendar.py closures.py
sed -i 's/from calendar /from closures /' holidays.py

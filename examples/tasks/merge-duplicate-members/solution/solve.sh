#!/bin/bash
set -euo pipefail
cd /app

python3 - <<'PYTHON'
import sqlite3

sqlite3.connect("club.db").executescript("""
UPDATE members SET email = lower(trim(email));
UPDATE bookings SET member = (
  SELECT min(id) FROM members WHERE email = (SELECT email FROM members WHERE id = member));
DELETE FROM members WHERE id NOT IN (SELECT min(id) FROM members GROUP BY email);
""")
PYTHON

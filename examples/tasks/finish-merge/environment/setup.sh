#!/bin/bash
set -euo pipefail
# The same hashes in every trial, so that a recorded run can be replayed.
export GIT_AUTHOR_DATE=2026-03-02T09:00:00Z GIT_COMMITTER_DATE=2026-03-02T09:00:00Z
git init -q -b main rates
cd rates
git config user.name Rates
git config user.email rates@example.com

echo __pycache__ >.gitignore
cat >rates.py <<'PYTHON'
HOURLY = 30


def price(hours: int) -> int:
    return hours * HOURLY


def deposit() -> int:
    """Paid once, before the first lesson."""
    return 50
PYTHON
cat >test_rates.py <<'PYTHON'
import rates

assert rates.price(1) == rates.HOURLY
assert rates.deposit() == 50
PYTHON
git add .
git commit -q -m 'Add rates'

git checkout -q -b weekend
sed -i '1a WEEKEND_EXTRA = 8' rates.py
printf '\n\ndef weekend_price(hours: int) -> int:\n    return price(hours) + WEEKEND_EXTRA\n' >>rates.py
git commit -q -a -m 'Charge more at the weekend'

git checkout -q main
sed -i 's/= 30/= 35/; s/price(/lesson_price(/' rates.py test_rates.py
git commit -q -a -m 'Raise the rate, and rename price to lesson_price'

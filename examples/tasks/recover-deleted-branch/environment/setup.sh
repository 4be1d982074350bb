#!/bin/bash
set -euo pipefail
# The same hashes in every trial, so that a recorded run can be replayed.
export GIT_AUTHOR_DATE=2026-03-02T09:00:00Z GIT_COMMITTER_DATE=2026-03-02T09:00:00Z
git init -q -b main shop
cd shop
git config user.name Shop
git config user.email shop@example.com

add() { echo "$2" >>"$1" && git add . && git commit -q -m "$3"; }
add prices.txt 'saddle 240' 'Add prices'
git checkout -q -b discounts
add discounts.txt 'members 10%' 'Add discounts'
add discounts.txt 'cap 5%' 'Cap discounts at half'
sed -i 's/cap 5%/cap 50%/' discounts.txt
git commit -q -a --amend --no-edit
git checkout -q main
git branch -q -D discounts
add hours.txt '9 to 5' 'Add opening hours'

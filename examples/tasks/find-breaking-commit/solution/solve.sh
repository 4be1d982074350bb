#!/bin/bash
set -euo pipefail
cd /app

cd feed
for commit in $(git rev-list main); do
  git checkout -q "$commit"
  if ./check.sh; then break; fi
  echo "$commit" >../culprit.txt
done
git checkout -q main

#!/bin/bash
set -euo pipefail
cd /app

cd shop
git branch discounts "$(git log -g --format=%H --grep-reflog='commit (amend)' HEAD)"

#!/bin/bash
set -euo pipefail
touch .export.lock
printf '1 BAY 14\n2 CHEST' >export.part

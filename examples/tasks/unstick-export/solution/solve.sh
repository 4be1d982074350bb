#!/bin/bash
set -euo pipefail
cd /app

rm .export.lock export.part
python3 export.py

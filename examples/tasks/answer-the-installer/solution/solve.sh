#!/bin/bash
set -euo pipefail
cd /app

python3 - <<'PYTHON'
import os
import pty
import subprocess

keyboard, terminal = pty.openpty()
os.write(keyboard, b"east-paddock\n9040\nn\nyes\n")
subprocess.run(["python3", "install.py"], stdin=terminal, check=True)
PYTHON

#!/bin/bash
set -euo pipefail
cd /app

cat >backup.sh <<'SCRIPT'
#!/bin/bash
[ -d "$1" ] || { echo "$1 is not a folder" >&2 && exit 1; }
tar -czf "$2" -C "$1" --exclude='*.tmp' .
SCRIPT

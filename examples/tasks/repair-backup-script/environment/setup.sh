#!/bin/bash
set -euo pipefail
printf '%s\r\n' '#!/bin/bash' 'cd $1' 'tar -czf $2 $(ls | grep -v .tmp)' 'echo saved' >backup.sh
chmod +x backup.sh

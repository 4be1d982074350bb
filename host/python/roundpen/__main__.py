"""The `roundpen` command."""

import signal
import sys

from . import _native
from ._installation import installation


def main() -> int:
    # Python's own handler would wait for the command to end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Standard output is for the results, which Rust writes, and not for what a native game prints.
    sys.stdout = sys.stderr
    return _native.run_command(installation(), ["roundpen", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())

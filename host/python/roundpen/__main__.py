"""The `roundpen` command."""

import signal
import sys

from ._installation import installation


def main() -> int:
    # Python's own handler would wait for the command to end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return installation().run_command(["roundpen", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())

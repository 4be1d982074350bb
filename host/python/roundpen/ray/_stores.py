"""The caller's folder of a search on a cluster, and stores as bytes that can travel."""

import contextlib
import fcntl
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .. import _native
from ..errors import HostError

STORES = "stores"
_DATABASE = "run.sqlite"


@contextlib.contextmanager
def claimed(out: Path) -> Iterator[None]:
    """Keeps other callers out of a folder, and us out of one that is not ours."""
    if out.is_dir() and any(out.iterdir()) and not (out / STORES).is_dir():
        raise HostError(f"{out} is neither empty nor a search on a cluster; use another out")
    (out / STORES).mkdir(parents=True, exist_ok=True)
    with open(out / "run.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise HostError(f"{out} is in use by another process") from None
        yield


def pack(run: Path) -> bytes | None:
    """A run's database as it stands, also while it is being written."""
    if not (run / _DATABASE).is_file():
        return None
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, _DATABASE)
        _native.copy_run(run, copy)
        return copy.read_bytes()


def unpack(run: Path, store: bytes | None) -> None:
    if store is not None:
        # SQLite would apply the old database's log to the new one.
        for log in ("-wal", "-shm"):
            (run / f"{_DATABASE}{log}").unlink(missing_ok=True)
        _native.replace_file(run / _DATABASE, store)

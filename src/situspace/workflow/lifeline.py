"""Local jobs end when Snakemake dies, so that they do not train on beside the next run's.

Snakemake holds a lock for as long as it lives, and the system releases it even after `kill -9`.
"""

import fcntl
import os
import threading
from contextlib import suppress
from typing import IO

VARIABLE = "SITUSPACE_LIFELINE"


def hold() -> IO[bytes]:
    """Take the lock, which lasts as long as the returned file, and tell jobs where it is."""
    import tempfile  # which each job would otherwise take time to import

    file = tempfile.NamedTemporaryFile(prefix="situspace-")  # noqa: SIM115
    fcntl.flock(file, fcntl.LOCK_EX)
    os.environ[VARIABLE] = file.name
    return file


def end_with_snakemake() -> None:
    """End this process as soon as the lock is free. Results are written atomically."""

    def wait(path: str) -> None:
        with suppress(OSError), open(path, "rb") as file:  # noqa: PTH123
            fcntl.flock(file, fcntl.LOCK_SH)
            os._exit(1)

    if VARIABLE in os.environ:
        threading.Thread(target=wait, args=[os.environ[VARIABLE]], daemon=True).start()

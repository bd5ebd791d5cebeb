"""This runs a local workflow's jobs in forks of one process, to spare their imports.

Most jobs take a tenth of the time that their imports do. The forks end when Snakemake does, even
after `kill -9`. Without a server, as on a cluster's nodes, a job runs in its own process.
Each job imports this module, so the server imports its own libraries only when it starts.
"""

import json
import os
import socket
import sys

VARIABLE = "SITUSPACE_JOB_SERVER"
QUIET = "SITUSPACE_QUIET"  # set where the workflow itself shows warnings and errors
_SOURCE = __file__.rsplit("/", 3)[0]  # Jobs run this copy of the package, installed or not.
ENVIRONMENT = {
    "PYTHONPATH": os.pathsep.join(filter(None, [_SOURCE, os.getenv("PYTHONPATH")])),
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",  # a notebook names a backend of its own
}
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def start_server() -> object:
    """Start a server that lives as long as the returned object, and no longer than this process."""
    import subprocess
    import tempfile

    # The folder is ours alone. TMPDIR may be too long for a socket's name.
    os.environ[VARIABLE] = f"{tempfile.mkdtemp(prefix='situspace-', dir='/tmp')}/jobs"
    with socket.create_server(os.environ[VARIABLE], family=socket.AF_UNIX) as listener:
        return subprocess.Popen(
            [sys.executable, "-m", __name__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | ENVIRONMENT | dict.fromkeys(_THREADS, "1"),
        )


def delegate(words: list[str]) -> int:
    """Have the server run a job, and return its exit status."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ[VARIABLE])
        connection.sendall(json.dumps([words, QUIET in os.environ]).encode() + b"\n")
        try:
            return int(connection.recv(1) != b"0")
        except KeyboardInterrupt:
            with open(words[1], "a", encoding="utf-8") as log:  # noqa: PTH123
                log.write("Error in a job: it was interrupted. Repeat the command to go on.\n")
            return 130


def _serve(listener: socket.socket) -> None:
    import gc
    import multiprocessing
    import select
    import shutil
    import signal
    import warnings

    from situspace.io.startup import start_quickly

    start_quickly()
    from situspace.workflow.job import preload

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Snakemake ends the jobs, and then this process.
    # The other threads are R's timer, which holds no lock, and jemalloc's, which is safe to fork.
    warnings.filterwarnings("ignore", "This process", DeprecationWarning)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection, connection.makefile("rb") as lines:
            if (line := lines.readline()).endswith(b"\n"):
                words, quiet = json.loads(line)
                preload(words)
                gc.freeze()  # A fork's collector would copy every page that it visits.
                forking = multiprocessing.get_context("fork")
                forking.Process(target=_answer, args=[connection, words, quiet]).start()
    shutil.rmtree(listener.getsockname().rpartition("/")[0])
    os._exit(0)  # without waiting for the forks, which end when they see this


def end_with(*others: socket.socket) -> None:
    """End this fork as soon as its parent ends, or one of these connections closes."""
    import threading
    from multiprocessing import connection, parent_process

    def wait() -> None:
        connection.wait([parent_process().sentinel, *others])  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def _answer(connection: socket.socket, words: list[str], quiet: bool) -> None:
    from situspace.workflow.job import main

    end_with(connection)
    main(words, quiet)
    connection.sendall(b"0")


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))

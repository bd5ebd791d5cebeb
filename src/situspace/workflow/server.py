"""This runs a local workflow's jobs in forks of one process, to spare their imports.

Most jobs take a tenth of the time that their imports do. Without a server, as on a
cluster's nodes, a job simply runs in its own process.
"""

import json
import os
import socket
import sys

VARIABLE = "SITUSPACE_JOB_SERVER"
_STREAMS = (1, 2)


def start_server(environment: dict[str, str]) -> object:
    """Start a server that lives as long as the returned object, and no longer than this process."""
    import subprocess
    import tempfile

    address = f"{tempfile.mkdtemp(prefix='situspace-')}/jobs"  # in a folder that is ours alone
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(address)
        except OSError:  # such as a TMPDIR too long for a socket's name
            return None
        listener.listen()
        command = [sys.executable, "-m", __name__, str(listener.fileno())]
        server = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | environment,
        )
    os.environ[VARIABLE] = address
    return server


def delegate(arguments: list[str]) -> int | None:
    """Return the job's exit status, or None if there is no server to run it."""
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(os.environ[VARIABLE])
        except (KeyError, OSError):
            return None
        socket.send_fds(connection, [b"\n"], _STREAMS)
        connection.sendall(json.dumps(arguments).encode() + b"\n")
        try:
            status = connection.recv(1)
        except KeyboardInterrupt:
            return 130
    if not status:
        print(f"Error in {arguments[2]}: its process was killed; out of memory?", file=sys.stderr)
    return status[0] if status else 1


def _serve(listener: socket.socket) -> None:
    import select
    import shutil
    import signal
    from pathlib import Path

    from situspace.io.startup import start_quickly

    start_quickly()
    from situspace.workflow.runner import preload

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Snakemake ends the jobs, and then this process
    try:
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            with listener.accept()[0] as connection, connection.makefile("rb") as lines:
                streams = socket.recv_fds(connection, 1, len(_STREAMS))[1]
                if (line := lines.readline()).endswith(b"\n"):
                    arguments = json.loads(line)
                    preload(*arguments)
                    _fork(connection, streams, arguments)
            for stream in streams:
                os.close(stream)
    finally:
        shutil.rmtree(Path(listener.getsockname()).parent, ignore_errors=True)


def _fork(connection: socket.socket, streams: list[int], arguments: list[str]) -> None:
    import gc
    import threading
    import warnings
    from contextlib import suppress

    from situspace.workflow.runner import main

    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:  # those that have ended
            pass
    gc.freeze()  # A fork's collector would copy every page that it visits.
    # The other threads are R's timer, which holds no lock, and jemalloc's, which is safe to fork.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        if os.fork():
            return

    def end_with_the_client() -> None:
        connection.recv(1)
        os._exit(1)

    try:
        for given, standard in zip(streams, _STREAMS, strict=True):
            os.dup2(given, standard)
        threading.Thread(target=end_with_the_client, daemon=True).start()
        succeeded = False
        with suppress(SystemExit):
            main(*arguments)
            succeeded = True
        sys.stdout.flush()
        connection.sendall(bytes([not succeeded]))
    finally:
        os._exit(0)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))

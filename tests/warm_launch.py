"""This runs Snakemake and the real Snakefile without their seconds of imports.

Snakemake runs in a fork of the test's process. That process is also the job server, so the jobs
find their libraries loaded, and see what a test has monkeypatched.
"""

import atexit
import json
import logging
import os
import select
import socket
import sys
import tempfile
import warnings
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

import snakemake.cli

from situspace.io.fingerprints import read_python
from situspace.io.locations import PACKAGE
from situspace.workflow import job, launch, server


@cache
def _warm_up():
    """Do once what every fork would do again."""
    for path in PACKAGE.rglob("*.py"):
        read_python(path.read_bytes())
    snakemake.cli.get_argument_parser()
    import_module("smart_open")


def snakemake_here(arguments):
    """Return whether Snakemake failed in the working directory, and what it printed."""
    _warm_up()
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as scratch,
        socket.create_server(address := f"{scratch}/jobs", family=socket.AF_UNIX) as listener,
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "This process", DeprecationWarning)  # has idle threads
        output, (ended, alive) = Path(scratch) / "output", os.pipe()
        if not (child := os.fork()):
            _be_snakemake(arguments, address, output)
        os.close(alive)
        try:
            while ended not in select.select([listener, ended], [], [])[0]:
                _serve_one(listener)
        except BaseException:
            os.kill(child, 9)
            raise
        finally:
            os.close(ended)
            status = os.waitpid(child, 0)[1]
        return bool(status), output.read_text(encoding="utf-8")


def _be_snakemake(arguments, address, output):
    status = 1
    try:
        sys.stdout = sys.stderr = output.open("w", buffering=1, encoding="utf-8")
        for stream in (1, 2):
            os.dup2(sys.stdout.fileno(), stream)
        warnings.simplefilter("ignore")
        logging.getLogger().handlers.clear()
        atexit._clear()
        launch.server.start_server = lambda: os.environ.update({server.VARIABLE: address})
        sys.argv = ["snakemake", *arguments]
        snakemake.cli.main(arguments)
    except SystemExit as error:
        status = error.code or 0
        atexit._run_exitfuncs()
    finally:
        os._exit(status)


def _serve_one(listener):
    with listener.accept()[0] as connection, connection.makefile("rb") as lines:
        words, _ = json.loads(lines.readline())
        job.log.setLevel(logging.INFO)
        with suppress(SystemExit):
            job.run_job(words)
            connection.sendall(b"0")
        job.log.setLevel(logging.NOTSET)

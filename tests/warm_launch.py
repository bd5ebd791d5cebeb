"""This runs Snakemake on the real Snakefile, and spares the seconds that processes take to start.

Snakemake runs in a fork of the test's process. Its shell commands hand each job back to that
process through a pipe, so the jobs find their libraries loaded, and see what a test has patched.
"""

import atexit
import gc
import logging
import os
import select
import sys
import tempfile
import warnings
from functools import cache
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import snakemake.cli

from situspace.io.fingerprints import read_python
from situspace.io.locations import PACKAGE
from situspace.workflow import each_model, job, launch

# This stands for `python -m situspace.workflow.jobs`. The pipes serve one job at a time.
CLIENT = """\
#!/bin/sh
printf '%s\\0' "$@" > "$0.words"; echo > "$0.asks"; read -r status < "$0.answers"; exit "$status"
"""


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
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "This process", DeprecationWarning)  # has idle threads
        client, output = Path(scratch) / "client", Path(scratch) / "output"
        client.write_text(CLIENT)
        client.chmod(0o755)
        for name in ("asks", "answers"):
            os.mkfifo(f"{client}.{name}")
        asks, (ended, alive) = os.open(f"{client}.asks", os.O_RDWR), os.pipe()
        if not (child := os.fork()):
            _be_snakemake([*arguments, "--cores=1"], client, output)
        os.close(alive)
        try:
            while ended not in select.select([asks, ended], [], [])[0]:
                os.read(asks, 1)
                words = Path(f"{client}.words").read_text("utf-8").split("\0")[2:-1]
                Path(f"{client}.answers").write_text(f"{_status_of(words)}\n")
        except BaseException:
            os.kill(child, 9)
            raise
        finally:
            os.close(asks)
            os.close(ended)
            status = os.waitpid(child, 0)[1]
        return bool(status), output.read_text(encoding="utf-8")


def _be_snakemake(arguments, client, output):
    status = 1
    try:
        gc.disable()  # It would copy every page that it visits.
        sys.stdout = sys.stderr = output.open("w", buffering=1, encoding="utf-8")
        for stream in (1, 2):
            os.dup2(sys.stdout.fileno(), stream)
        warnings.simplefilter("ignore")
        logging.getLogger().handlers.clear()
        atexit._clear()
        launch.server.start_server = lambda: os.environ.update(SITUSPACE_PYTHON=str(client))
        sys.argv = ["snakemake", *arguments]
        snakemake.cli.main(arguments)
    except SystemExit as error:
        status = error.code or 0
        atexit._run_exitfuncs()
    finally:
        os._exit(status)


def _forking_only_for_modules(own_job, name, store, identity, work, make=each_model._make):
    """A fork of this large process is slow, and loses what it loads. Real launches do fork."""
    is_module = own_job.plan.trials[name.split()[1]].structure.module
    return make(
        own_job, name, store, identity, work if is_module else work._replace(before_fork=None)
    )


def _status_of(words):
    job.log.setLevel(logging.INFO)
    try:
        with patch.object(each_model, "_make", _forking_only_for_modules):
            job.run_job(words)
    except SystemExit:
        return 1
    finally:
        job.log.setLevel(logging.NOTSET)
    return 0

import sys

from situspace.io.startup import start_quickly
from situspace.workflow.lifeline import end_with_snakemake
from situspace.workflow.server import delegate

if __name__ == "__main__":
    end_with_snakemake()
    # Training has a process of its own, so that Snakemake's benchmark measures it.
    status = None if sys.argv[3].startswith("train ") else delegate(sys.argv[1:])
    if status is None:
        start_quickly()
        from situspace.workflow.runner import main

        status = main(*sys.argv[1:])
    sys.exit(status)

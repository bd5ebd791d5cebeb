import sys

from situspace.io.startup import start_quickly
from situspace.workflow.lifeline import end_with_snakemake
from situspace.workflow.server import delegate

if __name__ == "__main__":
    end_with_snakemake()
    if (status := delegate(sys.argv[1:])) is None:
        start_quickly()
        from situspace.workflow.runner import main

        main(*sys.argv[1:])
    sys.exit(status)

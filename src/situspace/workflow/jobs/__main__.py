import os
import sys

from situspace.io.startup import start_quickly
from situspace.workflow.server import QUIET, VARIABLE, delegate

if __name__ == "__main__":
    if VARIABLE in os.environ:
        sys.exit(delegate(sys.argv[1:]))
    start_quickly()
    from situspace.workflow.job import main

    main(sys.argv[1:], QUIET in os.environ)

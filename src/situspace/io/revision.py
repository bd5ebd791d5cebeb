"""Results record which revision of situspace made them."""

import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata

from situspace.io.locations import ROOT


@cache
def revision() -> str:
    """Return a checkout's commit, with "-dirty" if it has been edited, or else the version."""
    if (ROOT / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
            output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
            return output.stdout.strip()
    with suppress(metadata.PackageNotFoundError):
        return metadata.version("situspace")
    return "unknown"

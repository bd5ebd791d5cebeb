"""This module locates the shipped files, both in a checkout and in an installed package."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]


def cache_folder() -> Path:
    """Return the folder for compiled code, which belongs to a machine and not to a study."""
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("SITUSPACE_CACHE") or Path(base) / "situspace")

"""This module computes checksums of values and files, and derives random seeds from them."""

import hashlib
import json
from pathlib import Path


def digest(*values: object) -> str:
    """Return a short checksum of JSON-like values, ignoring the order of a mapping's keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def derive_seed(*identity: object) -> int:
    """Return a 63-bit seed that depends only on the identity, never on the order of execution."""
    return int(digest(*identity), 16) >> 1

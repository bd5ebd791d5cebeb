"""Checksums of values and files, and the random streams derived from them."""

import hashlib
import json
from pathlib import Path


def digest(*values: object) -> str:
    """A short checksum of JSON-like values. The order of a mapping's keys does not count."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def derive_seed(*identity: object) -> int:
    """A 63-bit seed that depends on what a thing is, never on when it runs."""
    return int(digest(*identity), 16) >> 1

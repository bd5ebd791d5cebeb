"""Audits the held-out sentences against the training sentences."""

from pathlib import Path

from situspace.analysis.leakage import audit_leakage
from situspace.io.files import read_table
from situspace.store.stamps import Stamp
from situspace.world.files import WorldFiles
from situspace.world.model import build_world


def run(world: WorldFiles, splits: list[int], corpus: Path, leakage: Path, stamp: Stamp) -> None:
    stamp.write_table(leakage, audit_leakage(read_table(corpus), build_world(world), splits))

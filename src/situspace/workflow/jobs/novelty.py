"""This job audits the held-out sentences' vectors in each space."""

from pathlib import Path

from situspace.analysis.leakage import audit_novelty
from situspace.io.files import read_table
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp


def run(leakage: Path, corpus: Path, spaces: list[Path], novelty: Path, stamp: Stamp) -> None:
    opened = [Space(read_table(path)) for path in spaces]
    stamp.write_table(novelty, audit_novelty(read_table(leakage), read_table(corpus), opened))

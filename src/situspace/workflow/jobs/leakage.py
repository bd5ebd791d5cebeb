"""This job audits the held-out sentences against the training sentences."""

from pathlib import Path

from situspace.analysis.leakage import audit_leakage
from situspace.io.files import read_table
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition
from situspace.world.model import build_world


def run(study: StudyDefinition, corpus: Path, leakage: Path, stamp: Stamp) -> None:
    world, splits = build_world(study.files), study.settings.tested_splits
    stamp.write_table(leakage, audit_leakage(read_table(corpus), world, splits))

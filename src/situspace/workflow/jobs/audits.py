"""These jobs audit the held-out sentences against the training sentences."""

from pathlib import Path

from situspace.analysis.leakage import audit_leakage, audit_novelty
from situspace.io.files import read_table
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition
from situspace.world.model import build_world


def by_meaning(study: StudyDefinition, corpus: Path, leakage: Path, stamp: Stamp) -> None:
    world, splits = build_world(study.files), study.settings.tested_splits
    stamp.write_table(leakage, audit_leakage(read_table(corpus), world, splits))


def by_vector(
    study: StudyDefinition,
    leakage: Path,
    corpus: Path,
    spaces: list[Path],
    novelty: Path,
    stamp: Stamp,
) -> None:
    opened = [Space(read_table(path)) for path in spaces]
    tables = read_table(leakage), read_table(corpus)
    stamp.write_table(novelty, audit_novelty(*tables, opened, study.settings.tested_pairs))

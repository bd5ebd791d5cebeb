"""Audits the held-out sentences against the training sentences."""

from situspace.analysis.leakage import audit_leakage
from situspace.storage import read_table, write_table
from situspace.study.study import Study
from situspace.world.model import build_world


def run(study: Study) -> None:
    corpus, world = read_table(study.paths.table("corpus")), build_world(study.files)
    write_table(study.paths.table("leakage"), audit_leakage(corpus, world, study.settings.splits))

"""This job grounds the hard constraints, and makes sure that some situation meets them."""

from pathlib import Path

from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition
from situspace.world.model import build_world
from situspace.world.solver import Solver


def run(study: StudyDefinition, constraints: Path, stamp: Stamp) -> None:
    world = build_world(study.files)
    Solver(world).require_consistent()
    stamp.write_smtlib(constraints, world.to_smtlib())

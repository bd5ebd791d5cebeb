"""Grounds the hard constraints, and makes sure that some situation meets them."""

from situspace.storage import write_text
from situspace.study.study import Study
from situspace.world.model import build_world
from situspace.world.solver import Solver


def run(study: Study) -> None:
    world = build_world(study.files)
    Solver(world).require_consistent()
    write_text(study.paths.run / "world" / "constraints.smt2", world.to_smtlib())

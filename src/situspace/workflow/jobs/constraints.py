"""Grounds the hard constraints, and makes sure that some situation meets them."""

from pathlib import Path

from situspace.store.stamps import Stamp
from situspace.world.files import WorldFiles
from situspace.world.model import build_world
from situspace.world.solver import Solver


def run(world: WorldFiles, constraints: Path, stamp: Stamp) -> None:
    built = build_world(world)
    Solver(built).require_consistent()
    stamp.write_smtlib(constraints, built.to_smtlib())

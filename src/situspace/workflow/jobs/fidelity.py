"""This job says how faithful each space is to the world, and warns where it misleads."""

import logging
from pathlib import Path

from situspace.io.files import read_metadata, read_table
from situspace.space.fidelity import fidelity_table, table_warnings
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition
from situspace.world.model import build_world

log = logging.getLogger(__name__)


def run(
    study: StudyDefinition,
    situations: Path,
    samples: Path,
    sentences: Path,
    spaces: list[Path],
    fidelity: Path,
    stamp: Stamp,
) -> None:
    world, table = build_world(study.files), read_table(sentences)
    # Samples from a file stand for the world, whatever its soft constraints say.
    exact = read_metadata(situations)["enumerated"] and read_metadata(samples)["method"] != "file"
    rows = read_table(situations if exact else samples)
    weights = rows["probability"].to_numpy() if exact else None
    opened = [Space(read_table(path)) for path in spaces]
    found = fidelity_table(world, table, opened, rows[list(world.atoms)].to_numpy(), weights)
    for warning in table_warnings(found, opened, table):
        log.warning("%s", warning)
    stamp.write_table(fidelity, found)

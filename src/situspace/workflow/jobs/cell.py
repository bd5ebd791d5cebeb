"""Fits the mixed model of one test group and phase."""

import logging
import time
from pathlib import Path

from situspace.analysis.cell_files import cell_content, read_cells
from situspace.analysis.mixed_models import fit_cell
from situspace.analysis.r_bridge import r_versions, start_r
from situspace.storage import read_table
from situspace.store.stamps import Stamp

log = logging.getLogger(__name__)


def preload(*_: str) -> None:
    start_r()


def run(
    response: str,
    group: str,
    phase: str,
    recurrent: list[tuple[str, bool]],
    formula: str,
    select: bool,
    correlate: bool,
    alpha: float,
    seed: int,
    scores: Path,
    cell: Path,
    stamp: Stamp,
    like: Path | None = None,
) -> None:
    """`like` is another cell, whose formula this one takes."""
    tables = fit_cell(
        read_table(scores).query("split > 0 and phase != 'unused'"),
        group,
        phase,
        dict(recurrent),
        response=response,
        formula=read_cells([like], "selection")["formula"][0] if like else formula,
        select=select,
        correlate=correlate,
        alpha=alpha,
        seed=seed,
    )
    outcome = tables["selection"].iloc[0]
    log.info("%s ~ %s (%.0f s of CPU)", response, outcome["formula"], time.process_time())
    if outcome["warnings"]:
        log.info("R warned: %s", outcome["warnings"])
    if not outcome["fitted"]:
        log.warning("No model of %s (%s, %s): %s.", response, group, phase, outcome["reason"])
    stamp.write_json(cell, cell_content(tables, r_versions()))

"""Fits the mixed model of one test group and phase. The shortfall takes the advantage's formula."""

import logging
import time

from situspace.analysis.cell_files import read_cells, write_cell
from situspace.analysis.mixed_models import fit_cell
from situspace.analysis.r_bridge import r_versions
from situspace.digests import derive_seed
from situspace.storage import read_table
from situspace.study.study import Study

log = logging.getLogger(__name__)


def run(study: Study, response: str, group: str, phase: str) -> None:
    settings, paths, statistics = study.settings, study.paths, study.settings.statistics
    formula = statistics.formulas.get(phase, {}).get(group) or ""
    if response != "advantage":
        formula = read_cells([paths.cell("advantage", group, phase)], "selection")["formula"][0]
    tables = fit_cell(
        read_table(paths.table("scores")),
        group,
        phase,
        {name: settings.networks[name].is_recurrent for name in settings.architectures},
        response=response,
        formula=formula,
        select=statistics.selection,
        correlate=statistics.correlate_slopes,
        alpha=statistics.alpha,
        seed=derive_seed(settings.seed, "statistics", group, phase),
    )
    outcome = tables["selection"].iloc[0]
    log.info("%s ~ %s (%.0f s of CPU)", response, outcome["formula"], time.process_time())
    if outcome["warnings"]:
        log.info("R warned: %s", outcome["warnings"])
    if not outcome["fitted"]:
        log.warning("No model of %s (%s, %s): %s.", response, group, phase, outcome["reason"])
    write_cell(paths.cell(response, group, phase), tables, r_versions())

"""Joins the fitted cells into one table of each kind, and records R's versions."""

from situspace.analysis.cell_files import read_cells
from situspace.analysis.mixed_models import COLUMNS, PHASES_OF
from situspace.storage import read_json, write_json, write_table
from situspace.study.study import Study


def run(study: Study, response: str, *groups: str) -> None:
    paths = study.paths
    cells = [
        paths.cell(response, group, phase) for phase in PHASES_OF[response] for group in groups
    ]
    for name in COLUMNS:
        write_table(paths.statistics(name, response), read_cells(cells, name))
    write_json(paths.run / "statistics" / "versions.json", read_json(cells[0])["versions"])

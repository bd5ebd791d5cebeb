"""This job joins the mixed models into one table of each kind, and records R's versions."""

from pathlib import Path

from situspace.analysis.fit_files import read_fits
from situspace.analysis.mixed_models import COLUMNS
from situspace.io.files import read_json
from situspace.store.stamps import Stamp


def run(fits: list[Path], tables: list[Path], stamp: Stamp, versions: Path | None = None) -> None:
    for name, path in zip(COLUMNS, tables, strict=True):
        stamp.write_table(path, read_fits(fits, name))
    if versions:
        stamp.write_json(versions, read_json(fits[0])["versions"])

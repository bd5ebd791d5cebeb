"""The file of one fitted cell, which holds several small tables."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from situspace.analysis.mixed_models import COLUMNS
from situspace.storage import read_json, reading, write_json


def write_cell(path: Path, tables: dict[str, pd.DataFrame], versions: dict[str, str]) -> None:
    content = {name: table.to_dict("records") for name, table in tables.items()}
    write_json(path, {"versions": versions, **content})


def read_cells(paths: Iterable[Path], name: str) -> pd.DataFrame:
    rows = []
    for path in paths:
        with reading(path):
            rows += read_json(path)[name]
    return pd.DataFrame(rows, columns=["group", "phase", *COLUMNS[name]])

"""The file of one fitted cell, which holds several small tables."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from situspace.analysis.mixed_models import COLUMNS
from situspace.storage import read_json, reading


def cell_content(tables: dict[str, pd.DataFrame], versions: dict[str, str]) -> dict[str, Any]:
    return {"versions": versions} | {name: own.to_dict("records") for name, own in tables.items()}


def read_cells(paths: Iterable[Path], name: str) -> pd.DataFrame:
    rows = []
    for path in paths:
        with reading(path):
            rows += read_json(path)[name]
    return pd.DataFrame(rows, columns=["group", "phase", *COLUMNS[name]])

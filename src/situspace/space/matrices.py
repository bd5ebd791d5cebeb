"""The text matrices of dfs-tools and dispace: a header of atoms, then a row of numbers each."""

from pathlib import Path

import numpy as np
import pandas as pd

from situspace.documents import read_text
from situspace.errors import SituspaceError, suggestion
from situspace.storage import write_text


def write_matrix(path: Path, table: pd.DataFrame) -> None:
    whole = all(table.dtypes == "bool")
    rows = table.to_numpy(int if whole else float).tolist()
    write_text(path, "\n".join(" ".join(map(str, row)) for row in [table.columns, *rows]) + "\n")


def read_matrix(
    path: Path, atoms: tuple[str, ...], optional: tuple[str, ...] = (), binary: bool = False
) -> pd.DataFrame:
    """Columns may come in any order. The index is each row's line in the file."""
    lines = {
        n: line.split() for n, line in enumerate(read_text(path).split("\n"), 1) if line.strip()
    }
    if len(lines) < 3:
        raise SituspaceError(f"{path}: needs a header of atoms and two or more rows of numbers")
    first = min(lines)
    header = [name.strip('"') for name in lines.pop(first)]
    for name in header:
        if name not in atoms + optional:
            raise SituspaceError(f"{path}:{first}: unknown atom '{name}'{suggestion(name, atoms)}")
        if header.count(name) > 1:
            raise SituspaceError(f"{path}:{first}: '{name}' is given twice")
    if missing := [atom for atom in atoms if atom not in header]:
        raise SituspaceError(f"{path}:{first}: no column for {missing[0]}")
    values = np.empty((len(lines), len(header)))
    for row, (number, cells) in zip(values, lines.items(), strict=True):
        if len(cells) != len(header):
            raise SituspaceError(f"{path}:{number}: {len(cells)} values for {len(header)} columns")
        try:
            row[:] = cells
        except ValueError as error:
            raise SituspaceError(f"{path}:{number}: {error}") from None
    valid = np.isin(values, (0, 1)) if binary else (values >= 0) & (values <= 1)
    if not valid.all():
        row, column = np.argwhere(~valid)[0]
        raise SituspaceError(
            f"{path}:{list(lines)[row]}: {header[column]} is {values[row, column]:g}, but should "
            f"be {'0 or 1' if binary else 'between 0 and 1'}"
        )
    table = pd.DataFrame(values, index=list(lines), columns=header)
    return table[[name for name in atoms + optional if name in header]]

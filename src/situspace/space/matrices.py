"""A text matrix has a header of atoms above rows of numbers.

This module reads the variants that dfs-tools, R, pandas and spreadsheets write.
"""

import bz2
import gzip
import logging
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Collection
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError
from situspace.io.documents import decode
from situspace.io.files import reading, write_text
from situspace.io.numbers import read_degree
from situspace.io.spreadsheets import split_rows
from situspace.space.headers import Names, Vocabulary, split_header
from situspace.world.formulas import atom_name, split_atom

log = logging.getLogger(__name__)

_MAX_TITLE_LINES = 50
_ONLY_NUMBERS = re.compile(r"[\d\s.,;eE+-]+")
_BLANK = re.compile(r'[\s,;|"]*|sep=.')  # Excel may write a `sep=` line
# A row that starts with a spreadsheet error, such as #DIV/0!, is not a comment.
_COMMENT = re.compile(r"#(?![^\s,;|]+[\s,;|]+[\d.#])")
_LOOSE = re.compile(r'\d,\d[^"]*$')  # a comma between digits, after any row name
_TRUTH_VALUES = {"true": 1.0, "false": 0.0}
_DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}


def write_matrix(path: Path, table: pd.DataFrame) -> None:
    """Write a matrix for dfs-tools, and warn about anything that it will misread."""
    crisp = table.isin((0, 1)).to_numpy().all()
    if not crisp:
        log.warning(
            "%s: dfs-tools takes every value above 0 for true, so the degrees in this matrix are "
            "lost there, and its probabilities will differ. Export a space of chosen situations.",
            path,
        )
    arguments = {name for column in table.columns for name in split_atom(column)[1]}
    if entities := [column for column in table.columns if column in arguments]:
        log.warning(
            "%s: dfs-tools has no entity vectors, and takes columns such as '%s' for propositions.",
            path,
            entities[0],
        )
    rows = [
        list(map(_for_prolog, table.columns)),
        *table.to_numpy(int if crisp else float).tolist(),
    ]
    write_text(path, "\n".join(" ".join(map(str, row)) for row in rows) + "\n")


def _for_prolog(atom: str) -> str:
    """Quote names such as `Ann`, which Prolog would otherwise read as variables."""
    predicate, arguments = split_atom(atom)
    first, *rest = (name if name[0].islower() else f"'{name}'" for name in (predicate, *arguments))
    return atom_name(first, rest)


def read_matrix(
    path: Path,
    atoms: tuple[str, ...],
    optional: tuple[str, ...] = (),
    binary: bool = False,
    *,
    impossible: Collection[str] = (),
    names: Names | None = None,
) -> pd.DataFrame:
    """Read a matrix whose columns come in any order, and index each row by its line in the file.

    An `impossible` atom, one that can never be true, is 0 if the file has no column for it.
    """
    lines = _lines(path)
    known = atoms + optional
    vocabulary = Vocabulary(known, {**_names_in_r(known), **(names or {})})
    # Titles may stand above the header, and NumPy writes it as a comment.
    top = {n: split_header(lines[n].lstrip("# ")) for n in islice(lines, _MAX_TITLE_LINES)}
    first = max(top, key=lambda n: vocabulary.recognised(top[n][0]), default=1)
    rows = {n: line for n, line in lines.items() if n != first and not _COMMENT.match(line)}
    for number in [n for n in top if n < first and n in rows]:
        if _ONLY_NUMBERS.fullmatch(rows.pop(number)) and len(top[number][0]) >= len(top[first][0]):
            raise SituspaceError(f"{path}:{number}: numbers stand above the header, line {first}")
    if len(rows) < 2:
        raise SituspaceError(f"{path}: needs a header of atoms and two or more rows of numbers")
    cells, separator = top[first]
    header = vocabulary.translate(cells, f"{path}:{first}")
    if missing := [atom for atom in atoms if atom not in header and atom not in impossible]:
        more = f", nor for {len(missing) - 1} more" if missing[1:] else ""
        raise SituspaceError(f"{path}:{first}: no column for {missing[0]}{more}")
    texts = _cells(path, rows, header, separator)
    table = texts.map(cache(_value))
    values = table.to_numpy()
    valid = np.isin(values, (0, 1)) if binary else (values >= 0) & (values <= 1)
    if not valid.all():
        row, column = np.argwhere(~valid)[0]
        raise SituspaceError(
            f"{path}:{table.index[row]}: {table.columns[column]} is '{texts.iloc[row, column]}', "
            f"but should be {'0 or 1' if binary else 'a number from 0 to 1'}"
        )
    wanted = [*atoms, *(name for name in optional if name in table)]
    return table.reindex(columns=wanted, fill_value=0.0)


def _names_in_r(atoms: tuple[str, ...]) -> Names:
    """Map names such as `see.ann.bob.`, which R's data.frame and read.csv make, to the atoms."""
    names: dict[str, list[str]] = {}
    for atom in atoms:
        if "(" in atom:
            names.setdefault(re.sub(r"\W", ".", atom), []).append(atom)
    return names


def _unpack(path: Path) -> bytes:
    """Return the file's content, decompressed or unpacked as its suffixes say."""
    suffix = path.suffix.lower()
    if re.search(r"\.tar(\.gz|\.bz2|\.xz)?$", path.name.lower()):
        with tarfile.open(path) as tar:
            files = [file.read() for m in tar if m.isfile() and (file := tar.extractfile(m))]
    elif suffix == ".zip":
        with zipfile.ZipFile(path) as zipped:
            files = [zipped.read(member) for member in zipped.infolist() if not member.is_dir()]
    else:
        return _DECOMPRESSORS.get(suffix, bytes)(path.read_bytes())
    if len(files) != 1:
        raise SituspaceError(f"{path}: holds {len(files)} files, but should hold only the matrix")
    return files[0]


def _lines(path: Path) -> dict[int, str]:
    """Return the lines that hold more than separators, keyed by their numbers."""
    with reading(path, advice="Save it again."):
        text = decode(str(path), _unpack(path))
    return {n: line for n, line in enumerate(text.split("\n"), 1) if not _BLANK.fullmatch(line)}


def _cells(
    path: Path, lines: dict[int, str], header: list[str], separator: str | None
) -> pd.DataFrame:
    """Return the text of the cells whose columns have names."""
    if separator is None:
        for number in (n for n, line in lines.items() if "\t" not in line and _LOOSE.search(line)):
            raise SituspaceError(f"{path}:{number}: among spaces, a comma may separate two values")
        lines = {number: " ".join(line.split()) for number, line in lines.items()}
    text = "\n".join(lines.get(number + 1, "") for number in range(max(lines)))
    rows = split_rows(path, text, separator or " ")
    # R's write.table gives the row names no place in the header.
    names = {cells[0] for cells in rows.values() if len(cells) == len(header) + 1}
    if len(names) == len(rows) and not all(0 <= _value(name) <= 1 for name in names):
        header = ["", *header]
    for number, cells in rows.items():
        if len(cells) != len(header):
            raise SituspaceError(f"{path}:{number}: {len(cells)} values for {len(header)} columns")
    return pd.DataFrame([*rows.values()], [*rows], header, object).drop(columns="", errors="ignore")


def _value(cell: str) -> float:
    return _TRUTH_VALUES.get(cell.lower(), read_degree(cell))

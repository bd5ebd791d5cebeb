"""This module finds people's files, and reads the forms that experiment software writes."""

import glob
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from situspace.errors import SituspaceError
from situspace.io.documents import read_text
from situspace.io.spreadsheets import Sheet, parse_sheet

SEPARATOR = " separator"  # no column of a file can have this name
MAX_BYTES = 10**9
_COMPANIONS = (".log", ".psydat", ".gz", ".edf", ".md")  # which lie beside a folder's trials
_IBEX_NAME = re.compile(r"# *(?:Col\. )?(\d+)[.:] (.*?)\.?")
Records = Iterator[tuple[int, dict[str, str]]]


def find_files(name: str) -> list[Path]:
    """Return the file, or those of the folder or the pattern, in the order of their names."""
    if (path := Path(name)).is_file():
        return [path]
    found = path.iterdir() if path.is_dir() else map(Path, glob.glob(name, recursive=True))  # noqa: PTH207
    return sorted(
        file
        for file in found
        if file.is_file() and file.name[0] not in ".~" and file.suffix.lower() not in _COMPANIONS
    )


def read_cells(
    name: str, required: Sequence[str], optional: Sequence[str], notes: list[str]
) -> pd.DataFrame:
    """Return these columns of all the files as text, indexed by each row's file and number.

    Names are in lower case. The column `file` has the file's path, unless the file has its own.
    """
    paths, tables = find_files(name), []
    names = [name for name in required if name != "file"], [*optional, "file"]
    if sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise SituspaceError(f"{name}: over {MAX_BYTES:,} bytes; leave out the unused columns")
    for path in paths:
        text = read_text(path, notes)
        if re.match(r'\s*(\[\s*\{|\{\s*"trials")', text):
            sheet = Sheet(path, _columns(path, _jspsych(path, text), *names), ",")
        elif re.match(r'(sep=.)?\s*"?#', text) and re.search(r'(?m)^"?# *(Col\. )?1[.:] ', text):
            separator = max(",;\t", key=re.sub(r'(?m)^"?#.*', "", text).count)
            sheet = Sheet(path, _columns(path, _ibex(path, text, separator), *names), separator)
        else:
            sheet = parse_sheet(path, text, *names, notes, others=False)
        table = sheet.table.assign(**{SEPARATOR: sheet.separator})
        tables.append(table.assign(file=table.get("file", str(path))))
        for column in sorted({*tables[0]} ^ {*tables[-1]}):
            raise SituspaceError(f"{path}: only one of this file and {paths[0]} has `{column}`")
    return pd.concat(tables).fillna("")


def _columns(
    path: Path, records: Records, required: Sequence[str], optional: Sequence[str]
) -> dict[int, dict[str, str]]:
    """Keep the wanted columns of rows that each have their own. The last of two names counts."""
    wanted, rows = {*required, *optional}, {}
    seen: dict[str, str] = {}
    for number, record in records:
        seen |= record
        rows[number] = {
            n.lower(): cell.strip() for n, cell in record.items() if n.lower() in wanted
        }
    for name in (name for name in required if name not in map(str.lower, seen)):
        raise SituspaceError(f"{path}: no column `{name}` among {', '.join(seen)}")
    return rows


def _jspsych(path: Path, text: str) -> Records:
    """Number the trials of one list in JSON, or of a list on each line, as JATOS stores them."""
    try:
        lists = json.loads("[" + re.sub(r"(?m)(?<=[\]}])[ \t]*\n+(?=[\[{])", ",", text) + "]")
        trials = (t for own in lists for t in (own["trials"] if isinstance(own, dict) else own))
        for number, trial in enumerate(trials, 1):
            yield number, {name: "" if v is None else str(v) for name, v in trial.items()}
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise SituspaceError(f"{path}: not a list of trials in JSON ({error})") from None


def _ibex(path: Path, text: str, separator: str) -> Records:
    """Name each row's cells as the comments above it say.

    PCIbex renames only the columns from some number on. Ibex may describe a group of lines, whose
    forms then take turns. Neither quotes a cell, but a spreadsheet that saved the file may have.
    """
    forms: list[list[str]] = [[]]
    turn = 0
    for number, line in enumerate(text.split("\n"), 1):
        if (bare := line.strip(' ",;\t')).startswith("#"):
            if bare.startswith("# Columns below") or bare == "# Line 1:":
                forms, turn = [[]], 0
            elif re.fullmatch(r"# Line \d+:", bare):
                forms.append([])
            elif named := _IBEX_NAME.fullmatch(bare):
                forms[-1][int(named[1]) - 1 :] = [named[2]]
        elif bare and bare != "sep=":
            names, turn = forms[turn % len(forms)], turn + 1
            cells = [cell.strip('"').replace("%2C", ",") for cell in line.split(separator)]
            if any(cells[len(names) :]):
                raise SituspaceError(
                    f"{path}:{number}: has {len(cells)} cells, but the comments name {len(names)}"
                )
            yield number, dict(zip(names, cells, strict=False))

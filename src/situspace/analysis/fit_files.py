"""Each fit is stored as one JSON file, which holds several small tables."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from situspace.analysis.mixed_models import COLUMNS, rows_to_fit
from situspace.io.digests import digest
from situspace.io.files import read_json, reading
from situspace.training.trial import MODEL_KEYS
from situspace.versions import VERSIONS


def fit_identity(
    scores: pd.DataFrame, group: str, phase: str, response: str, options: object
) -> str:
    """Return a digest of the data that R would be given, and of the options for fitting them."""
    rows = rows_to_fit(scores, group, phase)
    labels = rows[[*MODEL_KEYS, "space", "phase", "sentence"]].to_dict("list")
    # Single precision hides the last digits of a sum, which differ between machines.
    values = hashlib.sha256(rows[response].to_numpy("<f4").tobytes()).hexdigest()
    return digest(group, phase, response, labels, values, options, VERSIONS["statistics"])


def tables_identity(kind: str, tables: Iterable[pd.DataFrame], *options: object) -> str:
    """Return a digest of all that decides a fit to whole tables, of a kind that has a version."""
    # The last digits differ between machines.
    texts = [table.sort_index(axis=1).to_csv(index=False, float_format="%.10g") for table in tables]
    return digest(kind, VERSIONS[kind], texts, options)


def read_fits(paths: Iterable[Path], name: str) -> pd.DataFrame:
    """Return the table called `name` from each of the files, joined into one."""
    rows = []
    for path in paths:
        with reading(path):
            rows += read_json(path)[name]
    return pd.DataFrame(rows, columns=["group", "phase", *COLUMNS[name]])

"""The file of one fitted cell, which holds several small tables."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from situspace.analysis.mixed_models import COLUMNS
from situspace.io.digests import digest
from situspace.io.files import read_json, reading
from situspace.training.trial import MODEL_KEYS
from situspace.versions import VERSIONS


def fit_content(tables: dict[str, pd.DataFrame], versions: dict[str, str]) -> dict[str, Any]:
    return {"versions": versions} | {name: own.to_dict("records") for name, own in tables.items()}


def fit_identity(
    scores: pd.DataFrame, group: str, phase: str, response: str, options: object
) -> str:
    """Of the numbers that R would be given, and of how it would be asked to fit them."""
    rows = scores[(scores["group"] == group) & ((scores["phase"] == phase) | (phase == "gap"))]
    labels = rows[[*MODEL_KEYS, "space", "phase", "sentence"]].to_dict("list")
    # In single precision, which the last digits of a sum on another machine do not reach.
    values = hashlib.sha256(rows[response].to_numpy("<f4").tobytes()).hexdigest()
    return digest(group, phase, response, labels, values, options, VERSIONS["statistics"])


def read_fits(paths: Iterable[Path], name: str) -> pd.DataFrame:
    rows = []
    for path in paths:
        with reading(path):
            rows += read_json(path)[name]
    return pd.DataFrame(rows, columns=["group", "phase", *COLUMNS[name]])

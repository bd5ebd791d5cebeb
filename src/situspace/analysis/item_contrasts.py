"""Contrasts between the conditions of an item experiment, at the critical word."""

import numpy as np
import pandas as pd

from situspace.analysis.r_bridge import call_r
from situspace.errors import SituspaceError
from situspace.experiment.items import NETWORK_MEASURES

NETWORK = ["architecture", "objective", "split"]
COLUMNS = [
    *(*NETWORK, "experiment", "measure", "first", "second"),
    *("estimate", "se", "df", "lower", "upper", "t", "p", "formula", "warnings", "reason"),
]


def at_critical_word(measures: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """A row for each model, item and condition. Several critical words are averaged."""
    keys = [*NETWORK, "seed", "experiment", "condition", "item"]
    grouped = measures[measures["critical"]].groupby(keys, sort=False)
    return grouped[columns].mean(skipna=False).reset_index()


def item_contrasts(measures: pd.DataFrame) -> pd.DataFrame:
    """One mixed model for each network, experiment and measure that depends on the network."""
    parts, keys = [], [*NETWORK, "experiment"]
    for values, rows in at_critical_word(measures, list(NETWORK_MEASURES)).groupby(
        keys, sort=False
    ):
        if rows["condition"].nunique() > 1:
            names = dict(zip(keys, values, strict=True))
            parts += [_fit(rows, name).assign(**names, measure=name) for name in NETWORK_MEASURES]
    return pd.concat(parts).reindex(columns=COLUMNS) if parts else pd.DataFrame(columns=COLUMNS)


def _fit(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    if rows["seed"].nunique() < 2:
        return pd.DataFrame({"reason": ["one seed leaves no variation between models to estimate"]})
    if not np.isfinite(rows[measure]).all():
        return pd.DataFrame({"reason": ["it is not defined at every critical word"]})
    if rows.groupby(["condition", "item"])[measure].std().max() < 1e-12:
        return pd.DataFrame({"reason": ["it is the same for every model"]})
    # Users' names become codes, which R's contrast labels cannot garble.
    codes, conditions = pd.factorize(rows["condition"])
    data = {"response": rows[measure], "condition": [f"c{code}" for code in codes]}
    data |= {"item": pd.factorize(rows["item"])[0], "model": rows["seed"]}
    tables = call_r("contrast_conditions", pd.DataFrame(data).reset_index(drop=True))
    if error := tables["notes"]["error"][0]:
        raise SituspaceError(f"R failed on the contrasts of {measure}: {' '.join(error.split())}")
    table = tables["contrasts"]
    sides = table["contrast"].str.extract(r"c(\d+) - c(\d+)").astype(int)
    return table.assign(first=conditions[sides[0]], second=conditions[sides[1]], reason="")

"""Means over seeds, with their 95% t intervals."""

from collections.abc import Sequence

import pandas as pd
from scipy import special


def over_seeds(rows: pd.DataFrame, keys: Sequence[str], column: str) -> pd.DataFrame:
    """`mean`, `sd`, `seeds`, `lower` and `upper` for each value of the keys.

    Values are averaged within a model first, and then over the models of a seed.
    """
    model = [key for key in ("architecture", "objective", "split", "seed") if key not in keys]
    models = rows.groupby([*keys, *model], sort=False)[column].mean(skipna=False)
    seeds = (
        models.groupby([*keys, "seed"], sort=False)
        .mean(skipna=False)
        .groupby(list(keys), sort=False)
    )
    table = pd.DataFrame(
        {"mean": seeds.mean(skipna=False), "sd": seeds.std(), "seeds": seeds.size()}
    )
    margin = special.stdtrit(table["seeds"] - 1, 0.975) * table["sd"] / table["seeds"] ** 0.5
    return table.assign(lower=table["mean"] - margin, upper=table["mean"] + margin).reset_index()

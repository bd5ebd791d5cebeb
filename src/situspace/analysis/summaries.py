"""Results are summarised as means over a study's independent replicates, with 95% t intervals."""

from collections.abc import Sequence

import pandas as pd
from scipy import special

from situspace.training.trial import MODEL_KEYS


def replicate_of(rows: pd.DataFrame) -> pd.Series:
    """Return the independent replicate that each row belongs to.

    Seeds that share a space also share its sampling error, so with several spaces a replicate is a
    space. With one space it is a seed, and any inference holds for that space alone.
    """
    several_spaces = "space" in rows and rows["space"].nunique() > 1
    return rows["space" if several_spaces else "seed"].rename("replicate")


def over_seeds(rows: pd.DataFrame, keys: Sequence[str], column: str) -> pd.DataFrame:
    """Summarise a column for each value of the keys.

    Values are averaged within each model, and then over the models of each replicate. The result
    has the replicates' `mean` and `sd`, the limits `lower` and `upper`, and the numbers of
    `replicates` and `seeds`.
    """
    keys = list(keys)
    model = [key for key in MODEL_KEYS if key not in keys]
    models = rows.groupby([*keys, replicate_of(rows), *model], sort=False)[column].mean(
        skipna=False
    )
    means = models.groupby([*keys, "replicate"], sort=False).mean(skipna=False)
    replicates = means.groupby(keys, sort=False)
    table = pd.DataFrame(
        {
            "mean": replicates.mean(skipna=False),
            "sd": replicates.std(),
            "seeds": rows.groupby(keys, sort=False)["seed"].nunique(),
            "replicates": replicates.size(),
        }
    )
    count = table["replicates"]
    margin = special.stdtrit(count - 1, 0.975) * table["sd"] / count**0.5
    return table.assign(lower=table["mean"] - margin, upper=table["mean"] + margin).reset_index()

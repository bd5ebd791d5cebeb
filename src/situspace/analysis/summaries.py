"""Results are summarised as means over a study's independent replicates, with 95% t intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from situspace.training.trial import MODEL_KEYS

ALPHA = 0.05


def t_margin(se: Any, df: Any, tests: int = 1) -> Any:
    """Return half of a 95% t interval, which Bonferroni's method widens for several tests."""
    return special.stdtrit(df, 1 - ALPHA / 2 / tests) * se


def t_test(estimate: Any, se: Any, df: Any, tests: int = 1) -> dict[str, Any]:
    """Return the limits of the interval around an estimate, with t and its unadjusted p."""
    margin, t = t_margin(se, df, tests), estimate / se
    limits = {"lower": estimate - margin, "upper": estimate + margin}
    return limits | {"t": t, "p": 2 * special.stdtr(df, -abs(t))}


def clustered_share(shares: np.ndarray, size: int) -> tuple[float, float, float]:
    """Return the mean of the shares in independent clusters of one size, and its 95% limits.

    This is Korn and Graubard's interval: Clopper and Pearson's, for the number of independent cases
    that would vary as much. That number is estimated with one more cluster at each extreme, since a
    sample may miss the rare clusters that are wholly wrong or wholly right.
    """
    mean, padded = float(shares.mean()), np.append(shares, [0, 1])
    cases = len(shares) * min(padded.mean() * (1 - padded.mean()) / padded.var(), size)
    hits, misses = mean * cases, (1 - mean) * cases
    lower = special.betaincinv(hits, misses + 1, ALPHA / 2) if hits else 0
    upper = special.betaincinv(hits + 1, misses, 1 - ALPHA / 2) if misses else 1
    return mean, float(lower), float(upper)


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
    has the replicates' `mean` and `sd`, the number of `replicates`, and the limits `lower` and
    `upper`, which lie a `margin` from the mean.
    """
    keys = list(keys)
    model = [key for key in MODEL_KEYS if key not in keys]
    models = rows.groupby([*keys, replicate_of(rows), *model], sort=False)[column].mean(
        skipna=False
    )
    means = models.groupby([*keys, "replicate"], sort=False).mean(skipna=False)
    replicates = means.groupby(keys, sort=False)
    mean, sd, count = replicates.mean(skipna=False), replicates.std(), replicates.size()
    margin = t_margin(sd / count**0.5, count - 1)
    table = pd.DataFrame({"mean": mean, "sd": sd, "replicates": count, "margin": margin})
    return table.assign(lower=mean - margin, upper=mean + margin).reset_index()

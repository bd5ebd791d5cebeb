"""These tests take one value from each replicate, and so pool no variances between networks.

Their data have a row for each model and phase, with its mean `response` and its `replicate`.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from situspace.analysis.item_contrasts import holm
from situspace.analysis.summaries import t_test

_ROUNDING = 1e-12


def contrasts(means: pd.DataFrame, factor: str, later_first: bool = False) -> pd.DataFrame:
    """Return the paired t test of each two levels of the factor, without any adjustment."""
    cells = means.groupby(["replicate", factor], sort=False)["response"].mean().unstack(factor)
    pairs = combinations(means[factor].unique(), 2)
    return pd.DataFrame(
        {"first": first, "second": second} | _t_test((cells[first] - cells[second]).dropna())
        for first, second in (pair[::-1] if later_first else pair for pair in pairs)
    )


def _t_test(differences: pd.Series) -> dict[str, float]:
    """A difference that is the same in every replicate has no error, and so gets no test."""
    estimate, se, df = differences.mean(), differences.sem(), len(differences) - 1.0
    row = {"estimate": estimate, "se": se, "df": df}
    return row | t_test(estimate, se if se > _ROUNDING else np.nan, df)


def _one_family(*tables: pd.DataFrame) -> pd.DataFrame:
    family = pd.concat(tables, ignore_index=True)
    return family.assign(p=holm(family["p"]))


def pairwise(means: pd.DataFrame) -> pd.DataFrame:
    """Contrast the architectures, over all objectives and within each. Each is one family."""
    parts = {"all": means}
    if means["entity"].nunique() > 1:
        parts |= {str(name): rows for name, rows in means.groupby("entity", sort=False)}
    return pd.concat(
        _one_family(contrasts(rows, "arch")).assign(condition=name) for name, rows in parts.items()
    ).reset_index(drop=True)


def entity_effects(means: pd.DataFrame) -> pd.DataFrame:
    """Contrast the objectives. The pooled effects are one family, and all the others another."""
    families = [_one_family(contrasts(means, "entity", later_first=True).assign(arch="all"))]
    if means["arch"].nunique() > 1:
        each = (
            contrasts(rows, "entity", later_first=True).assign(arch=name)
            for name, rows in means.groupby("arch", sort=False)
        )
        families.append(_one_family(*each))
    table = pd.concat(families, ignore_index=True)
    return table.assign(contrast=table["first"] + " - " + table["second"])


def f_test(means: pd.DataFrame, factors: Sequence[str]) -> dict[str, float]:
    """Test a main effect or an interaction by a repeated-measures ANOVA over the replicates.

    Greenhouse and Geisser's degrees of freedom allow for unequal variances. A replicate that lacks
    a cell is left out.
    """
    keys = ["replicate", *factors]
    cells = means.groupby(keys)["response"].mean()
    grid = pd.MultiIndex.from_product([means[key].unique() for key in keys], names=keys)
    effects = cells.reindex(grid).to_numpy().reshape(grid.levshape)
    for axis in range(1, len(keys)):
        effects = effects - effects.mean(axis, keepdims=True)
    effects = effects.reshape(len(effects), -1)
    effects = effects[~np.isnan(effects).any(axis=1)]
    count = len(effects)
    if count < 2 or np.ptp(effects, axis=0).max() < _ROUNDING:
        return dict.fromkeys(("F", "num_df", "den_df", "p"), np.nan)
    covariance = np.cov(effects, rowvar=False)
    f = count * np.square(effects.mean(axis=0)).sum() / covariance.trace()
    df = covariance.trace() ** 2 / np.square(covariance).sum()
    error_df = df * (count - 1)
    return {"F": f, "num_df": df, "den_df": error_df, "p": special.fdtrc(df, error_df, f)}

"""This module contrasts the conditions of an item experiment at the critical word.

Each pair of conditions has a separate mixed model, so no variance is pooled across pairs.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from situspace.analysis.r_bridge import call_r
from situspace.analysis.summaries import replicate_of, t_test
from situspace.experiment.items import NETWORK_MEASURES

NETWORK = ["architecture", "objective", "split"]
COLUMNS = [
    *(*NETWORK, "experiment", "measure", "first", "second", "items", "replicates"),
    *("estimate", "se", "df", "lower", "upper", "t", "p", "formula", "warnings"),
    *("reason", "remarks"),
]
NOT_LEARNT = "not all of the network's models have learnt their training sentences"
_ROUNDING = 1e-12
BY_LME4 = "The conditions share only some items, so this was fitted with lme4."
_FIT_FAILED = "the mixed model did not converge; give every item a sentence in both conditions"


def measures_of(rows: pd.DataFrame, state_measures: Sequence[str]) -> list[str]:
    """Return the measures that these rows' networks have.

    `hidden_change` is left out where it only repeats the measure of a named state.
    """
    named = [name for name in state_measures if name in rows and rows[name].notna().any()]
    repeats = any(rows[name].equals(rows["hidden_change"]) for name in named)
    return [name for name in NETWORK_MEASURES if name != "hidden_change" or not repeats] + named


def unlearnt(measures: pd.DataFrame) -> set[tuple[Any, ...]]:
    """Return the networks that have a model which has not learnt its training sentences.

    Such a network gets no test, because its other models would be a sample chosen after the fact.
    """
    failed = measures[~measures["learnt"]] if "learnt" in measures else measures[:0]
    return set(failed[NETWORK].drop_duplicates().itertuples(index=False, name=None))


def at_critical_word(measures: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Return a row for each model, item and condition. Several critical words are averaged."""
    keys = [*NETWORK, "seed", "space", "experiment", "condition", "item"]
    grouped = measures[measures["critical"]].groupby(keys, sort=False)
    return grouped[columns].mean(skipna=False).reset_index()


def item_contrasts(measures: pd.DataFrame, state_measures: Sequence[str] = ()) -> pd.DataFrame:
    """Return a row for each network, experiment, measure and pair of conditions.

    A row with a `reason` has no test. In any other row, `remarks` states the limits of the test.
    """
    critical = at_critical_word(measures, [*NETWORK_MEASURES, *measures.filter(state_measures)])
    critical["replicate"] = replicate_of(critical)
    keys = [*NETWORK, "experiment"]
    families, failed = [], unlearnt(measures)
    for values, rows in critical.groupby(keys, sort=False):
        if rows["condition"].nunique() > 1:
            names = dict(zip(keys, values, strict=True))
            learnt = values[:-1] not in failed
            families += [
                contrast_family(rows, measure, learnt).assign(**names, measure=measure)
                for measure in measures_of(rows, state_measures)
            ]
    return pd.concat(families)[COLUMNS] if families else pd.DataFrame(columns=COLUMNS)


def contrast_family(rows: pd.DataFrame, measure: str, learnt: bool = True) -> pd.DataFrame:
    """Test each pair of conditions, with Holm's p-values and Bonferroni's confidence limits."""
    means = rows.groupby(["condition", "item", "replicate"], sort=False)[measure].mean(skipna=False)
    responses = means.unstack("replicate")
    blank = {"formula": "", "warnings": "", "reason": "", "remarks": ""}
    table = pd.DataFrame(
        blank | {"first": a, "second": b} | _contrast(responses.loc[a], responses.loc[b], learnt)
        for a, b in combinations(rows["condition"].unique(), 2)
    ).reindex(columns=COLUMNS)
    tests = t_test(table["estimate"], table["se"], table["df"], max(table["se"].count(), 1))
    return table.assign(**tests | {"p": holm(tests["p"])})


def holm(p_values: pd.Series) -> pd.Series:
    """Adjust p-values by Holm's step-down method. Missing ones stay missing, and do not count."""
    ranked = p_values.dropna().sort_values()
    adjusted = (ranked * np.arange(len(ranked), 0, -1)).cummax().clip(upper=1)
    return adjusted.reindex(p_values.index)


def _contrast(first: pd.DataFrame, second: pd.DataFrame, learnt: bool) -> dict[str, Any]:
    """Fit one pair of conditions, each given as a table of items by replicates."""
    if not all(np.isfinite(side).all(axis=None) for side in (first, second)):
        undefined = "the measure is not defined at every critical word"
        return {"reason": undefined if learnt else NOT_LEARNT}
    sides = _merge_repeated_items(first, second)
    items = min(map(len, sides))
    replicates = first.shape[1]
    estimate = sides[0].mean(axis=None) - sides[1].mean(axis=None)
    row: dict[str, Any] = {"items": items, "replicates": replicates, "estimate": estimate}
    if reason := _reason_for_no_test(*sides) if learnt else NOT_LEARNT:
        return row | {"reason": reason}
    # Users' names become codes, so that R cannot misread them.
    data = pd.concat(sides, keys=["first", "second"], names=["condition", "item"]).stack()
    data = data.rename("response").reset_index().rename(columns={"replicate": "model"})
    fit = call_r("contrast_conditions", data)["contrast"].iloc[0]
    row |= {"formula": fit["formula"], "warnings": fit["warnings"]}
    if not fit["converged"]:
        return row | {"reason": _FIT_FAILED}
    # A variance from two levels is often estimated as 0, which inflates Satterthwaite's df.
    two_levels = 2 in (*map(len, sides), replicates)
    shared = len(sides[0].index.intersection(sides[1].index))
    remarks = {
        BY_LME4: 0 < shared < max(map(len, sides)),
        "Items that are alike up to the critical word count as one.": (
            sum(map(len, sides)) < len(first) + len(second)
        ),
        "With one item in a condition, this is about that sentence alone.": items == 1,
        "Two items say little about other items, so df is 1.": 2 in map(len, sides),
        "Two seeds or spaces say little about others, so df is 1.": replicates == 2,
        "A variance is estimated as 0.": fit["singular"],
    }
    return row | {
        "estimate": fit["estimate"],
        "se": fit["se"],
        "df": 1.0 if two_levels else fit["df"],
        "remarks": " ".join(remark for remark, applies in remarks.items() if applies),
    }


def _merge_repeated_items(first: pd.DataFrame, second: pd.DataFrame) -> list[pd.DataFrame]:
    """Average the items that share a stimulus, and number the resulting items.

    Sentences with the same words up to the critical one have the same response in every model, so
    they are one observation. A single baseline for several items is an item of its own.
    """
    both = pd.concat([first, second])
    in_first = np.arange(len(both)) < len(first)
    stimuli = np.unique(both.to_numpy(), axis=0, return_inverse=True)[1]
    items = pd.factorize(both.index)[0]
    baselines = [side for side in (in_first, ~in_first) if len(set(stimuli[side])) == 1]
    if len(baselines) == 1:
        items[baselines[0]] = items.max() + 1
    # Items and stimuli are the nodes of a graph, in which each row is an edge.
    stimuli += items.max() + 1
    graph = sparse.coo_array((np.ones(len(both)), (items, stimuli)), [stimuli.max() + 1] * 2)
    merged = sparse.csgraph.connected_components(graph, directed=False)[1][items]
    return [both[side].groupby(merged[side]).mean() for side in (in_first, ~in_first)]


def _reason_for_no_test(first: pd.DataFrame, second: pd.DataFrame) -> str:
    """Return the reason why these two conditions allow no test, or "" if they do."""
    paired = first.index.equals(second.index)
    varying = [first - second] if paired else [first, second]
    if paired and varying[0].abs().max(axis=None) < _ROUNDING:
        return "the two conditions are still alike at the critical word"
    if first.shape[1] < 2:
        return "one seed leaves no variation between models to estimate"
    if all(side.std(axis=1).max() < _ROUNDING for side in varying):
        return "the measure is the same for every model"
    if first.shape == second.shape == (2, 2):
        return "two items and two seeds or spaces are too few to tell their variances apart"
    return ""

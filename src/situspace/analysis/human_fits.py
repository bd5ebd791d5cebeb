"""This module sets people's responses beside the measures, and regresses trials on each measure."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from situspace.analysis.item_contrasts import NETWORK, NOT_LEARNT, holm, measures_of, unlearnt
from situspace.analysis.r_bridge import call_r
from situspace.experiment.human_data import HumanData
from situspace.experiment.items import LANGUAGE_MEASURES

FIT = ["response", *NETWORK, "measure"]
COLUMNS = [
    *(*FIT, "trials", "subjects", "items", "slope", "se", "df", "lower", "upper", "sd"),
    *("p", "p_holm", "aic_gain", "formula", "singular", "warnings", "reason"),
]
NO_NETWORK = ("", "", 0)  # stands for the network of a measure of the language
_ROUNDING = 1e-9
_FEWEST_LEVELS = 3  # of a random effect
_FEWEST_STIMULI = 3  # any slope fits two points


def at_keys(measures: pd.DataFrame, keys: Sequence[str], columns: list[str]) -> pd.DataFrame:
    """Return the mean over seeds for each value of the keys.

    Without a position, that is the mean at the critical word. Every item counts once.
    """
    rows = measures if "position" in keys else measures[measures["critical"]]
    by_item = rows.groupby(list(dict.fromkeys([*keys, "item"])), sort=False)[columns]
    return by_item.mean(skipna=False).groupby(list(keys), sort=False).mean(skipna=False)


def _predictors(
    measures: pd.DataFrame, keys: pd.DataFrame, state_measures: Sequence[str]
) -> Iterator[tuple[tuple[Any, ...], str, np.ndarray]]:
    """Yield a network, a measure, and the measure's value in each row of `keys`."""
    sources = [
        (network, rows, [*measures_of(rows, state_measures), "online_entropy"])
        for network, rows in measures.groupby(NETWORK, sort=False)
    ]
    for network, rows, names in [*sources, (NO_NETWORK, measures, list(LANGUAGE_MEASURES))]:
        values = keys.join(at_keys(rows, [*keys], names), on=[*keys])
        yield from ((network, name, values[name].to_numpy()) for name in names)


def regress_trials(
    data: HumanData, measures: pd.DataFrame, state_measures: Sequence[str], wanted: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a row for each regression, and its observed and fitted mean for each stimulus."""
    predictors = [
        predictor
        for predictor in _predictors(measures, data.keys, state_measures)
        if not wanted or predictor[1] in wanted
    ]
    fits, means, failed = [], [], unlearnt(measures)
    for response in data.responses:
        regression = Regression(data, response)
        for network, measure, values in predictors:
            names = dict(zip(FIT, (response, *network, measure), strict=True))
            fit, fitted = regression.on(values, network not in failed)
            fits.append(names | fit)
            means += [] if fitted is None else [fitted.assign(**names)]
    table = pd.DataFrame(fits).reindex(columns=COLUMNS)
    margin = special.stdtrit(table["df"], 0.975) * table["se"]
    table["lower"], table["upper"] = table["slope"] - margin, table["slope"] + margin
    table["p"] = 2 * special.stdtr(table["df"], -(table["slope"] / table["se"]).abs())
    table["p_holm"] = table.groupby("response")["p"].transform(holm)
    none = pd.DataFrame(columns=[*data.keys, "observed", "fitted", "trials", *FIT])
    return table, pd.concat(means, ignore_index=True) if means else none


class Regression:
    """This class regresses one response on one measure at a time.

    A stimulus is what the measure has one value for: a word after some others, or a condition.
    """

    def __init__(self, data: HumanData, response: str) -> None:
        keys = self._keys = data.keys
        item = [key for key in ("experiment", "item") if key in keys]
        # Users' names become codes, so that R cannot misread them.
        self._covariates = [f"covariate{n}" for n in range(1, len(data.covariates.columns) + 1)]
        self._trials = data.covariates.set_axis(self._covariates, axis=1).assign(
            response=data.responses[response],
            subject=pd.factorize(data.subjects)[0],
            item=keys.groupby(item).ngroup() if "item" in keys else 0,
            stimulus=data.stimuli,
        )
        self._without: dict[bytes, pd.Series] = {}  # the fit without a measure, by its trials

    def on(
        self, values: np.ndarray, learnt: bool = True
    ) -> tuple[dict[str, Any], pd.DataFrame | None]:
        """Return the fit, and the means that its fixed effects predict, if it has any."""
        usable = np.isfinite(values) & self._trials.notna().all(axis=1).to_numpy()
        trials = self._trials.assign(measure=values)[usable]
        levels = trials[["subject", "item", "stimulus"]].nunique()
        row: dict[str, Any] = {"trials": len(trials), "subjects": levels["subject"]}
        row |= {"items": levels["item"] if "item" in self._keys else np.nan}
        row |= {"formula": "", "singular": False, "warnings": ""}
        if reason := _reason_for_no_fit(trials, levels) if learnt else NOT_LEARNT:
            return row | {"reason": reason}, None
        sd = trials["measure"].std()
        covariates = [name for name in self._covariates if trials[name].nunique() > 1]
        coded = trials[["response", "subject", "item", "stimulus"]].assign(
            **{name: _coded(trials[name]) for name in ("measure", *covariates)}
        )
        intercepts, slopes = _random_effects(trials, levels)
        if (key := usable.tobytes()) not in self._without:
            null = f"response ~ {' + '.join(['1', *covariates, *intercepts])}"
            self._without[key] = call_r("without_measure", coded, null)["fit"].iloc[0]
        null_aic, *start = self._without[key].tolist()
        # The measure comes last, so it is the one that lme4 drops if a covariate repeats it.
        formula = f"response ~ {' + '.join([*covariates, 'measure', *intercepts, *slopes])}"
        found = call_r("regress_trials", coded, formula, *start)
        fit = found["fit"].iloc[0]
        row |= {"formula": formula, "warnings": fit["warnings"], "reason": fit["reason"]}
        if fit["reason"]:
            return row, None
        row |= {"slope": fit["slope"] / sd, "se": fit["se"] / sd, "df": fit["df"], "sd": sd}
        row |= {"aic_gain": null_aic - fit["aic"], "singular": bool(fit["singular"])}
        stimuli = self._keys[usable].assign(
            observed=trials["response"], fitted=found["trials"]["fitted"].to_numpy()
        )
        grouped = stimuli.groupby([*self._keys], sort=False)
        return row, grouped.mean().assign(trials=grouped.size()).reset_index()


def _coded(values: pd.Series) -> pd.Series:
    """Standardise numbers, and replace the names of categories."""
    if pd.api.types.is_float_dtype(values):
        return (values - values.mean()) / values.std()
    return pd.Series(pd.factorize(values)[0], values.index).map("level{}".format)


def _reason_for_no_fit(trials: pd.DataFrame, levels: pd.Series) -> str:
    if trials.empty:
        return "the measure is not defined for any trial"
    if np.ptp(trials["measure"]) < _ROUNDING:
        return "the measure is the same in every trial"
    if trials["response"].nunique() == 1:
        return "the response is the same in every trial"
    if levels["subject"] < _FEWEST_LEVELS:
        return f"it needs {_FEWEST_LEVELS} people or more"
    if levels["stimulus"] < _FEWEST_STIMULI:
        return f"any slope fits fewer than {_FEWEST_STIMULI} sentences or conditions"
    return ""


def _random_effects(trials: pd.DataFrame, levels: pd.Series) -> tuple[list[str], list[str]]:
    """Return the random intercepts and slopes that the design can support.

    Stimuli have an intercept too. Without it, more people would make any accident of a few
    sentences significant.
    """
    groups = [
        "subject",
        *(["item"] if _FEWEST_LEVELS <= levels["item"] < levels["stimulus"] else []),
    ]
    intercepts = [f"(1|{name})" for name in (*groups, "stimulus") if levels[name] < len(trials)]
    varying = (g for g in groups if (trials.groupby(g)["measure"].std() > _ROUNDING).any())
    return intercepts, [f"(0+measure|{name})" for name in varying]

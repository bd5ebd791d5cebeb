"""This module joins people's trials to the measures, and regresses them on each measure."""

import logging
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from situspace.analysis.human_models import FEWEST_LEVELS, ROUNDING, Models, r_name
from situspace.analysis.item_contrasts import NETWORK, NOT_LEARNT, holm, measures_of, unlearnt
from situspace.analysis.r_bridge import call_r
from situspace.analysis.summaries import t_test
from situspace.experiment.human_data import HumanData
from situspace.experiment.human_settings import HumanSettings
from situspace.experiment.items import LANGUAGE_MEASURES

log = logging.getLogger(__name__)
FIT = ["response", *NETWORK, "measure", "part"]
COLUMNS = [
    *(
        *FIT,
        "term",
        "trials",
        "subjects",
        "items",
        "values",
        "pooled",
        "slope",
        "se",
        "df",
        "lower",
        "upper",
    ),
    *("sd", "p", "p_holm", "aic_gain", "formula", "method", "singular", "warnings", "reason"),
]
NO_NETWORK = ("", "", 0)  # stands for the network of a measure of the language
_FEWEST_STIMULI = 3  # any slope fits two points

# This function repeats what `Regressions` does, on the table that it joins.
_SCRIPT = """\
# Each call at the end repeats one regression. Run this file in its folder.
# A slope is for one standard deviation of its predictor.
invisible(Sys.setlocale("LC_COLLATE", "C")) # the order of a factor's levels
trials <- read.csv("human_trials.csv", na.strings = "", colClasses = c({factors}))

fit <- function(formula, method, part, columns) {{
  data <- trials[trials$part == part, ]
  data[names(columns)] <- data[columns]
  data <- droplevels(data[complete.cases(data[names(columns)]), ])
  for (name in setdiff(names(columns), "response")) {{
    if (is.numeric(data[[name]])) data[[name]] <- as.vector(scale(data[[name]]))
  }}
  model <- if (method == "logistic") {{
    lme4::glmer(formula, data, binomial, lme4::glmerControl("bobyqa", calc.derivs = TRUE))
  }} else {{
    # If this warns that it has not converged, add control = lme4::lmerControl("bobyqa").
    lmerTest::lmer(formula, data, REML = method == "reml")
  }}
  cat("\\npart", part, columns, "\\n")
  print(coef(summary(model)))
  invisible(model)
}}

"""


def with_offsets(measures: pd.DataFrame) -> pd.DataFrame:
    """Add each word's `offset`, which is its distance from its item's critical words."""
    critical = measures["position"].where(measures["critical"]).groupby(measures["row"])
    nearest = measures["position"].clip(critical.transform("min"), critical.transform("max"))
    return measures.assign(offset=(measures["position"] - nearest).astype(int))


class Regressions:
    """This class regresses each response on one measure at a time, in each part of the trials.

    `joined` has all that the regressions use, under names that R cannot misread.
    """

    def __init__(self, data: HumanData, settings: HumanSettings) -> None:
        self._data, self._settings, self._models = data, settings, Models(settings)
        parts = [data.parts.iloc[:, n] for n in range(data.parts.shape[1])]
        self.joined = data.keys.assign(**data.groups)
        self.joined["part"] = data.keys.groupby(parts).ngroup() + 1 if parts else 1
        for name, column in self._models.covariates.items():
            self.joined[name] = data.covariates[column]
        self._responses = {name: self._add(name, data.responses[name]) for name in data.responses}
        for labels in parts:
            self._add(f"by {labels.name}", labels)
        self._columns: dict[tuple[Any, ...], str] = {}  # by network, measure and lag
        self._without: dict[tuple[Any, ...], float] = {}  # the AIC without the measure
        self._calls: list[str] = []

    def _add(self, name: str, values: pd.Series) -> str:
        name = r_name(name, [*self.joined, *self._models.baseline])
        self.joined = pd.concat([self.joined, values.rename(name)], axis=1)
        return name

    def _measure(self, network: tuple[Any, ...], rows: pd.DataFrame, name: str, lag: int) -> str:
        """Join a measure's mean over seeds to the trials, and return the name of its column."""
        if (key := (network, name, lag)) not in self._columns:
            keys = self._data.keys
            if "position" in keys:
                keys = keys.assign(position=keys["position"] - lag)
            else:
                keys = keys.assign(
                    offset=(0 if self._settings.spillover else keys.get("offset", 0)) - lag
                )
            by_item = rows.groupby([*dict.fromkeys([*keys, "item"])])[name].mean(skipna=False)
            values = keys.join(by_item.groupby([*keys]).mean(skipna=False), on=[*keys])[name]
            title = " ".join(
                map(str, [*network * (network != NO_NETWORK), name, *[lag] * (lag > 0)])
            )
            self._columns[key] = self._add(title, values.where(np.isfinite(values)))
        return self._columns[key]

    def predictors(
        self, measures: pd.DataFrame, state_measures: Sequence[str]
    ) -> list[tuple[tuple[Any, ...], str, dict[str, str]]]:
        """Return a network, a measure to test, and the column of each predictor in the formula."""
        settings, models, found = self._settings, self._models, []
        measures = with_offsets(measures)
        # Over a network's measure as the baseline, the language's are tested for each network.
        shared = {*settings.baseline} <= {*LANGUAGE_MEASURES}
        sources = [*measures.groupby(NETWORK, sort=False), *[(NO_NETWORK, measures)] * shared]
        for network, rows in sources:
            usual = [*measures_of(rows, state_measures), "online_entropy", *LANGUAGE_MEASURES]
            for name in (n for n in settings.measures or usual if n not in settings.baseline):
                if not shared or (name in LANGUAGE_MEASURES) == (network == NO_NETWORK):
                    wanted = models.baseline | {t: (name, lag) for t, lag in models.tested.items()}
                    columns = {t: self._measure(network, rows, *own) for t, own in wanted.items()}
                    found.append((network, name, columns | {n: n for n in models.covariates}))
        return found

    def fit(
        self, measures: pd.DataFrame, state_measures: Sequence[str]
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return a row for each slope, and each regression's observed and fitted means."""
        predictors, failed = self.predictors(measures, state_measures), unlearnt(measures)
        parts = sorted(self.joined.groupby("part").indices.items())
        todo = [*product(self._responses.items(), predictors, parts)]
        fits, means = [], []
        for done, ((response, column), (network, measure, columns), (part, rows)) in enumerate(
            todo
        ):
            log.info("Progress: regression %d of %d, on %d trials", done + 1, len(todo), len(rows))
            names = dict(zip(FIT, (response, *network, measure, part), strict=True))
            labels = self._data.parts.iloc[rows[0]]
            slopes, fitted = self._one(rows, {"response": column} | columns, network not in failed)
            labelled = names | {f"label_{n}": label for n, label in enumerate(labels, 1)}
            fits += [labelled | slope for slope in slopes]
            means += [] if fitted is None else [fitted.assign(**names)]
        table = pd.DataFrame(fits)
        table = table.reindex(columns=[*COLUMNS, *table.filter(like="label_")])
        tests = t_test(table["slope"], table["se"], table["df"])
        table = table.assign(lower=tests["lower"], upper=tests["upper"], p=tests["p"])
        table["p_holm"] = table.groupby("response")["p"].transform(holm)
        none = pd.DataFrame(columns=[*self._data.keys, "observed", "fitted", "trials", *FIT])
        return table, pd.concat(means, ignore_index=True) if means else none

    def _one(
        self, rows: np.ndarray, columns: dict[str, str], learnt: bool
    ) -> tuple[list[dict[str, Any]], pd.DataFrame | None]:
        """Return one regression's slopes, and the means that its fixed effects predict."""
        models, joined = self._models, self.joined.iloc[rows]
        trials = joined[[*self._data.groups, "condition"]].astype(str)
        trials = trials.assign(
            **{name: joined[column] for name, column in columns.items()}
        ).dropna()
        levels = trials.nunique()
        row = {"term": "measure", "trials": len(trials), "subjects": levels["subject"]}
        row |= {"items": levels.get("item", np.nan), "values": levels["measure"]}
        row |= {"formula": "", "method": "", "singular": False, "warnings": ""}
        row |= {"pooled": "item" not in self._data.keys}
        if reason := _reason_for_no_fit(trials, levels) if learnt else NOT_LEARNT:
            return [row | {"reason": reason}], None
        binary = self.joined[columns["response"]].dropna().isin([0, 1]).all()
        method, formula = "logistic" if binary else self._settings.method, models.formula(trials)
        predictors = trials.drop(columns="response")
        coded = predictors.apply(_coded).assign(response=trials["response"]).reset_index(drop=True)
        found = call_r("regress_trials", coded, f"response ~ {formula}", method, *models.tested)
        row |= {"formula": f"response ~ {formula}", "method": method} | {**found["fit"].iloc[0]}
        if row["reason"]:
            return [row], None
        null = models.without_measure(formula)
        others = [column for name, column in columns.items() if name not in models.tested]
        if (
            key := (null, *others, pd.util.hash_pandas_object(trials.index).sum())
        ) not in self._without:
            fit = call_r("aic_of_trials", coded, f"response ~ {null}", method)["fit"]
            self._without[key] = fit["aic"].item()
        row |= {"aic_gain": self._without[key] - row["aic"], "singular": bool(row["singular"])}
        slopes = []
        for term, slope, se, df in found["slopes"].itertuples(index=False):
            sd = trials[[name for name in term.split(":") if name in models.tested]].std().prod()
            slopes.append(
                row | {"term": term, "slope": slope / sd, "se": se / sd, "df": df, "sd": sd}
            )
        named = ", ".join(f'{name} = "{column}"' for name, column in columns.items())
        part = joined["part"].iloc[0]
        self._calls.append(f'fit(response ~ {formula},\n    "{method}", {part}, c({named}))\n')
        stimuli = self._data.keys.loc[trials.index].assign(
            observed=trials["response"], fitted=found["trials"]["fitted"].to_numpy()
        )
        grouped = stimuli.groupby([*self._data.keys], sort=False)
        return slopes, grouped.mean().assign(trials=grouped.size()).reset_index()

    def script(self) -> str:
        """Return an R script that repeats the regressions so far, from `joined` as a CSV."""
        labels = ["stimulus", *self.joined.select_dtypes(exclude="number")]
        factors = ", ".join(f'{name} = "factor"' for name in labels)
        return _SCRIPT.format(factors=factors) + "".join(self._calls)


def _coded(values: pd.Series) -> pd.Series:
    """Standardise numbers, and make factors of labels, so that R cannot misread them."""
    if pd.api.types.is_float_dtype(values):
        return (values - values.mean()) / (values.std() or 1)
    return values.astype("category")


def _reason_for_no_fit(trials: pd.DataFrame, levels: pd.Series) -> str:
    if trials.empty:
        return "a measure is not defined for any trial"
    if np.ptp(trials["measure"]) < ROUNDING:
        return "the measure is the same in every trial"
    if levels["response"] == 1:
        return "the response is the same in every trial"
    if levels["subject"] < FEWEST_LEVELS:
        return f"it needs {FEWEST_LEVELS} people or more"
    if levels["stimulus"] < _FEWEST_STIMULI:
        return f"any slope fits fewer than {_FEWEST_STIMULI} sentences or conditions"
    return ""

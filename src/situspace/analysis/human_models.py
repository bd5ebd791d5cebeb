"""This module writes the formulas by which people's trials are regressed on a measure."""

import re
from collections.abc import Collection

import pandas as pd

from situspace.analysis.formula_check import check_terms
from situspace.experiment.human_settings import HumanSettings

ROUNDING = 1e-9
FEWEST_LEVELS = 3  # of a random effect
_DESIGN = ("subject", "item", "stimulus", "condition")
_TAKEN = re.compile(
    r"row|part|region|experiment|position|offset|response|measure(_\d)?|if|else|repeat|while"
    r"|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_\w+_)?"
)


def r_name(text: str, taken: Collection[str] = ()) -> str:
    """Return a new name that is like the text, and that R cannot misread."""
    name = re.sub(r"[^A-Za-z0-9_.]+", "_", text).strip("_")
    while not name[:1].isalpha() or _TAKEN.fullmatch(name) or name in (*_DESIGN, *taken):
        name = f"x_{name}"
    return name


class Models:
    """This class names the predictors of a study's regressions, and combines them in formulas."""

    def __init__(self, settings: HumanSettings) -> None:
        # Each of these maps a name to a measure, and to how many words earlier that is taken.
        lags = {f"_{n}" if n else "": n for n in range(settings.earlier + 1)}
        self.tested = {f"measure{ending}": lag for ending, lag in lags.items()}
        self.baseline = {r_name(m + e): (m, n) for m in settings.baseline for e, n in lags.items()}
        self.covariates: dict[str, str] = {}
        for column in settings.covariates:
            self.covariates[r_name(column, [*self.baseline, *self.covariates])] = column
        self.own = self._checked(settings.formula) if settings.formula else ""

    def _checked(self, text: str) -> str:
        """Return the user's formula, or raise a ValueError."""
        names = [*self.tested, *self.baseline, *self.covariates, *_DESIGN]
        side = re.sub(r"^\s*(response\s*)?~", "", text)
        formula = check_terms(side, names, "measure + (1 + measure|subject) + (1|item)")
        if "measure" not in re.split(r"[ +*]+", re.sub(r"\(.*?\)| *: *", ":", formula)):
            raise ValueError("needs `measure` as a term of its own, outside the brackets")
        return formula

    def formula(self, trials: pd.DataFrame) -> str:
        """Return the user's formula, or one with the random effects that the trials support.

        Either has every predictor that varies. Stimuli have an intercept too, without which more
        people would make any accident of a few sentences significant.
        """
        measures = [n for n in (*self.baseline, *self.tested) if trials[n].std() > ROUNDING]
        fixed = [name for name in self.covariates if trials[name].nunique() > 1] + measures
        if self.own:
            named = re.findall(r"[\w.]+", re.sub(r"\(.*?\)", "", self.own))
            return " + ".join([*(name for name in fixed if name not in named), self.own])
        levels = trials.filter(_DESIGN).nunique()
        groups = ["subject", *["item"] * int(levels.get("item", 0) >= FEWEST_LEVELS)]
        pairs = len(trials[[groups[-1], "stimulus"]].drop_duplicates())
        same = "item" in groups and pairs == levels["item"] == levels["stimulus"]
        intercepts = [g for g in (*groups, *["stimulus"] * (not same)) if levels[g] < len(trials)]
        slopes = [
            f"(0+{name}|{group})"
            for name in measures
            for group in groups
            if (trials.groupby(group)[name].std() > ROUNDING).any()
        ]
        return " + ".join([*fixed, *(f"(1|{group})" for group in intercepts), *slopes])

    def without_measure(self, formula: str) -> str:
        """Return the formula without any term that has the measure, whether fixed or random."""

        def rest(terms: str) -> list[str]:
            products = (
                "*".join(p for p in term.split("*") if not self.tested.keys() & p.split(":"))
                for term in terms.split("+")
            )
            return [product for product in products if product]

        formula = formula.replace(" ", "")
        terms = ["1", *rest(re.sub(r"\(.*?\)", "", formula))]
        for inside, group in re.findall(r"\((.*?)(\|.*?)\)", formula):
            if (left := rest(inside)) != ["0"]:
                terms.append(f"({'+'.join(left or '1')}{group})")
        return " + ".join(terms)

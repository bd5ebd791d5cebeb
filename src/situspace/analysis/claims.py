"""A claim is a contrast of mean scores. Its interval over replicates decides its verdict."""

from collections.abc import Iterable, Mapping
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, RootModel, model_validator

from situspace.analysis.summaries import replicate_of, t_margin
from situspace.io.documents import ListOf, Schema
from situspace.io.field_types import Count, Positive
from situspace.training.trial import MODEL_KEYS, PAPER_CONDITIONS

HOLDS, FAILS, UNDECIDED = "holds", "does not hold", "undecided at this size"
NO_VERDICT = "no verdict"
# These need a binary space. Each is 1 at best, and has this lowest value.
TRUTH_VALUE_SCORES = {"mcc": -1, "world_mcc": -1, "all_right": 0, "balanced_accuracy": 0}
_ByTruthValues = Literal["mcc", "world_mcc", "all_right", "balanced_accuracy"]
_ByComprehension = Literal["advantage", "shortfall", "described", "competing"]


class Selection(Schema):
    """A selection picks out rows of the scores by the values of their columns."""

    architecture: ListOf[str] = []
    entities: ListOf[bool] = []
    objective: ListOf[str] = []
    group: ListOf[str] = []
    modifiers: ListOf[str] = []
    phase: ListOf[str] = []
    status: ListOf[str] = []  # a sentence's status in the leakage audit

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.entities and self.objective:
            raise ValueError("give `entities` or `objective`, not both")
        return self

    def columns(self) -> dict[str, list[str]]:
        """Return the values that the selection accepts in each column that it names."""
        wanted = self.model_dump(exclude_defaults=True)
        if entities := wanted.pop("entities", None):  # This selects only the paper's objectives.
            wanted["objective"] = [PAPER_CONDITIONS[flag] for flag in entities]
        return wanted


class Size(Schema):
    """This class gives the smallest study that can judge a claim."""

    seeds: Count = 1
    splits: Count = 1
    epochs: Count = 1
    objectives: ListOf[str] = []


class Scope(Schema):
    """A scope restricts a claim to studies with a certain kind and number of spaces."""

    space: Literal["competitive", "situations"] | None = None
    spaces: Count = 1  # the least number of spaces


class Bounds(Schema):
    """Every claim states that some contrast lies within these bounds."""

    source: str = ""
    needs: Size | None = None
    above: float | None = None
    below: float | None = None
    paper: float | None = None
    effect: Positive | None = None  # the distance from a bound that is worth finding

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.above is None and self.below is None:
            raise ValueError("give `above`, `below` or both: without a bound, a claim always holds")
        if self.above is not None and self.below is not None and self.above >= self.below:
            raise ValueError(f"nothing is above {self.above:g} and below {self.below:g}")
        return self

    @property
    def limits(self) -> tuple[float, float]:
        low = -np.inf if self.above is None else self.above
        high = np.inf if self.below is None else self.below
        return low, high

    def verdict(self, lower: float, upper: float) -> str:
        """Judge an interval by whether it lies inside the bounds, outside them or across one."""
        low, high = self.limits
        if low < lower and upper < high:
            return HOLDS
        return FAILS if upper <= low or lower >= high else UNDECIDED


class Claim(Bounds):
    """A claim bounds the sum of the mean scores of `plus` minus the sum of those of `minus`."""

    response: Literal[_ByTruthValues, _ByComprehension] = "advantage"  # but see `in_study`
    only: Scope = Scope()
    where: Selection = Selection()
    plus: ListOf[Selection] = Field(min_length=1)
    minus: ListOf[Selection] = []
    paper_networks: ListOf[str] = []  # the networks that `paper` pools, if the claim names none

    @property
    def selections(self) -> list[Selection]:
        return [self.where, *self.plus, *self.minus]

    @property
    def architectures(self) -> set[str]:
        return {name for part in self.selections for name in part.architecture}

    @property
    def names_response(self) -> bool:
        return "response" in self.model_fields_set

    def in_study(self, headline: str) -> Self:
        """Return the claim with the response that it has in a study with this headline.

        Only an archive from before `mcc` leads with `all_right`. A claim of that time meant the
        advantage if it named no response.
        """
        if headline != "all_right":
            return self if self.names_response else self.model_copy(update={"response": headline})
        replaced = {"response": headline, "paper": None}
        return self.model_copy(update=replaced) if self.response == "mcc" else self


Claims = RootModel[dict[str, Claim]]


def usual_objectives(objectives: Iterable[str]) -> list[str]:
    """Return the objectives that are meant where none is named.

    These are the paper's if any of them is present, so adding another objective changes no result.
    """
    present = list(objectives)
    return [name for name in present if name in PAPER_CONDITIONS.values()] or present


def contrast_by_replicate(
    scores: pd.DataFrame, claim: Claim, entity_targets: str = "", network: str | None = None
) -> pd.Series | None:
    """Return the claim's contrast in each replicate, or None if one of its sides has no scores.

    Only the sentences count for which the response is defined, so the result may be empty.
    `entity_targets` is the objective whose models the scores call "entities". If `network` is
    given, it replaces every pool of networks that it belongs to.
    """
    total = 0
    scores = scores if claim.response in scores else scores.assign(**{claim.response: np.nan})
    replicates = replicate_of(scores)
    usual = {"phase": ["test"], "objective": usual_objectives(scores["objective"].unique())}
    for sign, selections in ((1, claim.plus), (-1, claim.minus)):
        for selection in selections:
            wanted = usual | claim.where.columns() | selection.columns()
            wanted["objective"] = [
                "entities" if name == entity_targets else name for name in wanted["objective"]
            ]
            if network and network in wanted.get("architecture", [network]):
                wanted["architecture"] = [network]
            rows = scores[np.all([scores[key].isin(wanted[key]) for key in wanted], axis=0)]
            if rows.empty:
                return None
            by_model_and_group = rows.groupby([replicates, *MODEL_KEYS, "group"])
            total += sign * by_model_and_group[claim.response].mean().groupby("replicate").mean()
    # A draw may leave a group without sentences on one side, and so a replicate without a contrast.
    values = pd.Series(total).dropna()
    return values.mask(values.abs() < 1e-12, 0)  # or rounding would decide between equal scores


def dissenting_networks(
    scores: pd.DataFrame, claim: Claim, verdict: str, entity_targets: str = ""
) -> list[str]:
    """Return the networks that do not show a decided, pooled verdict when each is taken alone."""
    if verdict not in (HOLDS, FAILS):
        return []
    contrasts = {
        network: contrast_by_replicate(scores, claim, entity_targets, network)
        for network in scores["architecture"].unique()
    }
    return [
        network
        for network, values in contrasts.items()
        if values is not None and claim.verdict(*interval(values)) != verdict
    ]


def interval(values: pd.Series) -> tuple[float, float]:
    """Return the 95% t interval of the mean, or NaNs if there are fewer than two values."""
    margin = t_margin(values.sem(), len(values) - 1)
    return values.mean() - margin, values.mean() + margin


def difference_interval(
    difference: pd.Series, *samples: tuple[pd.Series, int]
) -> tuple[pd.Series, pd.Series]:
    """Return Welch's 95% interval, from each independent sample's standard deviation and size."""
    variance = sum(sd**2 / size for sd, size in samples)
    df = variance**2 / sum((sd**2 / size) ** 2 / (size - 1) for sd, size in samples)
    margin = t_margin(np.sqrt(variance), df)
    return difference - margin, difference + margin


def general_claims(
    groups: Mapping[str, str], recurrent: Mapping[str, bool], response: str
) -> dict[str, Claim]:
    """Return the claims that can be tested in any world, for each of its test groups."""
    sides: dict[str, tuple[dict, dict]] = {
        "{} has a generalisation gap": ({"phase": "train"}, {"phase": "test"}),
        "Entity vectors help on {}": ({"entities": True}, {"entities": False}),
    }
    if len(set(recurrent.values())) == 2:
        recurrent_networks = [name for name in recurrent if recurrent[name]]
        others = [name for name in recurrent if not recurrent[name]]
        sides["Recurrent networks beat the others on {}"] = (
            {"architecture": recurrent_networks},
            {"architecture": others},
        )
    return {
        text.format(label): Claim.model_validate(
            {
                "response": response,
                "where": {"group": group},
                "plus": plus,
                "minus": minus,
                "above": 0,
            }
        )
        for text, (plus, minus) in sides.items()
        for group, label in groups.items()
    }

"""These settings name the files of people's responses to the items, and how to analyse them."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from situspace.io.documents import ListOf, MapOf, Schema
from situspace.io.field_types import Lower

KEYS = ("experiment", "item", "condition", "position", "region")  # which join a row to the items
EVERY_COLUMN = "*"
Labels = ListOf[Annotated[str, BeforeValidator(str)]]


def _or_under(key: str, mapping: Any) -> BeforeValidator:
    """Accept labels alone as the short form of a mapping that has them under this key."""
    return BeforeValidator(
        lambda value: value if isinstance(value, dict) else {key: value},
        json_schema_input_type=mapping | list[str | float],
    )


class Rule(Schema):
    """A rule keeps the rows whose value in one column meets all of these conditions."""

    one_of: Labels = []
    other_than: Labels = []
    above: float | None = None
    below: float | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.model_dump(exclude_defaults=True):
            raise ValueError("give a value, a list, `other_than`, `above` or `below`")
        return self


class HumanSettings(Schema):
    """With a `subject` column, each row is a trial. Without one, it holds means."""

    file: str  # a file, a folder or a pattern
    responses: ListOf[str] = Field(min_length=1)  # each is a column, or log(column)
    subject: str | None = None
    source: str | None = None  # whom the report credits for the data
    # A column of the file may have another name than its key.
    experiment: str | None = None
    item: str | None = None
    condition: str | None = None
    position: str | None = None
    region: str | None = None
    word: str | None = "word"  # none, if people read the items in other words
    repetition: str | None = None  # tells a person's readings of one sentence apart
    where: MapOf[Annotated[Rule, _or_under("one_of", Rule)]] = {}
    missing: Annotated[dict[str, Labels], _or_under(EVERY_COLUMN, dict)] = {}
    conditions: MapOf[str] = {}  # the items' name for each of the file's
    regions: MapOf[int] = {}  # each region's distance in words from the critical one
    own_items: bool | None = None  # by default, true if no item has a label of the file
    # The rest is about the regressions.
    measures: ListOf[str] = []  # those to regress on; all if this is empty
    covariates: ListOf[str] = []
    baseline: ListOf[str] = []  # measures that every regression has
    spillover: bool = True  # each region is predicted from the critical word, and not its own
    earlier: int = Field(0, ge=0, le=5)  # how many earlier words' measures are predictors too
    by: ListOf[str] = []  # columns whose values each get their own regressions
    formula: str | None = None
    method: Annotated[Literal["reml", "ml"], Lower] = "reml"

    @property
    def response_columns(self) -> dict[str, str]:
        """Return the column of each response. It differs from the response for a logarithm."""
        return {name: re.sub(r"^log\( *(.+?) *\)$", r"\1", name) for name in self.responses}

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key in ("covariates", "baseline", "earlier", "by", "formula"):
            if getattr(self, key) and not self.subject:
                raise ValueError(f"`{key}` is for trials, which need a `subject`")
        names = [*{*self.response_columns.values()}, *self.covariates, *self.by, self.subject or ""]
        names = [name.lower() for name in names]
        for name in (name for name in names if names.count(name) > 1):
            raise ValueError(f"the column '{name}' is named twice")
        if self.region and not self.regions:
            raise ValueError("`region` needs `regions`, such as {critical: 0, spillover: 1}")
        if len({*self.regions.values()}) < len(self.regions):
            raise ValueError("two `regions` have the same distance from the critical word")
        if self.measures and {*self.measures} <= {*self.baseline}:
            raise ValueError("all the `measures` are in the `baseline`, so none is left to test")
        return self
